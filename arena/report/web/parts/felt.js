// Draws the steps that the engine worked out. Nothing here decides who leads, wins or scores.
const SUITS = { C: ["♣", "clubs"], D: ["♦", "diamonds"], H: ["♥", "hearts"], S: ["♠", "spades"] };
const ALL_OPEN = 2;

const symbolOf = (suit) => `${SUITS[suit][0]}\ufe0e`;
const rankOf = (card) => card[0].replace("T", "10");
const cardText = (card) => `${rankOf(card)}${symbolOf(card[1])}`;

// Returns where each card lies after a step of a game's deal, as `seat` sees it. A card that the
// page has not been told is null.
function tableAt({ game, deal: number, step: last, seat }) {
  const deal = game.deals[number];
  const table = {
    game, deal, number: deal.number ?? number + 1, isOpen: (of) => seat === ALL_OPEN || seat === of,
    taken: [[], []], inHand: [null, null], played: new Set(), trick: [null, null], step: deal.steps[0],
  };
  for (const step of deal.steps.slice(1, last + 1)) {
    if (table.step.taker >= 0) table.trick = [null, null];
    if (table.step.round !== step.round) table.inHand = [null, null];
    if (step.pile !== undefined) table.taken[step.seat].push(table.inHand[step.seat] = step.pile);
    if (step.card) table.played.add(table.trick[step.seat] = step.card);
    Object.assign(table, { step, isNewTrump: table.step.trump !== step.trump });
  }
  return table;
}

function cardNode(card, classes = "") {
  if (!card) return element("span", { class: "card back", role: "img", "aria-label": "hidden card" });
  const label = `${rankOf(card)} of ${SUITS[card[1]][1]}`;
  return element("span", { class: `card ${card[1]} ${classes}`, role: "img", "aria-label": label },
    `${rankOf(card)}\n${symbolOf(card[1])}`);
}

function seatNodes(table, seat) {
  const open = table.isOpen(seat);
  const own = table.deal.piles[seat];
  // The other side's choice of pile is secret, so its piles seem to be taken from the left.
  const positions = [...own.keys()];
  const order = open ? positions : [...new Set([...table.taken[seat], ...positions])];
  const piles = order.map((position, at) => {
    const label = { role: "group", "aria-label": `Pile ${at}` };
    if (position === table.inHand[seat]) return element("div", { class: "pile taken", ...label }, "in hand");
    const used = table.taken[seat].includes(position);
    const spentFirst = [...own[position]].sort((a, b) => table.played.has(b) - table.played.has(a));
    const cards = (open ? own[position] : spentFirst).map((card) =>
      (table.played.has(card) ? cardNode(card, "spent") : cardNode(open && card)));
    return element("div", { class: used ? "pile used" : "pile", ...label }, ...cards);
  });
  const hand = (own[table.inHand[seat]] ?? []).filter((card) => !table.played.has(card));
  return [
    element("div", { class: "plate" },
      nameNode(table.game.players[seat]),
      table.deal.dealer === seat ? element("span", { class: "badge" }, "dealer") : "",
      element("span", { class: "score" }, table.step.score[seat])),
    element("div", { class: "piles" }, ...piles),
    element("div", { class: "hand", role: "group", "aria-label": "Hand" },
      ...hand.map((card) => cardNode(open && card))),
  ];
}

function drawTable(table, near) {
  const { step, trick } = table;
  const slot = () => element("span", { class: "card slot" });
  byId("far").replaceChildren(...seatNodes(table, 1 - near));
  byId("near").replaceChildren(...seatNodes(table, near));
  byId("trick").replaceChildren(...[1 - near, near].map((seat) => (
    trick[seat] ? cardNode(trick[seat], step.taker === seat ? "taker" : "") : slot())));
  byId("trump").replaceChildren(cardNode(step.trump && `2${step.trump}`), "Trump");
  byId("where").textContent = `Deal ${table.number}\nRound ${step.round}`;
}

function captionOf({ game, isOpen, step: { seat, pile, card, taker, fault, trump }, trick, isNewTrump }) {
  const name = (of) => nameNode(game.players[of]);
  const turned = isNewTrump ? `Trump is now ${SUITS[trump][1]}. ` : "";
  if (fault) return [turned, name(seat), ` forfeits ${fault.place}: ${fault.kind}.`];
  const does = (of, verb, what) => [name(of), ` ${verbFor(game, of, verb)} ${what}`];
  if (pile !== undefined) return [turned, ...does(seat, "take", isOpen(seat) && game.you !== seat ? `pile ${pile}.` : "a pile.")];
  if (!card) return [turned || `Trump is ${SUITS[trump][1]}. `, name(seat), " will lead."];
  const played = does(seat, trick[1 - seat] ? "play" : "lead", cardText(card));
  if (taker < 0) return [...played, "."];
  if (taker === seat) return [...played, ` and ${verbFor(game, seat, "take")} the trick.`];
  return [...played, ". ", ...does(taker, "take", "the trick.")];
}
