// Steps through one game on the card table.
const POSITION_FIELDS = { game: null, run: null, deal: null, step: null, seat: null, near: null };
const replay = { asked: null, game: null, deal: 0, step: 0, seat: ALL_OPEN, near: 0, firstSeat: 0 };

const lastDeal = () => replay.game.deals.length - 1;
const lastStep = (deal) => replay.game.deals[deal].steps.length - 1;
const commandFor = ({ runName, id }) => element("code", {}, `arena replay ${runName} ${id}`);

const scoreNodes = ({ players, score }) => [nameNode(players[0]), ` ${score[0]}, `, nameNode(players[1]), ` ${score[1]}`];

function unlistedText({ listed, total, hidden }, id) {
  const cause = hidden ? "It may be an earlier version's, which no longer counts." : "The link may be for another page.";
  return listed < total ? `This page does not list game ${id}: it lacks room for some.` : `This page has no game ${id}. ${cause}`;
}

// Opens a game at the position that `fields` name: #game=17&deal=2&step=5&seat=0
async function showGame(source, fields, isStale = () => false) {
  let [game, problem] = [null, unlistedText(source.counts, fields.game)];
  try {
    game = await source.game(numberOf(fields.game, -1), numberOf(fields.run, 1));
  } catch (error) {
    problem = error.message;
  }
  if (isStale()) return null;
  Object.assign(replay, { game: game?.deals ? game : null, asked: { id: fields.game, run: fields.run } });
  const names = game?.labels ?? game?.players;
  const title = game ? [nameNode(names[0]), " against ", nameNode(names[1])] : [`Game ${fields.game}`];
  byId("replay-title").replaceChildren(...title);
  byId("replay-facts").replaceChildren(...(game
    ? [`Game ${game.id}${game.run ? ` of ${game.runName}` : ""} · ${game.rules} · `, ...resultNodes(game), " · ", ...scoreNodes(game)] : []));
  document.title = `${byId("replay-title").textContent} · Padan Arena`;
  byId("leave").href = hrefOf({ ...address, ...POSITION_FIELDS });
  byId("lacking").replaceChildren(...(game ? ["This game was played, but the page does not hold its replay. ", commandFor(game), " shows it."] : [problem]));
  byId("replay").hidden = false;
  byId("lacking").hidden = Boolean(replay.game);
  byId("player").hidden = byId("keys").hidden = !replay.game;
  if (replay.game) openReplay(fields);
  else drawFault(game);
  return byId("replay-title");
}

// Closes the replay, and returns the `id` and `run` of the game that was open, if any.
function hideGame() {
  const left = replay.asked;
  replay.game = replay.asked = null;
  byId("replay").hidden = true;
  return left;
}

function openReplay(fields) {
  const { deals, players } = replay.game;
  replay.seat = replay.game.you ?? clamp(numberOf(fields.seat, ALL_OPEN), ALL_OPEN);
  replay.near = replay.seat === ALL_OPEN ? clamp(numberOf(fields.near, 0), 1) : replay.seat;
  replay.firstSeat = replay.near;
  byId("deal").replaceChildren(...deals.map((_, at) => new Option(`${at + 1} of ${deals.length}`, at)));
  byId("seen-by").replaceChildren(...players.map((name, seat) => new Option(`${name}'s`, seat)), new Option("all", ALL_OPEN));
  go(numberOf(fields.deal, 1) - 1, numberOf(fields.step, 0));
}

function positionFields({ game, deal, step, seat, near }) {
  const side = seat === ALL_OPEN ? { near: near || null } : { seat };
  return { ...POSITION_FIELDS, game: game.id, run: game.run, deal: deal + 1, step, ...side };
}

function go(deal, step) {
  replay.deal = clamp(deal, lastDeal());
  replay.step = clamp(step, lastStep(replay.deal));
  byId("said").replaceChildren();
  draw(tableAt(replay));
  setAddress({ ...address, ...positionFields(replay) });
}

// Draws a game's forfeit. Its message may name cards that are still hidden, so it waits for its own step.
function drawFault(game, isReached = true) {
  byId("forfeit").hidden = !game?.fault;
  if (!game?.fault) return;
  const [heading, message, note] = byId("forfeit").children;
  const { place, summary, hasMessage } = game.fault;
  const jump = element("button", {}, "Go to the fault");
  jump.onclick = actions.last;
  heading.replaceChildren(...resultNodes(game), isReached ? `, ${place}` : "");
  message.hidden = !isReached;
  message.textContent = isReached ? game.detail ?? summary : "";
  note.replaceChildren(...(!isReached ? [jump] : hasMessage && !game.detail ? [commandFor(game), " has the whole message."] : []));
}

