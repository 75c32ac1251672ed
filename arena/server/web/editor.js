// The editor: trying the code, entering it, and showing an error at its line.
const POLL_MS = 300;
const code = ace.edit("code", {
  mode: "ace/mode/python", useWorker: false, showPrintMargin: false, showFoldWidgets: false, readOnly: true,
  enableKeyboardAccessibility: true, textInputAriaLabel: "Your bot's code", enableMobileMenu: true,
});
const editing = { isOpening: false, marker: null, turn: 0, shownTry: null, triedText: null };
const pageTitle = document.title;

const listedGame = (game) => ({ ...game, hasReplay: true, rules: game.variant });
const source = { counts: {}, game: (id) => askReplay(`try-${numberOf(address.try, 0)}`, id, listedGame) };
const say = (...nodes) => byId("result").replaceChildren(...nodes);
const notice = (...nodes) => element("p", { class: "notice" }, ...nodes);
const refusal = (...nodes) => element("p", { class: "notice refusal" }, ...nodes);

function showText(text) {
  editing.isOpening = true;
  code.session.setValue(text);
  editing.isOpening = false;
  code.setReadOnly(false);
}

// Returns an error and its advice. If the code is still as it was sent, the line named last is marked.
function errorNodes(message, sentText, advice = "") {
  const line = sentText === code.getValue() && +[...`${message} ${advice}`.matchAll(/\bbot\.py"?, line (\d+)/g)].at(-1)?.[1];
  const text = element("div", {}, element("pre", { class: "command" }, message), element("p", {}, advice));
  if (!line) return [text];
  clearError();
  code.session.setAnnotations([{ row: line - 1, text: message, type: "error" }]);
  editing.marker = code.session.addMarker(new ace.Range(line - 1, 0, line - 1, Infinity), "failed-line", "fullLine");
  code.renderer.scrollCursorIntoView({ row: line - 1, column: 0 }, 0.5);
  const jump = element("button", {}, `Go to line ${line}`);
  jump.onclick = () => { code.gotoLine(line, Infinity); code.focus(); };
  return [text, jump];
}

function clearError() {
  code.session.clearAnnotations();
  code.session.removeMarker(editing.marker);
}

// Asks for `path` until it has ended, and shows each answer. A later piece of work takes the panel over.
async function followWork(begin, path, isWaiting, nodesOf) {
  const turn = ++editing.turn;
  try {
    for (let work = await begin(); turn === editing.turn; work = await askServer(`${path}/${work.id}`)) {
      say(...nodesOf(work));
      if (!isWaiting(work)) return void byId("result").scrollIntoView({ block: "nearest" });
      await pause(POLL_MS);
    }
  } catch (error) {
    if (turn === editing.turn) say(refusal(...problemNodes(error)));
  }
}

function tryNodes({ id, status, note, place, paused, games, error }) {
  if (status === "queued" && paused) return [notice("Play is paused. Your try goes on afterwards.")];
  if (status === "queued" || status === "running") return [notice(place > 1 ? `Your try is number ${place} in the queue.` : "Playing…")];
  if (status === "removed") return [notice("That try is no longer stored.")];
  if (status === "failed") return [element("h2", { class: "alarm" }, "It could not be tried"), ...errorNodes(note, editing.triedText)];
  const seatIn = (game) => game.players.indexOf(page.bot);
  const link = (game, fields, text) => element("a", { class: "button", href: hrefOf({ try: id, game: game.id, near: seatIn(game) || null, ...fields }) }, text);
  const failed = games.find((game) => game.fault?.seat === seatIn(game));
  if (failed) {
    return [element("h2", { class: "alarm" }, `Your bot failed ${failed.fault.place}`),
      ...errorNodes(error, editing.triedText, note), " ", link(failed, { deal: "last", step: "last" }, "Replay it")];
  }
  const notes = note ? errorNodes(note, editing.triedText) : [];
  if (!games.length) return [element("h2", { class: "alarm" }, "No game ended in time"), ...notes];
  const sum = (of) => games.reduce((total, game) => total + of(game, seatIn(game)), 0);
  const word = (game) => (game.winner === null ? "Drawn" : game.winner === seatIn(game) ? "Won" : "Lost");
  return [
    element("h2", {}, `Won ${sum((game, seat) => game.winner === seat)} of ${games.length} against `, nameNode(games[0].players[1 - seatIn(games[0])])),
    element("p", {}, `It took ${sum((game, seat) => game.score[seat])} tricks, and lost ${sum((game, seat) => game.score[1 - seat])}. `,
      "Luck counts for much in so few games. Choose one to watch it."),
    ...notes,
    element("div", { id: "tried" }, ...games.map((game) => link(game, {}, `${word(game)} ${game.score[seatIn(game)]}–${game.score[1 - seatIn(game)]}`))),
  ];
}

const followTry = (begin) => followWork(begin, "/data/tries", ({ status }) => status === "queued" || status === "running", tryNodes);

function beginWork(words) {
  clearError();
  editing.shownTry = null;
  goTo({});
  say(notice(words));
  byId("result").scrollIntoView({ block: "nearest" });
}

function tryCode() {
  beginWork("Playing…");
  followTry(async () => {
    const work = await sendCode("/data/tries", editing.triedText = code.getValue(), Object.fromEntries(new FormData(byId("trying"))));
    setAddress({ try: editing.shownTry = `${work.id}` });
    return work;
  });
}

function uploadNodes({ status, label, reason, detail, place }, text) {
  const ladder = element("a", { class: "button main", href: `/${hrefOf({ entrant: page.bot })}` }, "See it on the ladder");
  if (status === "entered") return [element("h2", {}, "It is entered, as ", nameNode(label)), element("p", {}, "Its games begin at once."), ladder];
  if (status === "unchanged") return [element("h2", {}, "It is the same as ", nameNode(label)), ladder];
  if (status === "refused") return [element("h2", { class: "alarm" }, "It was refused"), ...errorNodes(detail.includes(reason) ? detail : `${reason}\n\n${detail}`.trim(), text)];
  return [notice(place > 1 ? `It is number ${place} in the queue. ` : "It is being checked. ", element("a", { href: "/mine" }, "My bot"), " will have the result too.")];
}

async function enterCode() {
  if (byId("enter").ariaDisabled === "true") return;
  const text = code.getValue();
  setIdle("enter", true);
  beginWork("It is being sent.");
  await followWork(() => sendCode("/data/uploads", text), "/data/uploads", ({ status }) => status === "queued" || status === "checking", (upload) => uploadNodes(upload, text));
  setIdle("enter", false);
}

async function switchTo(key) {
  try {
    showText(await openDraft(key));
    ignoreOtherDrafts();
  } catch (error) {
    say(refusal(...problemNodes(error)));
  }
  byId("drafts").value = "";
}

code.session.setNewLineMode("unix");
// Code from a web page or a document comes with tabs and odd spaces, which Python refuses.
code.on("paste", (pasted) => {
  pasted.text = pasted.text.replace(/[\u00a0\u202f]/g, " ").replace(/[\u200b\ufeff]/g, "")
    .replace(/^[ \t]+/gm, (indent) => indent.replaceAll("\t", "    "));
});
code.on("change", () => {
  clearError();
  if (!editing.isOpening) noteChange(code.getValue());
});
code.commands.addCommands([
  { name: "try", bindKey: { win: "Ctrl-Enter", mac: "Command-Enter|Ctrl-Enter" }, exec: () => byId("try")?.click() },
  { name: "save", bindKey: { win: "Ctrl-S", mac: "Command-S" }, exec: saveNow },
]);
// These would load files that the site does not have.
code.commands.removeCommands(["showSettingsMenu", "goToNextError", "goToPreviousError", "gotoline", "openCommandPalette"]);
byId("trying").onsubmit = (event) => { event.preventDefault(); tryCode(); };
byId("enter").onclick = enterCode;
byId("drafts").onchange = ({ target }) => target.value && switchTo(target.value);
byId("open-other").onclick = () => switchTo(drafts.other.key);
byId("ignore-other").onclick = ignoreOtherDrafts;
byId("download").onclick = () => element("a", { href: URL.createObjectURL(new Blob([code.getValue()], { type: "text/x-python" })), download: "bot.py" }).click();

followAddress(async (isStale) => {
  byId("beside").hidden = Boolean(address.game);
  if (address.try && address.try !== editing.shownTry) {
    Object.assign(editing, { shownTry: address.try, triedText: null });
    followTry(() => askServer(`/data/tries/${numberOf(address.try, 0)}`));
  }
  if (address.game) return await showGame(source, address, isStale) && byId("leave");
  document.title = pageTitle;
  return hideGame() && byId("result");
});

// The text stays locked until it is known, so that nothing is typed into an empty page.
(function open() {
  firstDraft().then(showText, (error) => {
    byId("saved").replaceChildren(...problemNodes(error));
    setTimeout(open, RETRY_MS);
  });
})();
