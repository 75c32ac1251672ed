// Where a static page gets its tables and games: from itself, or from the files beside it. The
// parts ask only `source`, and name bots and variants by their names.
const data = JSON.parse(byId("data").textContent);
const [NO_WINNER, FIRST_FAULT] = [2, 3];
const loading = new Map();
const loaded = new Map();
const partLoaded = (name, part) => loaded.set(name, part);

function once(key, make) {
  if (!loading.has(key)) loading.set(key, make().catch((error) => { loading.delete(key); throw error; }));
  return loading.get(key);
}

const partOf = (name) => new Promise((resolve, reject) => {
  if (!data.folder) return resolve(JSON.parse(byId(`part-${name}`).textContent));
  const script = element("script", { src: `${data.folder}/${name}.js` });
  script.onload = script.onerror = () => (loaded.has(name) ? resolve(loaded.get(name)) : reject(new Error(
    `${data.folder}/${name}.js could not be loaded. Reload the page, and see that its whole folder was copied.`)));
  document.head.append(script);
});

// Loads the list of games. It is kept in columns, since there may be millions.
const listedGames = () => once("list", async () => {
  const { perRun, rows, causes, places, gists } = await partOf("list");
  const size = perRun.reduce((sum, count) => sum + count, 0);
  const list = { size, id: new Float64Array(size), ending: new Uint8Array(size), hasReplay: new Uint8Array(size), faults: new Map() };
  for (const column of ["run", "variant", "bot0", "bot1", "score0", "score1"]) list[column] = new Int32Array(size);
  const [numbers, causeNumbers] = [numbersIn(rows), numbersIn(causes)];
  let row = 0;
  perRun.forEach((count, run) => {
    for (let [end, id, variant, bot0, bot1] = [row + count, 0]; row < end; row++) {
      const head = numbers.next();
      if (head & 2) [id, bot0, bot1] = [id + 1, bot1, bot0];
      else [id, variant, bot0, bot1] = [id + numbers.next(), numbers.next(), numbers.next(), numbers.next()];
      list.run[row] = run + 1, list.id[row] = id, list.variant[row] = variant;
      list.bot0[row] = bot0, list.bot1[row] = bot1;
      list.score0[row] = numbers.next(), list.score1[row] = numbers.next();
      list.ending[row] = head >> 2, list.hasReplay[row] = head & 1;
      if (list.ending[row] >= FIRST_FAULT) {
        const [kind, meaning] = data.kinds[(list.ending[row] - FIRST_FAULT) >> 1];
        const [[place, onOwnTurn], gist] = [places[causeNumbers.next() - 1], gists[causeNumbers.next() - 1]];
        list.faults.set(row, { kind, place, onOwnTurn, summary: gist ?? meaning, hasMessage: Boolean(gist) });
      }
    }
  });
  return list;
});

function winnerAt(list, row) {
  const ending = list.ending[row];
  return ending === NO_WINNER ? null : ending < FIRST_FAULT ? ending : (ending - FIRST_FAULT) & 1;
}

function gameAt(list, row) {
  const [variant, rules, ruleWords] = data.variants[list.variant[row]];
  const run = data.runs.length > 1 ? list.run[row] : null;
  return {
    id: list.id[row], run, runName: data.runs[list.run[row] - 1], variant, rules, ruleWords,
    players: [data.bots[list.bot0[row]], data.bots[list.bot1[row]]],
    score: [list.score0[row], list.score1[row]], winner: winnerAt(list, row),
    fault: list.faults.get(row), hasReplay: Boolean(list.hasReplay[row]),
  };
}

const replaysAround = (row, name = `replays-${data.gamesAFile ? Math.floor(row / data.gamesAFile) : 0}`) =>
  once(name, async () => {
    const part = await partOf(name);
    return { ...part, byRow: new Map(part.games.map((text) => [numbersIn(text).next() - 1, text])) };
  });

