const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const games = data.games.map(([id, variant, pair, bot0, bot1, score0, score1, winner, fault]) =>
  ({ id, variant, pair, bots: [bot0, bot1], score: [score0, score1], winner, fault }));
const hasReplay = (game) => byId(`frames-${game.id}`) !== null;
const nameOf = (game, seat) => data.bots[game.bots[seat]];
const thousands = (number) => number.toLocaleString("en");

// Strings become text nodes, so no name or message is ever read as markup.
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function resultOf(game) {
  if (game.fault) return `${nameOf(game, 1 - game.winner)} forfeits: ${game.fault}`;
  return game.winner < 0 ? "Drawn" : `${nameOf(game, game.winner)} wins`;
}

// The address holds the position: #game=17&deal=2&step=5&seat=0
function route() {
  const address = new URLSearchParams(location.hash.slice(1));
  const number = (name, fallback) => (/^\d+$/.test(address.get(name)) ? +address.get(name) : fallback);
  const find = (id) => games.find((game) => game.id === id && hasReplay(game));
  const game = find(number("game")) ?? find(data.only);
  const left = replay.game;
  byId("replay").hidden = !game;
  if (byId("report")) byId("report").hidden = Boolean(game);
  if (game) {
    openReplay(game, number("deal", 1) - 1, number("step", 0), number("seat", ALL_OPEN));
    byId("replay-title").focus();
    scrollTo(0, 0);
  } else if (left) {
    replay.game = null;
    byId("games").scrollIntoView();
    byId(`open-${left.id}`)?.focus();
  }
}
addEventListener("hashchange", route);
