// Returns the decision that follows a step of a replay, as arena/game/position_text.py writes it,
// or null if no move follows in this deal.
function positionAfter(game, deal, at) {
  const next = deal.steps[at + 1];
  if (!next || (next.fault && !next.fault.onOwnTurn)) return null;
  const { seat, trump, round } = next;
  const steps = deal.steps.slice(1, at + 1);
  const played = steps.flatMap((step) => step.card ?? []);
  const picks = steps.filter((step) => step.pile !== undefined && step.seat === seat).map((step) => step.pile);
  const left = picks.map((pile) => deal.piles[seat][pile].filter((card) => !played.includes(card)));
  const hand = picks.length === round ? left.pop() : [];
  const led = played.length % 2 ? played.pop() : "";
  const fields = {
    trump: [...new Set([deal.trumps[0], trump])], hand, led,
    piles: deal.piles[seat].map((cards, pile) => (picks.includes(pile) ? "-" : cards)).join("/"),
    tricks: played.flatMap((card, number) => (number % 2 ? `${played[number - 1]}-${card}` : [])),
    back: PACK.filter((card) => left.flat().includes(card)),
    seat, dealer: deal.dealer, score: deal.steps[at].score.join("-"),
  };
  const words = Object.entries(fields).filter(([, value]) => `${value}`).map(([key, value]) => `${key}=${value}`);
  return { seat, text: [...words, ...game.ruleWords].join(" ") };
}
