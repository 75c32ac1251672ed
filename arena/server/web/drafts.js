// Keeps the editor's text. Each change goes into the browser's storage at once, and stays there until
// the server has it. A tab writes only to drafts that it has named itself, so it replaces nobody's.
const page = JSON.parse(byId("data").textContent);
const [SAVE_MS, RETRY_MS, NEW_DRAFT_MS] = [700, 4000, 10 * 60000];
const drafts = { token: "", listed: [], unsent: new Map(), own: new Set(), current: null, text: "", seenUntil: "", timer: 0, sending: Promise.resolve() };
const storageKey = (key) => `${page.owner} ${key}`;

// Uses the browser's storage, which may be switched off or full.
function stored(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

function noteChange(text) {
  // A large deletion begins another draft, and so does time, so that there is one to go back to.
  if (!drafts.current || text.length < drafts.text.length / 2 || Date.now() - drafts.current.began > NEW_DRAFT_MS) {
    const key = [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(16).padStart(8, "0")).join("");
    drafts.current = { key, edits: 0, began: Date.now() };
    drafts.own.add(key);
    stored(() => sessionStorage.setItem(page.owner, key));
  }
  const draft = { key: drafts.current.key, edits: ++drafts.current.edits, text, time: Date.now() };
  drafts.text = text;
  drafts.unsent.set(draft.key, draft);
  drafts.isInStorage = stored(() => localStorage.setItem(storageKey(draft.key), JSON.stringify(draft)) ?? true);
  byId("saved").textContent = "Saving…";
  saveSoon(SAVE_MS);
}

function saveSoon(ms) {
  clearTimeout(drafts.timer);
  drafts.timer = setTimeout(saveNow, ms);
}

const saveNow = () => (drafts.sending = drafts.sending.then(sendUnsent));

async function askDrafts() {
  const answer = await askServer("/data/drafts");
  if (answer.owner !== page.owner) throw Object.assign(new Error("Someone else is signed in."), { status: 401 });
  Object.assign(drafts, { token: answer.token, listed: answer.drafts });
  drawDrafts();
}

// Sends code as a file. Each sign-in makes the token stale, and a new one is taken only for this page's account.
async function sendCode(path, text, fields = {}) {
  const send = () => askServer(path, { ...fields, sent: Date.now(), csrfmiddlewaretoken: drafts.token, file: new File([text], "bot.py") });
  if (!drafts.token) await askDrafts();
  return send().catch((error) => (error.status === 403 ? askDrafts().then(send) : Promise.reject(error)));
}

// Lets go of a draft's copy, unless it has changed meanwhile.
function forget(draft) {
  if (drafts.unsent.get(draft.key) === draft) drafts.unsent.delete(draft.key);
  stored(() => JSON.parse(localStorage.getItem(storageKey(draft.key))).edits <= draft.edits && localStorage.removeItem(storageKey(draft.key)));
}

async function sendUnsent() {
  let problem = null;
  for (const draft of [...drafts.unsent.values()].sort((a, b) => a.time - b.time)) {
    try {
      drafts.listed = (await sendCode("/data/drafts", draft.text, { key: draft.key, edits: draft.edits })).drafts;
      forget(draft);
    } catch (error) {
      // Text that is too long is held only until the person has gone on from it.
      if (error.status === 413 && drafts.current && draft.key !== drafts.current.key) forget(draft);
      else problem = error;
    }
  }
  const kept = drafts.isInStorage ? "Your draft is kept in this browser until it can be saved." : "Download your draft before you close this page.";
  byId("unsaved").hidden = !problem;
  byId("unsaved").replaceChildren(...(problem ? [...problemNodes(problem), ` ${kept}`] : []));
  if (problem) byId("saved").textContent = "Not saved";
  else if (!drafts.unsent.size) byId("saved").textContent &&= "Saved";
  if (problem && problem.status !== 413) saveSoon(RETRY_MS);
  drawDrafts();
}

const problemNodes = (error) => [error.message, ...(error.status === 401
  ? [" ", element("a", { href: "/sign-in?next=/editor", target: "_blank" }, "Sign in again"), "."] : [])];

function drawDrafts() {
  const when = (draft) => new Date(draft.saved).toLocaleString([], { day: "numeric", month: "short", hour: "numeric", minute: "2-digit", second: "2-digit" });
  const others = drafts.listed.filter((draft) => draft.key !== drafts.current?.key);
  setOptions("drafts", [["Other drafts…", ""],
    ...others.map((draft) => [`${draft.author || "You"}, ${when(draft)}, ${counted(draft.lines, "line")}`, draft.key]), ["The starter", "starter"]]);
  drafts.other = others.find((draft) => !drafts.own.has(draft.key) && new Date(draft.saved) > new Date(drafts.seenUntil || 0));
  byId("other-draft").hidden = !drafts.other || !drafts.isOpen;
  if (drafts.other) byId("other-draft").firstChild.textContent = `${drafts.other.author || "You"} saved another draft on ${when(drafts.other)}.`;
}

function ignoreOtherDrafts() {
  drafts.seenUntil = drafts.listed[0]?.saved;
  drawDrafts();
}

// Returns a draft's text, and makes it the one that this tab goes on from.
async function openDraft(key) {
  const text = key === "starter" ? page.starter : (drafts.unsent.get(key) ?? await askServer(`/data/drafts/${key}`)).text;
  Object.assign(drafts, { current: null, text, isOpen: true });
  stored(() => sessionStorage.setItem(page.owner, key));
  return text;
}

// Returns the text to begin with: this tab's before a reload, or else the person's or their team's latest.
async function firstDraft() {
  const left = stored(() => Object.keys(localStorage).filter((key) => key.startsWith(storageKey(""))).map((key) => JSON.parse(localStorage.getItem(key))));
  for (const draft of left ?? []) drafts.unsent.set(draft.key, draft);
  drafts.isInStorage = true;
  await saveNow();
  await askDrafts();
  const known = [...drafts.unsent.values(), ...drafts.listed, { key: "starter", author: "nobody" }];
  const before = stored(() => sessionStorage.getItem(page.owner));
  const first = known.find(({ key }) => key === before) ?? known.find(({ author }) => !author) ?? known[0];
  const text = await openDraft(first.key);
  drafts.seenUntil = first.saved;
  drawDrafts();
  return text;
}

addEventListener("beforeunload", (event) => drafts.unsent.size && !drafts.isInStorage && event.preventDefault());
document.addEventListener("visibilitychange", () => (document.hidden ? saveNow() : askDrafts().then(saveNow, () => {})));
