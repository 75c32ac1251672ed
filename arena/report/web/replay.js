// Draws the steps that the engine worked out. Nothing here decides who leads, wins or scores.
const SUITS = { C: ["♣", "clubs"], D: ["♦", "diamonds"], H: ["♥", "hearts"], S: ["♠", "spades"] };
const ALL_OPEN = 2;
const replay = { game: null, deals: [], detail: "", deal: 0, step: 0, seat: ALL_OPEN };

const symbolOf = (suit) => `${SUITS[suit][0]}\ufe0e`;
const rankOf = (card) => card[0].replace("T", "10");
const lastStep = (deal) => replay.deals[deal].steps.length - 1;
const clamp = (value, most) => Math.max(0, Math.min(value, most));

function openReplay(game, deal, step, seat) {
  Object.assign(replay, JSON.parse(byId(`frames-${game.id}`).textContent));
  Object.assign(replay, { game, seat: clamp(seat, ALL_OPEN) });
  const [, variant] = data.variants[game.variant];
  byId("replay-title").textContent = `${nameOf(game, 0)} against ${nameOf(game, 1)}`;
  byId("replay-facts").textContent =
    `Game ${game.id} · ${variant} · ${resultOf(game)}, ${game.score.join("–")}`;
  byId("deal").replaceChildren(
    ...replay.deals.map((_, at) => new Option(`${at + 1} of ${replay.deals.length}`, at)));
  byId("seen-by").replaceChildren(
    ...[0, 1].map((at) => new Option(`${nameOf(game, at)}'s`, at)), new Option("all", ALL_OPEN));
  byId("mirror").disabled = !mirrorOf(game);
  go(deal, step);
}

function mirrorOf({ variant, pair, bots }) {
  return games.find((game) => game.variant === variant && game.pair === pair
    && game.bots[0] === bots[1] && game.bots[1] === bots[0] && hasReplay(game));
}

function go(deal, step) {
  replay.deal = clamp(deal, replay.deals.length - 1);
  replay.step = clamp(step, lastStep(replay.deal));
  const seat = replay.seat === ALL_OPEN ? "" : `&seat=${replay.seat}`;
  const address = `#game=${replay.game.id}&deal=${replay.deal + 1}&step=${replay.step}${seat}`;
  byId("link").href = address;
  draw(tableNow());
  try {
    history.replaceState(null, "", address);
  } catch { /* Safari limits how often the address may change. */ }
}

// Where each card lies after the steps so far.
function tableNow() {
  const deal = replay.deals[replay.deal];
  const table = { deal, taken: [[], []], inHand: [null, null], played: new Set(), trick: [null, null] };
  for (const [seat, move, trump, score0, score1, taker, roundOver] of deal.steps.slice(0, replay.step + 1)) {
    if (table.taker >= 0) table.trick = [null, null];
    if (table.roundOver) table.inHand = [null, null];
    if (typeof move === "number") {
      table.taken[seat].push(move);
      table.inHand[seat] = move;
    } else if (move) {
      table.played.add(move);
      table.trick[seat] = move;
    }
    const newTrump = table.trump && table.trump !== trump;
    Object.assign(table, { seat, move, trump, newTrump, score: [score0, score1], taker, roundOver });
  }
  return table;
}

function cardNode(card, classes = "") {
  if (!card) return element("span", { class: "card back", role: "img", "aria-label": "hidden card" });
  const label = `${rankOf(card)} of ${SUITS[card[1]][1]}`;
  return element("span", { class: `card ${card[1]} ${classes}`, role: "img", "aria-label": label },
    `${rankOf(card)}\n${symbolOf(card[1])}`);
}

const isOpen = (seat) => replay.seat === ALL_OPEN || replay.seat === seat;

function seatNodes(table, seat) {
  const open = isOpen(seat);
  const own = table.deal.piles[seat].map((pile) => pile.split(" "));
  // The other side's choice of pile is secret, so its piles seem to be taken from the left.
  const positions = [...own.keys()];
  const order = open ? positions : [...new Set([...table.taken[seat], ...positions])];
  const piles = order.map((position, at) => {
    const label = { role: "group", "aria-label": `Pile ${at + 1}` };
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
      element("bdi", {}, nameOf(replay.game, seat)),
      table.deal.dealer === seat ? element("span", { class: "badge" }, "dealer") : "",
      element("span", { class: "score" }, table.score[seat])),
    element("div", { class: "piles" }, ...piles),
    element("div", { class: "hand", role: "group", "aria-label": "Hand" },
      ...hand.map((card) => cardNode(open && card))),
  ];
}

