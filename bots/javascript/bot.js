// A Padan bot for Node.js. It reads a JSON request a line, and answers each with one line.
// Standard output is for answers alone: log with console.error.
const readline = require("node:readline");

const rank = (card) => "3456789TJQKA".indexOf(card[0]);
const suit = (card) => card[1];

function choosePile(view) {
  return Math.min(...Object.keys(view.piles).map(Number));
}

function playCard({ legal, led, trump }) {
  const worth = (card) => rank(card) + (suit(card) === trump ? 100 : 0);
  if (led === null) {
    return legal.reduce((best, card) => (worth(card) > worth(best) ? card : best));
  }
  const wins = (card) => (suit(card) === suit(led) ? rank(card) > rank(led) : suit(card) === trump);
  const options = legal.some(wins) ? legal.filter(wins) : legal;
  return options.reduce((best, card) => (worth(card) < worth(best) ? card : best));
}

function answer(request) {
  switch (request.type) {
    case "hello": return { protocol: 1 };
    case "pile": return { move: choosePile(request.view) };
    case "card": return { move: playCard(request.view) };
    default: return {};
  }
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  console.log(JSON.stringify({ id: request.id, ...answer(request) }));
});
