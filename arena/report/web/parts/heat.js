// Every bot against every other. A large field is shown in blocks of places.
const CROWDED = 10;
const BLOCK = 50;
let heatDrawn = {};

function heatCell(bot, opponent, record, crowded) {
  const label = `${bot} against ${opponent}: won ${record.wins}, lost ${record.losses}, `
    + `drawn ${record.draws}, margin ${marginText(record)}`;
  const { variant, rows, columns } = address;
  const href = hrefOf({ variant, rows, columns, bot, opponent });
  return element("a", { href, title: label, "aria-label": label, tabindex: -1, style: shareColour(record) },
    percentOf(record), ...(crowded ? [] : ["%", element("small", {}, marginText(record))]));
}

function heatBlock(id, order) {
  const blocks = Math.ceil(order.length / BLOCK);
  const block = clamp(numberOf(address[id], 1) - 1, blocks - 1);
  byId(id).replaceChildren(...Array.from({ length: blocks }, (_, at) =>
    new Option(`places ${at * BLOCK + 1}–${Math.min(order.length, (at + 1) * BLOCK)}`, at + 1, false, at === block)));
  return order.slice(block * BLOCK, (block + 1) * BLOCK);
}

function drawHeatMap(table) {
  const { order, records } = table;
  const [rows, columns] = [heatBlock("rows", order), heatBlock("columns", order)];
  const key = JSON.stringify([address.variant, rows[0], columns[0]]);
  if (heatDrawn.table === table && heatDrawn.key === key) return;
  heatDrawn = { table, key };
  const longest = Math.max(0, ...columns.map((name) => [...name].length));
  const crowded = order.length > CROWDED;
  const heading = (entrant, scope) => element("th", { scope },
    element("a", { href: hrefOf({ variant: address.variant, entrant }), tabindex: -1 }, nameNode(entrant)));
  const cell = (bot, opponent, record = records.get(bot).get(opponent)) =>
    element("td", {}, record ? heatCell(bot, opponent, record, crowded) : "");
  byId("heat-blocks").hidden = order.length <= BLOCK;
  byId("heat").style.setProperty("--bots", columns.length);
  byId("heat").style.setProperty("--longest", longest);
  byId("heat").classList.toggle("crowded", crowded);
  byId("heat").replaceChildren(
    element("thead", {}, element("tr", {}, element("td"), ...columns.map((bot) => heading(bot, "col")))),
    element("tbody", {}, ...rows.map((bot) =>
      element("tr", {}, heading(bot, "row"), ...columns.map((opponent) => cell(bot, opponent))))));
  byId("heat").querySelector("td a")?.setAttribute("tabindex", 0);
}

// The map is one stop for the Tab key; the arrow keys move inside it, and stay clear of the names.
byId("heat").onkeydown = (event) => {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  let cell = event.target.closest("td");
  if (!step || !cell || event.altKey) return;
  event.preventDefault();
  do {
    cell = byId("heat").rows[cell.parentElement.rowIndex + step[0]]?.cells[cell.cellIndex + step[1]];
  } while (cell && !cell.matches("td:has(a)"));
  const corner = byId("heat").rows[0].cells[0];
  byId("heat-frame").style.scrollPadding = `${corner.offsetHeight}px 0 0 ${corner.offsetWidth}px`;
  cell?.firstChild.focus({ preventScroll: true });
  cell?.scrollIntoView({ block: "nearest", inline: "nearest" });
};

for (const id of ["rows", "columns"]) byId(id).onchange = (event) => goTo({ ...address, [id]: event.target.value });