function captionOf({ seat, move, taker, trump, newTrump, trick }) {
  const name = nameOf(replay.game, seat);
  if (move === null) return `Trump is ${SUITS[trump][1]}. ${name} will lead.`;
  if (typeof move === "number") return `${name} takes ${isOpen(seat) ? `pile ${move + 1}` : "a pile"}.`;
  const played = `${name} ${trick[1 - seat] ? "plays" : "leads"} ${rankOf(move)}${symbolOf(move[1])}.`;
  const taken = taker < 0 ? "" : ` ${nameOf(replay.game, taker)} takes the trick.`;
  return played + taken + (newTrump ? ` Trump is now ${SUITS[trump][1]}.` : "");
}

function draw(table) {
  const { game, deal, step } = replay;
  const near = replay.seat === 1 ? 1 : 0;
  const atEnd = deal === replay.deals.length - 1 && step === lastStep(deal);
  byId("far").replaceChildren(...seatNodes(table, 1 - near));
  byId("near").replaceChildren(...seatNodes(table, near));
  byId("trick").replaceChildren(...[1 - near, near].map((seat) => (table.trick[seat]
    ? cardNode(table.trick[seat], table.taker === seat ? "taker" : "")
    : element("span", { class: "card slot" }))));
  byId("trump").replaceChildren(cardNode(`2${table.trump}`), "Trump");
  const round = Math.max(1, ...table.taken.map((taken) => taken.length));
  byId("where").textContent = `Deal ${deal + 1}\nRound ${round}`;
  byId("caption").textContent = captionOf(table) + (atEnd ? ` ${resultOf(game)}.` : "");
  byId("forfeit").hidden = !game.fault;
  byId("forfeit").querySelector("h2").replaceChildren(resultOf(game), atEnd ? " (here)" : " (in ",
    atEnd ? "" : element("a", { href: endAddress(game) }, `deal ${replay.deals.length}`), atEnd ? "" : ")");
  byId("forfeit").querySelector("pre").textContent = replay.detail;
  Object.assign(byId("position"), { max: lastStep(deal), value: step });
  byId("deal").value = deal;
  byId("seen-by").value = replay.seat;
  // Not `disabled`: that would drop the keyboard's focus.
  for (const id of ["first", "back"]) byId(id).setAttribute("aria-disabled", deal + step === 0);
  for (const id of ["forward", "last"]) byId(id).setAttribute("aria-disabled", atEnd);
}

const endAddress = (game) => `#game=${game.id}&deal=99999&step=99999`;

function seeAs(seat) {
  replay.seat = seat;
  go(replay.deal, replay.step);
}

const actions = {
  first: () => go(0, 0),
  last: () => go(Infinity, Infinity),
  back: () => (replay.step === 0 && replay.deal > 0
    ? go(replay.deal - 1, Infinity) : go(replay.deal, replay.step - 1)),
  forward: () => (replay.step === lastStep(replay.deal) && replay.deal < replay.deals.length - 1
    ? go(replay.deal + 1, 0) : go(replay.deal, replay.step + 1)),
  mirror: () => mirrorOf(replay.game) && openReplay(mirrorOf(replay.game), replay.deal, 0, replay.seat),
};
const keys = {
  Home: actions.first, End: actions.last, ArrowLeft: actions.back, ArrowRight: actions.forward,
  "[": () => go(replay.deal - 1, 0),
  "]": () => go(replay.deal + 1, 0),
  m: actions.mirror,
  v: () => seeAs((replay.seat + 1) % 3),
  Escape: () => byId("report") && byId("leave").click(),
};

for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
byId("deal").onchange = (event) => go(+event.target.value, 0);
byId("seen-by").onchange = (event) => seeAs(+event.target.value);
byId("position").oninput = (event) => go(replay.deal, +event.target.value);
byId("leave").hidden = !byId("report");
addEventListener("keydown", (event) => {
  const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  const shortcut = event.metaKey || (event.key.length > 1 ? event.altKey : event.ctrlKey && !event.altKey);
  if (replay.game && action && !shortcut) {
    event.preventDefault();
    action();
  }
});