// Shows the next decision as text, or the one at which a bot failed, if that seat's cards are open.
function drawPosition({ isOpen }, isAtFault) {
  const { game, deal, step } = replay;
  const position = positionAfter(game, game.deals[deal], step - isAtFault);
  const isShown = position && isOpen(position.seat);
  byId("line").value = isShown ? position.text : "";
  byId("line").placeholder = position ? "The bot that is to move has its cards hidden." : "No move is due.";
}

function draw(table) {
  const { game, deal, step, near } = replay;
  const atEnd = deal === lastDeal() && step === lastStep(deal);
  drawTable(table, near);
  byId("caption").replaceChildren(...captionOf(table), ...(atEnd && !game.fault ? [" ", ...resultNodes(game), "."] : []));
  drawFault(game, atEnd);
  drawPrints(game, deal, step, go);
  drawPosition(table, atEnd && Boolean(game.fault));
  Object.assign(byId("position"), { max: lastStep(deal), value: step });
  byId("deal").value = deal;
  byId("seen-by").value = replay.seat;
  for (const id of ["first", "back"]) setIdle(id, deal + step === 0);
  for (const id of ["forward", "last"]) setIdle(id, atEnd);
  setIdle("mirror", !game.mirror?.hasReplay);
}

function seeAs(seat) {
  if (replay.game.you !== undefined) return; // the other side's cards are not known
  Object.assign(replay, { seat, near: seat === ALL_OPEN ? replay.firstSeat : seat });
  go(replay.deal, replay.step);
}

// Opens the mirrored game, and follows the same bot into its other seat.
async function openMirror() {
  const { game: { mirror }, deal, seat, near } = replay;
  if (!mirror?.hasReplay) {
    byId("said").replaceChildren("This page does not hold the mirrored game. ", ...(mirror ? [commandFor(mirror), " shows it."] : []));
    return;
  }
  const there = { ...replay, game: mirror, step: 0, seat: seat === ALL_OPEN ? seat : 1 - seat, near: 1 - near };
  await goTo({ ...address, ...positionFields(there) });
  if (replay.game?.id === mirror.id && replay.deal !== deal) {
    byId("said").replaceChildren(`The mirrored game ended before deal ${deal + 1}. This is deal ${replay.deal + 1}, its last, which has other cards.`);
  }
}

async function copyLink() {
  const link = new URL(hrefOf(positionFields(replay)), location.href).href;
  const field = element("input", { value: link, readonly: "", "aria-label": "The link" });
  byId("said").replaceChildren(field);
  field.select();
  // Only a secure page has `navigator.clipboard`, and a reader may have refused it.
  const copied = await navigator.clipboard?.writeText(link).then(() => true, () => false) || document.execCommand("copy");
  if (!copied) return byId("said").prepend("Copy this link: ");
  byId("said").replaceChildren("The link is copied.");
  return byId("link").focus();
}

const actions = {
  first: () => go(0, 0),
  last: () => go(Infinity, Infinity),
  back: () => (replay.step === 0 && replay.deal > 0
    ? go(replay.deal - 1, Infinity) : go(replay.deal, replay.step - 1)),
  forward: () => (replay.step === lastStep(replay.deal) && replay.deal < lastDeal()
    ? go(replay.deal + 1, 0) : go(replay.deal, replay.step + 1)),
  mirror: openMirror,
  link: copyLink,
};
const keys = {
  Home: actions.first, End: actions.last, ArrowLeft: actions.back, ArrowRight: actions.forward,
  "[": () => go(replay.deal - 1, 0),
  "]": () => go(replay.deal + 1, 0),
  m: actions.mirror,
  v: () => seeAs(replay.seat === ALL_OPEN ? replay.firstSeat : replay.seat === replay.firstSeat ? 1 - replay.seat : ALL_OPEN),
};

for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
byId("line").onfocus = (event) => event.target.select();
byId("deal").onchange = (event) => go(+event.target.value, 0);
byId("seen-by").onchange = (event) => seeAs(+event.target.value);
byId("position").oninput = (event) => go(replay.deal, +event.target.value);
addEventListener("keydown", (event) => {
  const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  const shortcut = event.metaKey || (event.key.length > 1 ? event.altKey : event.ctrlKey && !event.altKey);
  if (event.target.closest?.("[data-own-keys]")) return;
  if (event.key === "Escape" && !byId("leave").closest("[hidden]")) byId("leave").click();
  if (replay.game && action && !shortcut) {
    event.preventDefault();
    action();
  }
});
