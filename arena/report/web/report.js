// Draws the report from the address: a game, a bot's own page, or the overview.
const reportTitle = document.title;
let lastGame = null;

// The address, less whatever this report does not have. The reader is told of that.
function knownFilter() {
  const known = { variant: source.views, bot: source.bots, opponent: source.bots, entrant: source.bots };
  const unknown = Object.keys(known).filter((key) => address[key] && !known[key].includes(address[key]));
  byId("unknown").hidden = !unknown.length;
  byId("unknown").textContent = unknown
    .map((key) => `This report has no ${key === "variant" ? key : "bot"} named “${address[key]}”.`).join(" ");
  return Object.fromEntries(Object.entries(address).filter(([key]) => !unknown.includes(key)));
}

followAddress(async (isStale) => {
  const left = lastGame;
  lastGame = address.game && { id: address.game, run: address.run };
  byId("report").hidden = Boolean(lastGame);
  if (lastGame) return showGame(source, address, isStale);
  hideGame();
  const filter = knownFilter();
  const view = Math.max(0, source.views.indexOf(filter.variant));
  document.title = filter.entrant ? `${filter.entrant} · ${reportTitle}` : reportTitle;
  byId("variant").selectedIndex = view;
  byId("overview").hidden = Boolean(filter.entrant);
  byId("bot-page").hidden = !filter.entrant;
  if (filter.entrant) {
    await drawBot(source, filter, isStale, hrefOf({ variant: filter.variant }));
  } else {
    showLeaderboard(view);
    drawHeatMap(source.table(filter.variant));
  }
  if (isStale()) return null;
  await drawGames(source, filter, isStale);
  const isFiltered = ["bot", "opponent", "outcome"].some((key) => filter[key]);
  return (left && byId(linkId(left))) || byId(left || isFiltered ? "games" : "title");
});

byId("variant").onchange = ({ target }) => goTo({ ...address, variant: source.views[target.selectedIndex], page: null });
