// Talks to the arena. You need not change this file.
const readline = require("node:readline");

// From 3 to 14, which is the ace.
const rank = (card) => "3456789TJQKA".indexOf(card[0]) + 3;
const suit = (card) => card[1];

// Whether `card` wins the trick that `led` opened.
function beats(card, led, trump) {
  return suit(card) === suit(led) ? rank(card) > rank(led) : suit(card) === trump;
}

// Both are filled in before each game. The limits are move_ms, game_ms (or null), start_ms and memory_mb.
const options = {};
const limits = {};

let state = 0n;

// A number from 0 up to 1, drawn from the game's seed. Math.random draws from it too.
function random() {
  state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
  return Number(state >> 11n) / 2 ** 53;
}

// Standard output is for replies, so what the bot logs goes to standard error.
console.log = console.info = console.debug = console.error;
Math.random = random;

function play({ choosePile, playCard }) {
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, type, seed, view, ...game } = JSON.parse(line);
    const reply = { id };
    if (type === "game") {
      state = BigInt(seed);
      Object.assign(options, game.options);
      Object.assign(limits, game.limits);
    }
    if (type === "pile") reply.move = Number(choosePile(view));
    if (type === "card") reply.move = playCard(view);
    process.stdout.write(JSON.stringify(reply) + "\n");
  });
}

module.exports = { beats, limits, options, play, random, rank, suit };
