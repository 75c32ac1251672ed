// Draws an author's own page from the address.
const pageTitle = document.title;

// The page has the prints already, as text that can be read without a script.
source.printsOf = ({ id, players }) => players.map((name) => Object.fromEntries(
  [...(name === data.entrant && byId(`output-${id}`)?.children || [])].map((one) => [one.title, one.textContent])));

followAddress(async (isStale) => {
  byId("report").hidden = Boolean(address.game);
  if (address.game) return showGame(source, address, isStale);
  const left = hideGame();
  const filter = { ...knownFields(source).fields, entrant: data.entrant };
  document.title = pageTitle;
  showVariant(source, filter);
  await drawBot(source, filter, isStale);
  return drawGames(source, filter, isStale, left);
});