function matchingRows(list, { variant, bot, opponent, outcome, replays }) {
  const [own, other] = [bot, opponent].map((name) => data.bots.indexOf(name));
  const wantedVariant = data.variants.findIndex(([name]) => name === variant);
  const seatOf = (row, number) => (list.bot0[row] === number ? 0 : list.bot1[row] === number ? 1 : -1);
  const hasLost = (row) => winnerAt(list, row) === 1 - seatOf(row, own);
  const hasOutcome = {
    won: (row) => winnerAt(list, row) === seatOf(row, own),
    lost: hasLost,
    drawn: (row) => list.ending[row] === NO_WINNER,
    forfeit: (row) => list.ending[row] >= FIRST_FAULT,
    fault: (row) => list.ending[row] >= FIRST_FAULT && hasLost(row),
  }[outcome] ?? (() => true);
  const rows = [];
  for (let row = 0; row < list.size; row++) {
    if ((own < 0 || seatOf(row, own) >= 0) && (other < 0 || seatOf(row, other) >= 0)
      && (wantedVariant < 0 || list.variant[row] === wantedVariant)
      && (!replays || list.hasReplay[row]) && hasOutcome(row)) rows.push(row);
  }
  return rows;
}

// Returns how many such games the tables count, or null for forfeits, which they do not count by match.
function playedCount({ variant, bot, opponent, outcome }) {
  if (outcome === "forfeit" || outcome === "fault") return null;
  const { records } = source.table(variant);
  const [first, second] = bot ? [bot, opponent] : [opponent];
  const sides = first ? [records.get(first) ?? new Map()] : [...records.values()];
  const field = { won: "wins", lost: "losses", drawn: "draws" }[outcome];
  const counts = sides.flatMap((side) => (second ? [side.get(second)] : [...side.values()]))
    .map((record) => (!record ? 0 : field ? record[field] : gamesOf(record)));
  return counts.reduce((sum, count) => sum + count, 0) / (first ? 1 : 2);
}

const source = {
  title: "This report",
  bots: sortedNames(data.bots),
  tableVariants: tableVariantsOf(data),
  counts: { total: data.total, listed: data.listed, replays: data.replays, hidden: data.hidden },

  printsOf: ({ id }) => data.prints?.[id],

  table(variant) {
    return unpackTable(data.tables[Math.max(0, this.tableVariants.indexOf(variant))], data.bots);
  },

  // Returns one page of the games that match, how many are `listed`, and how many were `played`.
  async games(filter, page, size) {
    const list = await listedGames();
    const rows = matchingRows(list, filter);
    const start = clamp(page, Math.ceil(rows.length / size) - 1) * size;
    const unfiltered = filter.replays ? matchingRows(list, { ...filter, replays: false }) : rows;
    const played = data.listed === data.total ? unfiltered.length : playedCount(filter);
    return { games: rows.slice(start, start + size).map((row) => gameAt(list, row)), start, listed: rows.length, played };
  },

  async faults(bot, variant) {
    const list = await listedGames();
    return groupFaults(matchingRows(list, { bot, variant, outcome: "fault" }).map((row) => gameAt(list, row)));
  },

  // Returns a game, or null if it is not listed. One with a replay has `deals`, `detail` and `mirror`.
  async game(id, run = 1) {
    const list = await listedGames();
    const row = list.id.findIndex((own, at) => own === id && list.run[at] === run);
    const game = row < 0 ? null : gameAt(list, row);
    if (!game?.hasReplay) return game;
    const { byRow, cards, details } = await replaysAround(row);
    const numbers = numbersIn(byRow.get(row));
    const [, mirror, ownCards, detail] = [numbers.next(), numbers.next(), numbers.next(), numbers.next()];
    return {
      ...game, detail: details[detail - 1], prints: this.printsOf(game), mirror: mirror ? gameAt(list, mirror - 1) : null,
      deals: unpackDeals(numbersIn(cards[ownCards]), numbers, game),
    };
  },
};
