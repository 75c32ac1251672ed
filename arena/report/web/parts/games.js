// The list of games, with its filters. On a bot's own page it begins with that bot's losses.
const PAGE_SIZE = 16;
const gameList = { page: 0, lastPage: 0 };
const linkId = ({ id, run }) => `open-${run ? `${run}-` : ""}${id}`;

// Returns a game's link, which keeps the filters. A forfeit opens at its fault, and `bot` sits nearest.
function gameHref(game, bot) {
  const place = game.fault ? { deal: "last", step: "last" } : {};
  return hrefOf({ ...address, game: game.id, run: game.run, ...place, near: game.players[1] === bot ? 1 : null });
}

function gameRow(game, bot) {
  const label = `${game.hasReplay ? "Replay" : "Open"} game ${game.id}`;
  const link = element("a", { href: gameHref(game, bot), id: linkId(game), "aria-label": label },
    `${game.hasReplay ? "▸\u00a0" : ""}${game.id}`);
  const player = (seat) => element(game.winner === seat ? "b" : "span", {}, nameNode((game.labels ?? game.players)[seat]));
  const cause = game.fault ? [`, ${game.fault.place}`, element("small", {}, game.fault.summary)] : [];
  return element("tr", {},
    element("td", { class: "text" }, link, game.run ? element("small", {}, nameNode(game.runName)) : ""),
    element("td", { class: "text words" }, player(0), " – ", player(1)),
    element("td", {}, game.score.join("–")),
    element("td", { class: `text words ${game.fault ? "alarm" : "quiet"}` }, ...resultNodes(game), ...cause),
    element("td", { class: "text words wide quiet" }, nameNode(game.variant)));
}

// Sets the controls, and returns the filter that they then show.
function showFilters(source, { entrant, variant, ...given }) {
  const bot = entrant ?? given.bot;
  const opponent = given.opponent === bot ? undefined : given.opponent;
  for (const [id, name] of Object.entries({ bot, opponent })) {
    setOptions(id, [["any", ""], ...source.bots.map((one) => [one, one])]);
    byId(id).value = name ?? "";
  }
  for (const option of byId("opponent").options) option.disabled = option.value === bot;
  for (const option of byId("outcome").querySelectorAll("[data-needs-bot]")) option.disabled = !bot;
  byId("outcome").value = given.outcome ?? (entrant ? "lost" : "any");
  if (byId("outcome").selectedOptions[0]?.disabled ?? true) byId("outcome").value = "any";
  const isPartial = source.counts.replays < source.counts.total;
  byId("replays").checked = isPartial && Boolean(given.replays);
  byId("replays").parentElement.hidden = !isPartial;
  byId("uncounted").checked = Boolean(source.hasUncounted && given.uncounted);
  byId("uncounted").parentElement.hidden = !source.hasUncounted;
  byId("bot").parentElement.hidden = Boolean(entrant);
  const outcome = byId("outcome").value;
  byId("games").textContent = !entrant ? "Games" : outcome === "lost" ? "Its losses" : "Its games";
  return { variant, bot, opponent, outcome, replays: byId("replays").checked, uncounted: byId("uncounted").checked };
}

function countText({ games, start, listed, played, hasMore }, { replays, uncounted }, { hasUncounted }) {
  const range = `${thousands(start + 1)}–${thousands(start + games.length)}${hasMore ? "" : ` of ${thousands(listed)}`}`;
  const held = replays ? "with a replay" : "listed";
  if (!listed && hasUncounted && !uncounted) return "No such game counts";
  if (played === listed) return listed ? range : "No such game was played";
  if (played === null) return listed ? `${range} ${held}` : "This page lists no such game";
  return `${listed ? range : "None"} ${held}; ${thousands(played)} played`;
}

function heldText({ total, listed, replays, note }) {
  if (note) return [note];
  if (replays === total) return ["Every game has its replay."];
  const unlisted = listed < total ? `, and to list ${thousands(listed)}` : "";
  return [`This page has room to replay ${thousands(replays)} of the ${counted(total, "game")}${unlisted}. `,
    "They are shared out so that each bot has losses against each opponent. ",
    element("code", {}, "arena report --folder"), " writes a report with them all."];
}

// Returns the address's `fields`, less the `unknown` ones that name a bot or variant that is not there.
function knownFields(source) {
  const known = { variant: source.tableVariants, bot: source.bots, opponent: source.bots, entrant: source.bots };
  const unknown = Object.keys(known).filter((key) => address[key] && !known[key].includes(address[key]));
  return { unknown, fields: Object.fromEntries(Object.entries(address).filter(([key]) => !unknown.includes(key))) };
}

// Selects a variant, and returns the number of its table.
function showVariant(source, { variant }) {
  byId("variant").selectedIndex = Math.max(0, source.tableVariants.indexOf(variant));
  byId("variant").onchange = ({ target }) => filterBy({ variant: source.tableVariants[target.selectedIndex] });
  return byId("variant").selectedIndex;
}

// Draws the list, and returns where a visit begins: the game that was `left`, a filtered list, or the top.
async function drawGames(source, fields, isStale, left) {
  if (isStale()) return null;
  const filter = showFilters(source, fields);
  byId("embeds").replaceChildren(...heldText(source.counts));
  try {
    const found = await source.games(filter, numberOf(fields.page, 1) - 1, PAGE_SIZE);
    if (isStale()) return null;
    Object.assign(gameList, { page: found.start / PAGE_SIZE, lastPage: Math.ceil(found.listed / PAGE_SIZE) - 1 });
    byId("list").tBodies[0].replaceChildren(...found.games.map((game) => gameRow(game, filter.bot)));
    byId("shown").textContent = countText(found, filter, source);
  } catch (error) {
    byId("shown").textContent = error.message;
  }
  setIdle("earlier", gameList.page === 0);
  setIdle("later", gameList.page >= gameList.lastPage);
  const isFiltered = ["bot", "opponent", "outcome"].some((key) => fields[key]);
  return (left && byId(linkId(left))) || byId(left || isFiltered ? "games" : "title");
}

const filterBy = (change) => goTo({ ...address, ...change, page: null });
const turnTo = (page) => goTo({ ...address, page: clamp(page, gameList.lastPage) + 1 }, { replace: true });

for (const id of ["bot", "opponent", "outcome"]) byId(id).onchange = ({ target }) => filterBy({ [id]: target.value });
for (const id of ["replays", "uncounted"]) byId(id).onchange = ({ target }) => filterBy({ [id]: target.checked ? 1 : null });
byId("earlier").onclick = () => turnTo(gameList.page - 1);
byId("later").onclick = () => turnTo(gameList.page + 1);
