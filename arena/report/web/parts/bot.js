// One bot's own page: its standing, its faults and its record against each opponent.
const FAULTS_SHOWN = 12;
const RANK_MARKS = { "≈": "The games do not yet separate it from the next bot.", "?": "Provisional: it has few games so far." };

function figureNode(title, text) {
  const [value, ...interval] = String(text).split(" ");
  return element("div", { class: "panel" }, element("dt", {}, title),
    element("dd", {}, element("b", {}, value), " ", element("small", {}, interval.join(" "))));
}

const tableNode = (id, headings, rows) => element("div", { class: "panel scroll" }, element("table", { id },
  element("thead", {}, element("tr", {}, ...headings.map(([text, kind]) => element("th", { class: kind ?? "" }, text)))),
  element("tbody", {}, ...rows)));

function faultNodes(groups, summary, entrant, here) {
  const rows = groups.slice(0, FAULTS_SHOWN).map(({ count, game }) => element("tr", {},
    element("td", {}, thousands(count)),
    element("td", { class: "text words" }, element("b", { class: "alarm" }, game.fault.kind), " ", game.fault.summary),
    element("td", { class: "text" }, element("a", { href: gameHref(game, entrant) }, `▸\u00a0${game.id}`))));
  return [
    element("h2", {}, "Faults"),
    element("p", {}, `${summary}. `, groups.note ?? "", element("a", { href: hrefOf({ ...here, outcome: "fault" }) }, "List them all")),
    tableNode("faults", [["Games"], ["Cause", "text"], ["Example", "text"]], rows),
  ];
}

function opponentRow(table, opponent, record, here) {
  const games = (outcome, count) => (count
    ? element("a", { href: hrefOf({ ...here, opponent, outcome }), "aria-label": `${count} ${outcome} against ${opponent}` }, thousands(count))
    : "0");
  const name = table.standings.has(opponent)
    ? element("a", { href: hrefOf({ ...here, entrant: opponent }) }, nameNode(opponent)) : nameNode(opponent);
  return element("tr", {},
    element("th", { class: "text", scope: "row" }, name),
    ...[["won", record.wins], ["lost", record.losses], ["drawn", record.draws]].map((one) => element("td", {}, games(...one))),
    element("td", {}, element("span", { class: "share", style: shareColour(record) }, percentOf(record))),
    element("td", {}, marginText(record)));
}

// Draws a bot's page. `back` is the address of the leaderboard, if the page has one.
async function drawBot(source, { entrant, variant }, isStale, back) {
  const table = source.table(variant);
  const [standing, records] = [table.standings.get(entrant), table.records.get(entrant)];
  const heading = element("div", { class: "bar heading" },
    element("h2", { id: "bot-name" }, nameNode(source.labelOf?.(entrant) ?? standing?.label ?? entrant)),
    back ? element("a", { class: "button", href: back }, "← Leaderboard") : "");
  const faults = standing?.faults ? await source.faults(entrant, variant).catch(() => []) : [];
  const more = await source.moreOf?.(entrant, variant).catch(() => []) ?? [];
  if (isStale()) return;
  if (!standing) {
    const text = source.hasUncounted ? "It has no game that counts yet." : "It has played no game under this variant.";
    byId("bot-page").replaceChildren(heading, element("p", { class: "notice" }, text), ...more);
    return;
  }
  const marks = Object.entries(RANK_MARKS).filter(([mark]) => `${standing.rank}`.includes(mark)).map((one) => one.join(" "));
  const total = (field) => thousands([...records.values()].reduce((sum, record) => sum + record[field], 0));
  const here = { variant, entrant: back ? entrant : null };
  byId("bot-page").replaceChildren(
    heading,
    ...table.cautions.map((text) => element("p", { class: "notice refusal" }, text)),
    element("dl", { class: "figures" },
      standing.place ? figureNode("Final placing", standing.place) : "",
      figureNode(standing.place ? "Rank by strength" : "Rank", `${standing.rank} of ${table.order.length}`),
      figureNode(table.even ? "Rating" : "Mu", standing.rating),
      figureNode(table.againstField ? "Vs field %" : "Won %", standing.share),
      figureNode("Margin", standing.margin),
      figureNode("Won–lost–drawn", ["wins", "losses", "draws"].map(total).join("–")),
      figureNode("CPU ms a move", standing.time)),
    marks.length ? element("p", { id: "marks", class: "quiet note" }, marks.join(" ")) : "",
    table.orderNote ? element("p", { class: "quiet note" }, table.orderNote) : "",
    ...more,
    ...(standing.faults ? faultNodes(faults, standing.faults, entrant, here) : [element("p", { class: "quiet note" }, "It has forfeited none of the games in these figures.")]),
    element("h2", {}, "Against each opponent"),
    tableNode("opponents", [["Opponent", "text"], ["Won"], ["Lost"], ["Drawn"], ["Won %"], ["Margin"]],
      table.order.filter((name) => records.has(name)).map((name) => opponentRow(table, name, records.get(name), here))),
    element("p", { class: "quiet note" }, "Won % counts each draw as half a win. Choose a number to list those games."));
}
