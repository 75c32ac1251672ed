// Draws a run from the address: a game, a bot's own page, or the overview.
const pageTitle = document.title;

const absenceText = (source, key) => (leftOutNames().some((name) => name.textContent === address[key])
  ? `${address[key]} could not start, and so has no games.`
  : (key !== "variant" && source.absenceOf?.(address[key])) || `${source.title} has no ${key === "variant" ? key : "bot"} named “${address[key]}”.`);

async function drawRun(source, isStale) {
  byId("report").hidden = Boolean(address.game);
  if (address.game) return showGame(source, address, isStale);
  const left = hideGame();
  const { fields, unknown } = knownFields(source);
  byId("unknown").hidden = !unknown.length;
  byId("unknown").textContent = unknown.map((key) => absenceText(source, key)).join(" ");
  document.title = fields.entrant ? `${fields.entrant} · ${pageTitle}` : pageTitle;
  const tableNumber = showVariant(source, fields);
  byId("overview").hidden = Boolean(fields.entrant);
  byId("bot-page").hidden = !fields.entrant;
  if (fields.entrant) {
    await drawBot(source, fields, isStale, hrefOf({ variant: fields.variant }));
  } else {
    showLeaderboard(tableNumber);
    drawHeatMap(source.table(fields.variant));
  }
  const start = await drawGames(source, fields, isStale, left);
  return unknown.length ? byId("title") : start;
}
