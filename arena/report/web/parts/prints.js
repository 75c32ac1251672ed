// Lists what the bots printed in a deal, each print under the move that made it.
// A print's place is "start", "end", "" if it is not known, or the DEAL:STEP at which its move was due.
function printRows(game) {
  const [lastDeal, lastStep] = [game.deals.length - 1, game.deals.at(-1).steps.length - 1];
  const fixed = {
    "": { deal: 0, step: 0, words: "printed, in no known move" },
    start: { deal: 0, step: 0, words: "starts" },
    end: { deal: lastDeal, step: lastStep, words: "sees that the game is over" },
  };
  const atMove = (place) => {
    const [number, due] = place.split(":").map(Number);
    const deal = clamp(number - 1, lastDeal);
    const step = clamp(due + 1, game.deals[deal].steps.length - 1);
    const { card, pile } = game.deals[deal].steps[step];
    return { deal, step, words: card ? `plays ${cardText(card)}` : pile === undefined ? "makes no move" : `takes pile ${pile}` };
  };
  return (game.prints ?? [])
    .flatMap((own, seat) => Object.entries(own).map(([place, text]) => ({ seat, text, ...fixed[place] ?? atMove(place) })))
    .sort((a, b) => a.deal - b.deal || a.step - b.step);
}

function drawPrints(game, deal, step, goToMove) {
  const rows = game.printRows ??= printRows(game);
  const [panel, list] = [byId("printed"), byId("prints")];
  panel.hidden = !rows.length && !game.printsAreCut;
  if (panel.hidden) return;
  const link = (row, ...words) => Object.assign(element("button", {}, ...words), { onclick: () => goToMove(row.deal, row.step) });
  if (list.game !== game || list.deal !== deal) {
    const next = rows.find((row) => row.deal > deal);
    const items = rows.filter((row) => row.deal === deal).map((row) => Object.assign(
      element("li", {}, link(row, nameNode(game.players[row.seat]), ` ${row.words}`), element("pre", {}, row.text)), { step: row.step }));
    const note = rows.length ? ["Nothing was printed in this deal."]
      : ["Only a bot's first megabyte of prints is kept, and earlier games used that up. ", game.morePrints ?? ""];
    list.replaceChildren(...(items.length ? items : [element("li", { class: "quiet" }, ...note)]),
      next ? element("li", {}, link(next, `Go to the next print, in deal ${next.deal + 1}`)) : "");
    Object.assign(list, { game, deal });
  }
  for (const item of list.children) item.ariaCurrent = item.step === step ? "step" : null;
  list.scrollTop = [...list.children].findLast((item) => item.step <= step)?.offsetTop ?? 0;
}
