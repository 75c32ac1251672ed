// Wins a trick as cheaply as it can, and otherwise plays low.
// A card is two letters, such as "TH". For a random choice use random(), so that games repeat.
// Inside a function, `options.caution ?? 0.5` is an option that `--set` or `arena tune` gives, and
// limits.move_ms is the time that a move may take.
const { beats, limits, options, play, random, rank } = require("./padan.js");

// view.piles maps a number, 0 to 3, to its six cards. Return one of the numbers.
function choosePile(view) {
  return Math.min(...Object.keys(view.piles).map(Number));
}

// Return one of view.legal. view.led is null if you lead.
function playCard(view) {
  if (view.led === null) return view.legal.reduce((a, b) => (rank(b) > rank(a) ? b : a));
  const winners = view.legal.filter((card) => beats(card, view.led, view.trump));
  return (winners.length ? winners : view.legal).reduce((a, b) => (rank(b) < rank(a) ? b : a));
}

play({ choosePile, playCard });
