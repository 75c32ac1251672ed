// A person's game against a bot. The server says what may be seen and played; this shows it step by step.
const { opponent, token, table: tableId } = byId("own-game").dataset;
const [YOU, BOT] = [0, 1];
const PAUSE_MS = { botsMove: 450, afterTrick: 1000, afterDeal: 1800, poll: 250, retry: 2000 };
const play = { shown: null, number: 0, step: 0, isAsking: false };

const gameShown = () => ({ players: ["You", opponent], you: YOU, ...play.shown });
const dealAt = () => play.shown.deals.findIndex((deal) => deal.number === play.number);
const tableShown = () => tableAt({ game: gameShown(), deal: dealAt(), step: play.step, seat: YOU });
const choices = () => [...byId("near").querySelectorAll("button")];
const allowedChoices = () => choices().filter((button) => button.ariaDisabled !== "true");

// Says why the trick on the table went to its taker.
function whyNodes({ game, trick, step: { seat, taker, trump } }) {
  const [winning, losing] = [trick[taker], trick[1 - taker]];
  const [won, lost] = [cardText(winning), cardText(losing)];
  const reason = winning[1] === losing[1] ? `${won} was ${winning[1] === trump ? "a higher trump" : "higher"} than ${lost}`
    : taker === seat ? `${won} was a trump, and ${lost} was not` : `${lost} was ${winning[1] === trump ? "no trump" : "neither a trump nor of the suit led"}, so ${won} won`;
  return [nameNode(game.players[taker]), ` took the last trick: ${reason}.`];
}

function drawStep() {
  const table = tableShown();
  byId("own-game").classList.remove("looking");
  drawTable(table, YOU);
  byId("prompt").replaceChildren(...(table.step.trump ? captionOf(table) : ["The cards are being dealt."]));
  if (table.step.taker >= 0) byId("why").replaceChildren(...whyNodes(table));
  return table;
}

const offers = {
  look({ deal }) {
    byId("own-game").classList.add("looking");
    byId("near").querySelector(".hand").append(choiceButton("done", { id: "put-back" }, "Put them back"));
    byId("near").querySelectorAll(".pile").forEach((pile, at) => { pile.ariaLabel = `Pile ${at + 1}`; });
    byId("near").scrollIntoView({ block: "nearest" });
    return `Deal ${deal.number}. This is your one look at your piles. The trump is turned next.`;
  },

  pile({ step, deal, taken }) {
    byId("near").querySelectorAll(".pile").forEach((pile, at) => {
      if (!taken[YOU].includes(at)) pile.replaceWith(choiceButton(`${at}`, { class: "pile", "aria-label": `Take pile ${at + 1}`, "data-key": at + 1 }, ...pile.children));
    });
    const leads = deal.steps.find((one) => one.round === step.round).seat === YOU ? "you lead" : `${opponent} leads`;
    const isNew = step.round > 1 && deal.steps.findLast((one) => one.round < step.round).trump !== step.trump;
    return `Take a pile. Trump is ${isNew ? "now " : ""}${SUITS[step.trump][1]}, and ${leads}.`;
  },

  card({ step, deal, inHand, played }) {
    const hand = deal.piles[YOU][inHand[YOU]].filter((card) => !played.has(card));
    byId("near").querySelector(".hand").replaceChildren(...hand.map((card, at) => (
      choiceButton(card, { "aria-disabled": !play.shown.moves.includes(card), "data-key": at + 1 }, cardNode(card)))));
    if (step.taker !== -1) return "Your lead: play any card.";
    const [suit, canFollow] = [SUITS[step.card[1]][1], hand.some((card) => card[1] === step.card[1])];
    return `${opponent} leads ${cardText(step.card)}. ${canFollow ? `You must play ${suit}.` : `You have no ${suit}, so play any card.`}`;
  },

  wait: () => (play.shown.turn > 1 ? `${opponent} is thinking.` : "The cards are being dealt."),

  over({ step: { score } }) {
    const { ending, fault } = play.shown;
    byId("afterwards").hidden = false;
    byId("meanwhile").hidden = true;
    byId("watch").hidden = Boolean(ending);
    byId("afterwards").querySelector("a:not([hidden])").focus();
    if (ending) return `The game has ended. ${ending}`;
    const result = element("span", {}, ...resultNodes(gameShown())).textContent;
    return fault ? `${result}. ${fault.summary} You win.` : `${result}, ${Math.max(...score)}–${Math.min(...score)}.`;
  },
};

function choiceButton(move, attributes, ...children) {
  const button = element("button", attributes, ...children);
  button.onclick = () => play.shown.moves.includes(move) && follow({ move, turn: `${tableId}-${play.shown.turn}`, csrfmiddlewaretoken: token });
  return button;
}

// Shows each step that is new, at a pace that a person can follow. A page that has just come shows the last.
async function catchUp() {
  const { deals } = play.shown;
  if (dealAt() < 0) {
    Object.assign(play, { number: deals.at(-1).number, step: deals.at(-1).steps.length - 1 });
    const lastTrick = deals.at(-1).steps.findLastIndex((step) => step.taker >= 0);
    if (lastTrick > 0) byId("why").replaceChildren(...whyNodes(tableAt({ game: gameShown(), deal: dealAt(), step: lastTrick })));
  }
  for (;;) {
    const { steps } = deals[dealAt()];
    const [last, next] = steps.slice(play.step);
    if (next) {
      const isOwn = next.seat === YOU && (next.card || next.pile !== undefined);
      if (!isOwn) await pause(last.taker >= 0 ? PAUSE_MS.afterTrick : next.card ? PAUSE_MS.botsMove : 0);
      play.step++;
    } else if (dealAt() < deals.length - 1) {
      await pause(PAUSE_MS.afterDeal);
      Object.assign(play, { number: play.number + 1, step: 0 });
      byId("why").replaceChildren();
    } else {
      return;
    }
    drawStep();
  }
}

// Sends a move, if one is given, and follows the game until it is the person's turn again.
async function follow(move) {
  if (play.isAsking) return;
  play.isAsking = true;
  for (let isDue = false; !isDue;) {
    try {
      play.shown = await askServer("/data/play", move);
    } catch (error) {
      // A move may be sent again, since it names its turn. A new page mends a stale token.
      if (error.status < 500) return location.reload();
      Object.assign(byId("trouble"), { hidden: false, textContent: `${error.message} The page keeps trying.` });
      await pause(PAUSE_MS.retry);
      continue;
    }
    if (play.shown.id !== tableId) return location.reload();
    [move, byId("trouble").hidden, isDue] = [undefined, true, play.shown.due !== "wait"];
    await catchUp();
    const prompt = offers[play.shown.due](drawStep());
    byId("prompt").textContent = prompt;
    if (!isDue) await pause(PAUSE_MS.poll);
  }
  play.isAsking = false;
  allowedChoices()[0]?.focus({ preventScroll: true });
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // A key that is held down must not end the look, or play a card that has just come.
  if (event.repeat && ["Enter", " "].includes(event.key)) return event.preventDefault();
  const [allowed, way] = [allowedChoices(), { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
  if (way) allowed.at((allowed.indexOf(document.activeElement) + way) % allowed.length)?.focus();
  else if (!event.repeat) choices().find((button) => button.dataset.key === event.key)?.click();
});
// Nor must the second half of a double click.
byId("near").addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
follow();
