const PAGE_SIZE = 16;
const CROWDED = 12;
const list = { page: 0, games: [] };
const currentTable = () => data.tables[+byId("variant").value];

function heatCell(bot, opponent, [wins, losses, draws, margin], crowded) {
  const share = (wins + draws / 2) / (wins + losses + draws);
  const signed = margin === undefined ? "–" : (margin > 0 ? "+" : "") + margin.toFixed(2);
  const label = `${data.bots[bot]} against ${data.bots[opponent]}: `
    + `won ${wins}, lost ${losses}, drawn ${draws}, margin ${signed}`;
  const colour = `var(--${share >= 0.5 ? "above" : "below"}) ${Math.round(Math.abs(share - 0.5) * 170)}%`;
  const button = element("button",
    { title: label, "aria-label": label, tabindex: -1, style: `background:color-mix(in srgb,${colour},var(--paper))` },
    50 + Math.sign(share - 0.5) * Math.round(100 * Math.abs(share - 0.5) + 1e-9),
    ...(crowded ? [] : ["%", element("small", {}, signed)]));
  button.onclick = () => {
    [byId("bot").value, byId("opponent").value, byId("outcome").value] = [bot, opponent, ""];
    filterGames();
    byId("games").scrollIntoView();
    byId("bot").focus({ preventScroll: true });
  };
  return button;
}

function drawHeatMap() {
  const { order, matches } = currentTable();
  const results = new Map();
  for (const [bot, opponent, wins, losses, draws, margin] of matches) {
    results.set(`${bot} ${opponent}`, [wins, losses, draws, margin]);
    results.set(`${opponent} ${bot}`, [losses, wins, draws, margin && -margin]);
  }
  const crowded = order.length > CROWDED;
  const heading = (bot, scope) => element("th", { scope, title: data.bots[bot] }, element("bdi", {}, data.bots[bot]));
  const cell = (bot, opponent, result = results.get(`${bot} ${opponent}`)) =>
    element("td", {}, result ? heatCell(bot, opponent, result, crowded) : "");
  byId("heat").style.setProperty("--bots", order.length);
  byId("heat").classList.toggle("crowded", crowded);
  byId("heat").replaceChildren(
    element("thead", {}, element("tr", {}, element("td"), ...order.map((bot) => heading(bot, "col")))),
    element("tbody", {}, ...order.map((bot) =>
      element("tr", {}, heading(bot, "row"), ...order.map((opponent) => cell(bot, opponent))))));
  byId("heat").querySelector("button")?.setAttribute("tabindex", 0);
}

// The map is one stop for the Tab key; the arrow keys move inside it.
byId("heat").onkeydown = (event) => {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!step) return;
  event.preventDefault();
  let cell = event.target.closest("td");
  do {
    cell = byId("heat").rows[cell.parentElement.rowIndex + step[0]]?.cells[cell.cellIndex + step[1]];
  } while (cell && !cell.querySelector("button"));
  cell?.querySelector("button").focus();
};

function filterGames() {
  const { variant } = currentTable();
  const [bot, opponent] = ["bot", "opponent"].map((id) => +byId(id).value);
  for (const option of byId("outcome").querySelectorAll("[value=won], [value=lost]")) {
    option.disabled = bot < 0;
    if (option.disabled && option.selected) byId("outcome").value = "";
  }
  const outcome = {
    "": () => true,
    won: (game) => game.bots[game.winner] === bot,
    lost: (game) => game.bots[1 - game.winner] === bot,
    drawn: (game) => game.winner < 0,
    forfeit: (game) => game.fault,
  }[byId("outcome").value];
  const embedded = byId("embedded").checked;
  list.games = games.filter((game) => (variant < 0 || game.variant === variant)
    && [bot, opponent].every((wanted) => wanted < 0 || game.bots.includes(wanted))
    && outcome(game) && (!embedded || hasReplay(game)));
  turnTo(0);
}

function gameRow(game) {
  const href = game.fault ? endAddress(game) : `#game=${game.id}`;
  const link = element("a", { href, id: `open-${game.id}`, "aria-label": `Replay game ${game.id}` }, `▸\u00a0${game.id}`);
  const bot = (seat) => element("bdi", { style: game.winner === seat ? "font-weight:600" : "" }, nameOf(game, seat));
  const named = game.fault ? 1 - game.winner : game.winner;
  const result = game.winner < 0 ? ["Drawn"]
    : [element("bdi", {}, nameOf(game, named)), game.fault ? ` forfeits: ${game.fault}` : " wins"];
  return element("tr", {},
    element("td", { class: "text" }, hasReplay(game) ? link : game.id),
    element("td", { class: "text" }, bot(0), " – ", bot(1)),
    element("td", {}, game.score.join("\u2060–\u2060")),
    element("td", { class: game.fault ? "text alarm" : "text" }, ...result),
    element("td", { class: "text wide quiet" }, element("bdi", {}, data.variants[game.variant][0])));
}

function turnTo(page) {
  const total = list.games.length;
  const lastPage = Math.ceil(total / PAGE_SIZE) - 1;
  list.page = clamp(page, lastPage);
  const start = list.page * PAGE_SIZE;
  const shown = list.games.slice(start, start + PAGE_SIZE);
  byId("list").tBodies[0].replaceChildren(...shown.map(gameRow));
  byId("shown").textContent = total
    ? `${thousands(start + 1)}–${thousands(start + shown.length)} of ${thousands(total)}` : "No such games";
  byId("earlier").setAttribute("aria-disabled", list.page === 0);
  byId("later").setAttribute("aria-disabled", list.page >= lastPage);
}

function showVariant() {
  for (const view of document.querySelectorAll("[data-view]")) {
    view.hidden = view.dataset.view !== byId("variant").value;
  }
  drawHeatMap();
  filterGames();
}

function describeEmbeds() {
  const embedded = document.querySelectorAll("script[id^=frames-]").length;
  const listed = games.length < data.total ? ` It lists ${thousands(games.length)} of them.` : "";
  byId("embedded").parentElement.hidden = embedded === data.total;
  byId("embedded").checked = embedded > 0 && embedded < data.total;
  byId("embeds").replaceChildren(...(embedded === data.total ? ["This page embeds the replay of every game."] : [
    `This page embeds replays of ${thousands(embedded)} of the ${thousands(data.total)} games: forfeits, `
    + `the most lopsided pairs and a sample of the matches.${listed} For any other, run `,
    element("code", {}, "arena replay DIR GAME"), ".",
  ]));
}

for (const id of ["bot", "opponent"]) {
  byId(id).append(new Option("any", -1), ...data.bots.map((name, at) => new Option(name, at)));
}
for (const id of ["bot", "opponent", "outcome", "embedded"]) byId(id).onchange = filterGames;
byId("variant").onchange = showVariant;
byId("earlier").onclick = () => turnTo(list.page - 1);
byId("later").onclick = () => turnTo(list.page + 1);
describeEmbeds();
showVariant();
