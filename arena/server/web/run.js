// The `source` of a run that a server holds, and keeping the ladder's page up to date.
const { run: runKey, me: ownName } = byId("report").dataset;
const isLadder = runKey === "ladder";
const [POLL_MS, FAULTS_READ] = [2000, 200];
const NO_DATA = { bots: [], variants: [], tables: [{ variant: -1, order: [], rows: {}, matches: "" }], skills: {} };
const live = { data: NO_DATA, tag: null, state: "" };

async function ask(path, fields = {}) {
  const query = new URLSearchParams(Object.entries({ run: runKey, ...fields }).filter(isGiven));
  const response = await fetch(`${path}?${query}`).catch(() => { throw new Error("The server cannot be reached."); });
  const answer = await response.json().catch(() => ({ error: "The server is not answering." }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// A version is named in full wherever the name alone could mean another.
const listedGame = (game) => ({
  ...game, hasReplay: true,
  labels: game.players.map((name, seat) => (isLadder && game.versions[seat]?.startsWith(`${name}@`) ? game.versions[seat] : name)),
  rules: live.data.variants.find(([name]) => name === game.variant)?.[1] ?? game.variant,
});

const source = {
  title: isLadder ? "The ladder" : "This page",
  counts: { note: isLadder ? "The newest come first. The games of earlier versions are listed too." : "The last come first." },
  get bots() { return sortedNames(live.data.bots); },
  get views() { return viewsOf(live.data); },

  table(variant) {
    return unpackTable(live.data.tables[Math.max(0, this.views.indexOf(variant))], live.data.bots);
  },

  async games({ replays, ...filter }, page, size) {
    const start = clamp(page, 1000) * size;
    const { games, next } = await ask("/api/v1/games", { ...filter, skip: start, limit: size });
    if (start && !games.length) return this.games(filter, 0, size);
    const listed = start + games.length + Boolean(next);
    return { games: games.map(listedGame), start, listed, played: listed, hasMore: Boolean(next) };
  },

  async faults(bot, variant) {
    const { games, next } = await ask("/api/v1/games", { bot, variant, outcome: "fault", limit: FAULTS_READ });
    const versionOf = (game) => game.versions[game.fault.seat];
    const current = games.filter((game) => !live.data.versions[bot] || versionOf(game) === live.data.versions[bot]);
    const note = next && current.length === games.length ? `These are the last ${FAULTS_READ}. ` : "";
    return Object.assign(groupFaults(current.map(listedGame)), { note });
  },

  async game(id) {
    const { game, mirror, detail, ruleWords, cards, steps } = await ask(`/data/replays/${Math.max(0, id)}`);
    return {
      ...listedGame(game), ruleWords, detail: detail || undefined, mirror: mirror && listedGame(mirror),
      deals: unpackDeals(numbersIn(cards), numbersIn(steps), game),
    };
  },

  // What the server adds to a bot's page.
  async moreOf(bot) {
    const link = (href, text) => element("a", { class: "button", href }, text);
    const links = bot === ownName ? [link("/mine", "Versions and practice"), link(`/output?run=${runKey}`, "What it printed")]
      : ownName && isLadder ? [link(`/mine?${new URLSearchParams({ against: bot })}#practice`, "Practise against it")] : [];
    const row = element("p", { class: "row" }, ...links);
    if (!isLadder) return [row];
    const [mu, sigma] = live.data.skills[bot];
    const points = (await ask("/data/history", { bot })).filter(({ time }) => time < live.data.time);
    points.push({ time: live.data.time, version: live.data.versions[bot] ?? null, mu, sigma });
    return [row, element("h2", {}, "Rating over time"),
      element("div", { class: "panel" }, historyChart(points, byId("bot-page").clientWidth)),
      element("p", { class: "quiet note" }, "The line is mu, and the band is mu ± 2σ. A dashed line marks the start of a version.")];
  },
};

function takeBoard() {
  live.data = byId("data") ? JSON.parse(byId("data").textContent) : NO_DATA;
  setOptions("variant", source.views.map((view, at) => [view ?? "All variants", String(at)]));
  byId("variant").parentElement.hidden = source.views.length < 2;
  byId("heat-part").hidden = !live.data.bots.length;
  for (const link of byId("board").querySelectorAll("tbody th a")) {
    link.closest("tr").classList.toggle("own", fieldsOf(link.hash).entrant === ownName);
  }
  showFacts();
}

function showFacts() {
  const counts = [counted(live.data.bots.length, "bot"), counted(live.data.games ?? 0, "game")];
  byId("facts").textContent = [...counts, live.state].filter(Boolean).join(" · ");
}

// Not under a reader who is choosing from a list, or marking text.
const isInUse = () => Boolean(address.game || drawing.busy || document.querySelector("#list:hover") || !getSelection().isCollapsed);

async function refreshBoard() {
  const status = await ask("/api/v1/status");
  live.state = status.paused ? "paused" : status.settled ? "settled" : "playing";
  byId("closed").hidden = status.open;
  if (isInUse()) return;
  const response = await fetch("/data/board", { cache: "no-store", headers: live.tag ? { "If-None-Match": live.tag } : {} });
  if (response.status !== 200) return;
  const html = await response.text();
  if (isInUse()) return;
  const focused = document.activeElement.closest("#report a")?.getAttribute("href");
  live.tag = response.headers.get("ETag");
  byId("board").innerHTML = html;
  takeBoard();
  await redraw({ stay: true });
  if (focused && document.activeElement === document.body) {
    [...byId("report").querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
  }
}

async function poll() {
  if (!document.hidden) await refreshBoard().catch(() => { live.state = "the server cannot be reached"; });
  showFacts();
  setTimeout(poll, POLL_MS);
}

takeBoard();
followAddress((isStale) => drawRun(source, isStale));
if (isLadder) poll();
