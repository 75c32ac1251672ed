"""Do the intervals and verdicts keep their promises? Shown on real games, drawn again and again."""

import itertools
import math
import random
import statistics
from collections import Counter, defaultdict

import numpy as np
from msgspec.structs import replace

from arena.log.reading import GameLog
from arena.ranking.comparison import Judge, Question, outcome_of
from arena.ranking.results import Collector
from arena.ranking.standings import Table
from arena.ranking.systems import elo
from tests.benchmarks.measuring import show

POOL_GAMES = 40_000
TRIALS = 2000
ERROR_RATE = 0.05
CLOSE = """
from padan_bots.counter import Counter
from padan_bots.greedy import Greedy

class Forgetful(Counter):
    def lead(self, view):
        return Greedy.lead(self, view) if self.rng.random() < 0.15 else super().lead(view)
"""
FAST = {"sandbox": "none", "workers": 2, "seed": 20261225}


def pairs_of(arena, out, bots, games):
    """By pair, the games of all matches on those cards."""
    arena("run", arena.config(bots, games=games, **FAST), "--out", out)
    pairs = defaultdict(list)
    for game in GameLog(arena.folder / out):
        pairs[game.pair].append(replace(game, deals=game.deals[:1]))
    return list(pairs.values())


def coverage(pairs):
    """The pool of games stands for the truth, and each trial draws a small tournament from it."""
    collector = Collector()
    collector.add(itertools.chain(*pairs), {})
    results, rng = collector.results(), np.random.default_rng(0)
    rows = results.games.reshape(len(pairs), -1)

    def estimates(games):
        table = Table(results.names, games.ravel(), elo)
        found = {}
        for row in table.standings:
            found["win rate", row.name], found["margin", row.name] = row.win_rate, row.margin
        for match in table.matches:
            names = match.bot, match.opponent
            found["match score", *names], found["match margin", *names] = match.score, match.margin
        return found

    truth = estimates(rows)
    for size in (20, 100, 500):
        hits = defaultdict(list)
        for _ in range(TRIALS):
            drawn = rows[rng.integers(len(rows), size=size)]
            drawn["cluster"] = np.arange(size)[:, None]
            for key, estimate in estimates(drawn).items():
                if key in truth:
                    true = truth[key].value
                else:  # the same match from the other side
                    flipped = truth[key[0], key[2], key[1]].value
                    true = 1 - flipped if key[0] == "match score" else -flipped
                hits[key[0]].append(estimate.low <= true <= estimate.high)
        shares = ", ".join(f"{kind} {statistics.mean(hit):.1%}" for kind, hit in hits.items())
        show(f"95% intervals cover, {2 * size} games a match", shares, "93 to 97%")


def trials(question, draw, count=TRIALS):
    verdicts, games = Counter(), 0
    for _ in range(count):
        judge = Judge(question)
        while not judge.verdict:
            judge.weigh(*draw())
            games += 2
        verdicts[judge.verdict] += 1
    return {verdict: number / count for verdict, number in verdicts.items()}, games / count


def wald(outcomes, win_rate, rng):
    """The SPRT on wins of independent games, told the true rate, at compare's error rates."""
    alpha, beta = ERROR_RATE / 2, ERROR_RATE
    upper, lower = math.log((1 - beta) / alpha), math.log(beta / (1 - alpha))
    steps = {1.0: math.log(2 * win_rate), 0.0: math.log(2 - 2 * win_rate)}
    found = games = 0
    for _ in range(TRIALS):
        llr = 0
        while lower < llr < upper:
            llr += steps[rng.choice(outcomes).points]
            games += 1
        found += llr > 0
    return found / TRIALS, games / TRIALS


def main(arena):
    arena.write("forgetful.py", CLOSE)
    coverage(pairs_of(arena, "field", ["counter", "forgetful.py", "greedy"], POOL_GAMES // 4))

    rng = random.Random(0)
    close = pairs_of(arena, "close", ["counter", "forgetful.py"], POOL_GAMES)
    pairs = [[outcome_of(game, "counter") for game in pair] for pair in close]
    mirrored = [[outcome_of(game, "forgetful") for game in pair] for pair in close]
    outcomes = list(itertools.chain(*pairs))
    margin = statistics.fmean(outcome.margin for outcome in outcomes)
    win_rate = statistics.fmean(outcome.points for outcome in outcomes)
    show("two close bots", f"margin {margin:+.3f}, {win_rate:.1%} of games")

    elo_gap = 400 * math.log10(win_rate / (1 - win_rate))
    questions = {
        "margin": Question("a", "b", margin=margin),
        "wins": Question("a", "b", "wins", bounds=(0, elo_gap)),
    }
    needed = {}
    for metric, question in questions.items():
        count = TRIALS if metric == "margin" else TRIALS // 2
        for case, right, pool in (
            ("equal", "equal", pairs + mirrored),
            ("close", "stronger", pairs),
        ):
            shares, needed[metric, case] = trials(question, lambda p=pool: rng.choice(p), count)
            figure = f"{1 - shares[right]:.1%} wrong, {needed[metric, case]:,.0f} games"
            show(f"compare by {metric}, {case} bots", figure, "at most 5% wrong")
    found, games = wald(outcomes, win_rate, rng)
    show("SPRT on independent wins, close bots", f"{1 - found:.1%} wrong, {games:,.0f} games")
    show("its games, of compare's", f"{games / needed['margin', 'close']:.1f}", "5")

    runs = [
        arena.json("compare", "counter", "greedy", "--seed", seed, "--sandbox", "none")
        for seed in range(100)
    ]
    lengths = [run["games"] for run in runs]
    right = sum(run["verdict"] == "stronger" for run in runs)
    figure = (
        f"stronger in {right}; median {statistics.median(lengths):.0f}, most {max(lengths)} games"
    )
    show("counter against greedy, 100 seeds", figure, "100 games")
