"""The ladder of reference bots, on a seed that none was tuned on."""

import arena as api
from arena.report.tables import format_leaderboard, margin_text, percent
from benchmarks.measuring import show
from tests.support.docs import example

SEED = 2**80 + 20261225
OPTIONS = [
    {"trump_change": True},
    {"pile_lead": "non_dealer"},
    {"pile_lead": "alternate"},
    {"finish": "trick"},
    {"tie": "draw"},
    {"target": 10},
    *({"tricks_per_pile": tricks} for tricks in (1, 2, 4, 5, 6)),
]


def play(arena, out, bots, games, **settings):
    config = {"bots": bots, "games": games, "seed": SEED, **settings}
    return api.run(config, out=arena.folder / out)


def champions_match(table):
    """Its win rate and margin, and the CPU time a move of each side."""
    own, other = sorted(table.standings, key=lambda row: row.name != "champion")
    assert own.faults == other.faults == 0
    return (
        f"{percent(own.win_rate)}%, {margin_text(own.margin)}; "
        f"{own.cpu_ms_per_move:.2f} and {other.cpu_ms_per_move:.2f} ms a move"
    )


def main(arena):
    ladder = play(arena, "ladder", ["random", "greedy", "counter", "champion"], 400)
    print(format_leaderboard(ladder, "table"), end="\n\n")

    duel = play(arena, "duel", ["champion", "counter"], 2000)
    show("champion against counter, 2,000 games", champions_match(duel.overall), "+1.0 at 3 ms")

    variants = play(arena, "variants", ["champion", "counter"], 200, variants=OPTIONS)
    for name, table in variants.variants.items():
        show(f"champion against counter, {name}", champions_match(table), "ahead")

    for page, file, target in (
        ("bots.md", "monte_carlo.py", ""),
        ("research.md", "ismcts.py", "65%"),
    ):
        path = arena.write(file, example(page, file))
        board = play(arena, path.stem, ["champion", path], 200, limits={"move_ms": 10_000})
        show(f"champion against {path.stem}", champions_match(board.overall), target)
