"""How many games does the true order of a class take, and do its intervals keep their word?"""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from benchmarks.classes import NAMES, Class, play_deals, table_of
from benchmarks.measuring import show

CLASSES = (3, 4, 5, 6)
"""The method was tuned on the classes before these."""
TRIALS = 60
BUDGETS = (380, 1900, 3800, 7600, 19_000, 76_000)
EARLIER_BUDGETS = (*BUDGETS[:-1], 38_000, 76_000, 190_000, 570_000)


def covered(one, table):
    """Yield each kind of interval, with whether it holds the truth."""
    for row in table.standings:
        bot = NAMES.index(row.name)
        share = row.field_score or row.win_rate
        for kind, figure, truth in (
            ("share", share, one.shares),
            ("margin", row.margin, one.margins),
        ):
            if figure.low is not None:
                yield kind, figure.low <= truth[bot] <= figure.high
    figures = table.figures
    scores = [score.value for score in figures.field_scores()]
    for a, b in pairwise(np.argsort(one.shares)):
        error = scores[a] - scores[b] - (one.shares[a] - one.shares[b])
        if (doubt := figures.doubt(a, b)) < np.inf:
            yield "≈", abs(error) <= doubt


def measure(classes, play, evidence, trials):
    """Return the mean of the misordered pairs, and each kind of interval's coverage."""
    wrong, hits = [], defaultdict(list)
    for number, one in enumerate(classes):
        for trial in range(trials):
            table = table_of(play(one, np.random.default_rng([number, trial])), evidence)
            wrong.append(one.misordered(table))
            for kind, hit in covered(one, table):
                hits[kind].append(hit)
    return np.mean(wrong), ", ".join(f"{kind} {np.mean(hit):.1%}" for kind, hit in hits.items())


def round_robin(games, cards):
    return lambda one, rng: one.round_robin(rng, games, cards)


def adaptive(budget):
    return lambda one, rng: one.adaptive(rng, budget)


def compare(classes, trials=TRIALS):
    earlier = []
    for games in EARLIER_BUDGETS:
        wrong, cover = measure(classes, round_robin(games, "shared"), "wins", trials)
        show(f"shared cards, by wins, {games:,} games", f"{wrong:.2f} misordered; {cover}")
        earlier.append(wrong)
    for title, format, target in (
        ("shared cards, by tricks", lambda games: round_robin(games, "shared"), ""),
        ("round-robin", lambda games: round_robin(games, "fresh"), "4 times; 93 to 97%"),
        ("adaptive", adaptive, "6 times, aim 10; 93 to 97%"),
    ):
        for games in BUDGETS:
            wrong, cover = measure(classes, format(games), "tricks", trials)
            needed = np.interp(-np.log(wrong), -np.log(earlier), np.log(EARLIER_BUDGETS))
            saving = (
                f"{'over ' * bool(wrong < earlier[-1])}{np.exp(needed) / games:.1f} times fewer"
            )
            show(f"{title}, {games:,} games", f"{wrong:.2f} misordered, {saving}; {cover}", target)


def main(arena):
    compare([Class(play_deals(arena, number)) for number in CLASSES])
