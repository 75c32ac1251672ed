// Reads what arena/report/packing.py writes.
const LAST_DIGITS = 70;
const MORE_DIGITS = 20;
const [FIRST_CARD, NEW_DEAL, NEW_TRUMP, PILES_DUE] = [8, 44, 46, 47];
const PACK = [..."CDHS"].flatMap((suit) => [..."3456789TJQKA"].map((rank) => rank + suit));

function numbersIn(text) {
  let at = 0;
  return {
    more: () => at < text.length,
    next() {
      for (let rest = 0; ;) {
        const code = text.charCodeAt(at++);
        const digit = code - 35 - (code > 60) - (code > 92);
        if (!(digit >= LAST_DIGITS)) return rest * LAST_DIGITS + digit;
        rest = rest * MORE_DIGITS + digit - LAST_DIGITS;
      }
    },
  };
}

function unpackDeal(cards) {
  const head = cards.next();
  const piles = Array.from({ length: 8 }, () => []);
  for (let card = 0; card < PACK.length; card += 2) {
    const two = cards.next();
    piles[two >> 3].push(PACK[card]);
    piles[two & 7].push(PACK[card + 1]);
  }
  const trumps = ["CDHS"[(head >> 2) & 3], "CDHS"[head & 3]];
  return { dealer: head >> 4, trumps, piles: [piles.slice(0, 4), piles.slice(4)], steps: [] };
}

// Each step has its `seat`, and the `round`, `trump` and `score` that stand beside it. It is the
// deal itself, a `pile`, a `card` with the trick's `taker`, or at the end the `fault`.
function unpackDeals(cards, steps, game) {
  const deals = [];
  const [score, held] = [[0, 0], []];
  let [deal, round, trump, isPlaying] = [];
  const add = (step) => deal.steps.push({ ...step, round, trump, score: [...score] });
  while (steps.more()) {
    const code = steps.next();
    if (isPlaying && (code < FIRST_CARD || code === PILES_DUE)) [round, isPlaying] = [round + 1, false];
    if (code < FIRST_CARD) {
      held[code >> 2] = deal.piles[code >> 2][code & 3];
      add({ seat: code >> 2, pile: code & 3 });
    } else if (code < NEW_DEAL) {
      const mover = Math.floor((code - FIRST_CARD) / 6);
      const [seat, taker] = [mover & 1, (mover >> 1) - 1];
      if (taker >= 0) score[taker]++;
      isPlaying = true;
      add({ seat, taker, card: held[seat][(code - FIRST_CARD) % 6] });
    } else if (code < NEW_TRUMP) {
      deals.push(deal = unpackDeal(cards));
      [round, trump, isPlaying] = [1, deal.trumps[0], false];
      add({ seat: code - NEW_DEAL });
    } else if (code === NEW_TRUMP) {
      trump = deal.trumps[1];
    }
  }
  if (game.fault) add({ seat: 1 - game.winner, fault: game.fault });
  return deals;
}

// By bot and opponent, the record from that bot's side. `order` has the table's bots.
function unpackRecords(text, order) {
  const records = new Map(order.map((bot) => [bot, new Map()]));
  const numbers = numbersIn(text);
  for (let cell = 0; numbers.more();) {
    cell += numbers.next();
    const [bot, opponent] = [order[Math.floor(cell / order.length)], order[cell % order.length]];
    const [wins, losses, draws, code] = [numbers.next(), numbers.next(), numbers.next(), numbers.next()];
    const margin = code ? ((code >> 1) - 1) / (code & 1 ? -100 : 100) : null;
    records.get(bot).set(opponent, { wins, losses, draws, margin });
    records.get(opponent).set(bot, { wins: losses, losses: wins, draws, margin: margin && -margin });
  }
  return records;
}
