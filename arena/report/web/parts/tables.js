// Unpacks tables and groups forfeits, for every kind of source.

// Returns a table's bots in `order`, their `standings` as text, and their `records` against each other.
function unpackTable(table, bots) {
  const order = table.order.map((bot) => bots[bot]);
  table.unpacked ??= {
    order, even: table.even, againstField: table.against_field, orderNote: table.order_note,
    cautions: table.cautions ?? [], records: unpackRecords(table.matches, order),
    standings: new Map(Object.entries(table.rows).map(([bot, [label, rank, rating, share, margin, time, faults, place]]) =>
      [bots[bot], { label, rank, rating, share, margin, time, faults, place }])),
  };
  return table.unpacked;
}

const sortedNames = (names) => [...names].sort((one, other) => one.localeCompare(other, "en", { numeric: true }));

// Returns the variant of each table, with null for the one over all variants.
const tableVariantsOf = ({ tables = [], variants }) => tables.map((table) => variants[table.variant]?.[0] ?? null);

// Groups forfeits by what they say, cards and numbers aside. Each group has its `count` and one `game`.
function groupFaults(games) {
  const groups = new Map();
  for (const game of games) {
    const { kind, summary } = game.fault;
    const key = kind + summary.replace(/\b[3-9TJQKA][CDHS]\b|\d[\d,.]*/g, "").replace(/ +/g, "");
    const group = groups.get(key) ?? groups.set(key, { count: 0, game }).get(key);
    group.count++;
    if (game.hasReplay > group.game.hasReplay) group.game = game;
  }
  return [...groups.values()].sort((one, other) => other.count - one.count);
}
