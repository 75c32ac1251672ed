// Replays a person's own game, from their seat.
const ownGame = { id: 1, ...JSON.parse(byId("data").textContent) };
const source = { counts: {}, game: () => ownGame };

byId("replay").classList.add("own-game");
followAddress(async () => {
  const title = await showGame(source, address);
  byId("replay-facts").firstChild.data = `${ownGame.rules} · `;
  Object.assign(byId("leave"), { href: "/play", ariaLabel: "Play again" }).lastChild.textContent = " Play again";
  return title;
});
