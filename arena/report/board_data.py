"""A leaderboard as the data from which a page draws its heat map and each bot's own page."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from arena.game.position_text import rule_words
from arena.ranking.results import FAULT_KINDS, NOBODY, Results
from arena.ranking.standings import Leaderboard, Table
from arena.report import tables
from arena.report.faults import MEANINGS
from arena.report.packing import pack_numbers
from arena.report.terminal import variant_text
from arena.text import printable

FaultCounts = dict[tuple[Table, str], str]
"""Texts such as "3 timeout, 1 crash", by table and bot."""


def names_data(results: Results) -> dict[str, Any]:
    """Return the bots, variants and kinds of fault that the numbers in a page's data stand for."""
    variants = zip(results.variants, results.rules, strict=True)
    return {
        "bots": list(map(printable, results.names)),
        "variants": [
            [printable(name), variant_text(name, rules), rule_words(rules)]
            for name, rules in variants
        ],
        "kinds": [[kind, MEANINGS[kind]] for kind in FAULT_KINDS],
    }


def tables_data(
    board: Leaderboard, faults: FaultCounts, only: str | None = None
) -> list[dict[str, Any]]:
    """Return the data of each table. With `only`, it has just that bot's row and matches."""
    assert board.results
    numbers = {name: at for at, name in enumerate(board.results.names)}
    places = {one.name: one.place for one in board.placings}
    cautions = list(map(printable, tables.comparability_notes(board)))
    return [
        {
            "variant": _variant_of(table, board),
            "even": table.even,
            "against_field": table.is_against_field,
            "cautions": cautions,
            "order_note": tables.order_note(board, table),
            "order": [numbers[row.name] for row in table.standings],
            "rows": {
                numbers[row.name]: [
                    printable(tables.name_text(row)),
                    *(tables.rank_text(row), tables.rating_text(row, table)),
                    *tables.share_texts(row),
                    *(tables.milliseconds(row.cpu_ms_per_move), faults.get((table, row.name), "")),
                    places.get(row.name, 0),
                ]
                for row in table.standings
                if only in (None, row.name)
            },
            "matches": pack_numbers(_match_numbers(table, only)),
        }
        for _, table in board.tables
    ]


def fault_counts(board: Leaderboard) -> FaultCounts:
    assert board.results
    results = board.results
    forfeits = results.games[results.games["fault"] != NOBODY]
    kinds: defaultdict[tuple[Table, str], Counter[str]] = defaultdict(Counter)
    for variant, *bots, seat, kind in forfeits[
        ["variant", "bot0", "bot1", "fault", "kind"]
    ].tolist():
        for table in {board.overall, board.variants[results.variants[variant]]}:
            kinds[table, results.names[bots[seat]]][FAULT_KINDS[kind]] += 1
    return {
        key: ", ".join(f"{number:,} {kind}" for kind, number in counts.most_common())
        for key, counts in kinds.items()
    }


def _variant_of(table: Table, board: Leaderboard) -> int:
    assert board.results
    names = (name for name, own in board.variants.items() if own is table)
    return next(map(board.results.variants.index, names), NOBODY)


def _match_numbers(table: Table, only: str | None) -> Iterator[int]:
    """Yield each match's step through the table's cells, its wins, losses, draws and margin.

    The margin is in hundredths, doubled, and then made odd if it is negative.
    """
    places = {row.name: at for at, row in enumerate(table.standings)}
    last = 0
    for match in table.matches:
        if only in (None, match.bot, match.opponent):
            cell = places[match.bot] * len(places) + places[match.opponent]
            yield from (cell - last, match.wins, match.losses, match.draws)
            margin = round(100 * round(match.margin.value, 2)) if match.margin else None
            yield 0 if margin is None else 2 + 2 * abs(margin) + (margin < 0)
            last = cell
