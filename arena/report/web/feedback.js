// Draws an author's own page from the address. Under a replay goes what their bot printed in it.
const printed = byId("replay").appendChild(element("div", { id: "printed" }));
const pageTitle = document.title;

followAddress(async (isStale) => {
  byId("report").hidden = Boolean(address.game);
  if (address.game) {
    const text = byId(`output-${address.game}`)?.textContent;
    printed.replaceChildren(...(text ? [element("h2", {}, "What your bot printed in this game"), element("pre", {}, text)] : []));
    return showGame(source, address, isStale);
  }
  const left = hideGame();
  const filter = { ...knownFields(source).fields, entrant: data.entrant };
  document.title = pageTitle;
  showVariant(source, filter);
  await drawBot(source, filter, isStale);
  return drawGames(source, filter, isStale, left);
});
