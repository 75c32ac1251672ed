// The `source` of a run that a server holds, and keeping the ladder's page up to date.
const { run: runKey, me: ownName } = byId("report").dataset;
const isLadder = runKey === "ladder";
const [POLL_MS, FAULTS_READ] = [2000, 200];
const NO_DATA = { bots: [], variants: [], tables: [{ variant: -1, order: [], rows: {}, matches: "" }], skills: {}, field: {} };
const live = { data: NO_DATA, tag: null, statusText: "", pointedAt: -Infinity };

const ask = (path, fields = {}) => askServer(`${path}?${new URLSearchParams(Object.entries({ run: runKey, ...fields }).filter(isGiven))}`);

// Asks for games, without those that ended after the board was made, so that a list agrees with its figures.
const askGames = (fields) => ask("/api/v1/games", { ...fields, log_bytes: live.data.log_bytes });

const listedGame = (game) => ({
  ...game, hasReplay: true,
  labels: game.players.map((name, seat) => (game.versions[seat]?.startsWith(`${name}@`) ? game.versions[seat] : name)),
  rules: live.data.variants.find(([name]) => name === game.variant)?.[1] ?? game.variant,
});

const source = {
  title: isLadder ? "The ladder" : "This page",
  hasUncounted: isLadder,
  get counts() {
    const which = address.uncounted ? "Those of earlier versions are listed too, and are in none of the figures above." : "These are the games that the figures above count.";
    return { note: isLadder ? `The newest come first. ${which}` : "The last come first." };
  },
  get bots() { return sortedNames(new Set([...live.data.bots, ...Object.keys(live.data.field ?? {})])); },
  labelOf: (bot) => live.data.field?.[bot],
  get tableVariants() { return tableVariantsOf(live.data); },

  table(variant) {
    return unpackTable(live.data.tables[Math.max(0, this.tableVariants.indexOf(variant))], live.data.bots);
  },

  async games({ replays, uncounted, ...filter }, page, size) {
    const start = clamp(page, 1000) * size;
    const { games, next } = await askGames({ ...filter, counted: +!uncounted, skip: start, limit: size });
    if (start && !games.length) return this.games({ ...filter, uncounted }, 0, size);
    const listed = start + games.length + Boolean(next);
    return { games: games.map(listedGame), start, listed, played: listed, hasMore: Boolean(next) };
  },

  async faults(bot, variant) {
    const { games, next } = await askGames({ bot, variant, outcome: "fault", counted: 1, limit: FAULTS_READ });
    return Object.assign(groupFaults(games.map(listedGame)), { note: next ? `These are the last ${FAULTS_READ}. ` : "" });
  },

  game: (id) => askReplay(runKey, id, (game) => ({
    ...listedGame(game), morePrints: ownName && element("a", { href: `/output?run=${runKey}` }, "See the games that have prints."),
  })),
  absenceOf: (bot) => isLadder && bot === ownName && "Your bot is not on the ladder yet. Once it is entered, this page shows it within moments.",

  // Returns what the server adds to a bot's page.
  async moreOf(bot, chosen) {
    const link = (href, text) => element("a", { class: "button", href }, text);
    const links = bot === ownName ? [link("/mine", "Versions and practice"), link(`/output?run=${runKey}`, "What it printed")]
      : ownName && isLadder ? [link(`/mine?${new URLSearchParams({ against: bot })}#practice`, "Practise against it")] : [];
    const mayPlay = isLadder && document.querySelector("#site [href='/play']") && (ownName || live.data.field[bot] === bot);
    const row = element("p", { class: "row" }, ...links, mayPlay ? link(`/play?${new URLSearchParams({ against: bot })}`, "Play it yourself") : "");
    if (!isLadder) return [row];
    const [variant, { time, skills, field }] = [this.tableVariants.length > 1 && chosen ? chosen : "", live.data];
    const [mu, sigma] = Object.hasOwn(skills[variant], bot) ? skills[variant][bot] : [0, 0];
    // The chart ends with the board's own figure, which is stored only once it has moved enough.
    const points = (await ask("/data/history", { bot, variant })).filter((point) => point.time < time);
    points.push({ time, version: field[bot] === bot ? null : field[bot], mu, sigma, games: sigma ? 1 : 0 });
    if (!points.some(({ games }) => games)) return [row];
    return [row, element("h2", {}, variant ? `Rating over time, under ${variant}` : "Rating over time"),
      element("div", { class: "panel" }, historyChart(points, byId("bot-page").clientWidth)),
      element("p", { class: "quiet note" }, "The line is mu, and the band is mu ± 2σ. A dashed line marks the start of a version, and a gap a time without a rating.")];
  },
};

function takeBoard() {
  live.data = byId("data") ? JSON.parse(byId("data").textContent) : NO_DATA;
  setOptions("variant", source.tableVariants.map((variant, at) => [variant ?? "All variants", String(at)]));
  byId("variant").parentElement.hidden = source.tableVariants.length < 2;
  byId("heat-part").hidden = !live.data.bots.length;
  for (const link of byId("board").querySelectorAll("tbody th a")) {
    link.closest("tr").classList.toggle("own", fieldsOf(link.hash).entrant === ownName);
  }
  showFacts();
}

function showFacts() {
  const counts = [counted(source.bots.length, "bot"), counted(live.data.games ?? 0, "game")];
  byId("facts").textContent = [...counts, live.statusText].filter(Boolean).join(" · ");
}

// The board is not replaced under a finger or a pointer. `:hover` would stay on after a tap.
const notePointer = () => { live.pointedAt = performance.now(); };
byId("report").addEventListener("pointerdown", notePointer);
byId("list").addEventListener("pointermove", notePointer);
const isMarkingText = () => !getSelection().isCollapsed && Boolean(getSelection().toString());
const isInUse = () => Boolean(address.game) || drawing.busy || performance.now() - live.pointedAt < POLL_MS || isMarkingText();

function statusText(status) {
  if (isMarkingText()) return "not updated while text is selected";
  if (status.paused) return "paused";
  if (status.settled) return "settled";
  if (status.final === "due") return "waiting for the final";
  return status.bots_due ? "playing" : "resting";
}

async function refreshBoard() {
  const status = await ask("/api/v1/status");
  live.statusText = statusText(status);
  byId("closed").hidden = status.open;
  if (!status.open) byId("closes")?.remove();
  if (isInUse()) return;
  const headers = live.tag ? { "If-None-Match": live.tag } : {};
  const response = await fetch("/data/board", { cache: "no-store", headers, signal: AbortSignal.timeout(PATIENCE_MS) });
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
  if (!document.hidden) await refreshBoard().catch(() => { live.statusText = "the server cannot be reached"; });
  showFacts();
  setTimeout(poll, POLL_MS);
}

takeBoard();
followAddress((isStale) => drawRun(source, isStale));
if (isLadder) poll();
