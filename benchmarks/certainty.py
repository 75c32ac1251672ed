"""Do the intervals and verdicts keep their promises? Shown on real games, drawn again and again."""

import itertools
import math
import random
import statistics
from collections import Counter, defaultdict

import numpy as np

from arena.log.reading import GameLog
from arena.ranking.comparison import Judge, Question, outcomes_of_pair
from arena.ranking.ratings import CheckedSystem
from arena.ranking.results import Collector
from arena.ranking.standings import Table
from arena.ranking.systems import elo
from benchmarks.measuring import show
from tests.support.entrants import RARE_CRASH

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
SELDOM = """
from padan_bots.counter import Counter
from padan_bots.greedy import Greedy

class Seldom(Counter):
    def __init__(self):
        self.forgets = self.rng.random() < 0.05

    def lead(self, view):
        return Greedy.lead(self, view) if self.forgets else super().lead(view)
"""
SLIPPING = """
from padan_bots.counter import Counter

class Slipping(Counter):
    def __init__(self, share, steady):
        self.share, self.steady = share, steady

    def play_card(self, view):
        slips = self.rng.random() < self.share
        if self.steady:  # it draws two numbers for each card, whatever happens
            choice = view.legal[int(self.rng.random() * len(view.legal))]
            return choice if slips else super().play_card(view)
        return self.rng.choice(view.legal) if slips else super().play_card(view)
"""
FAST = {"sandbox": "none", "workers": 2, "seed": 20261225, "cards": "shared"}


def pairs_of(arena, out, bots, games, variant="classic"):
    """By pair, the games of all matches on those cards."""
    arena("run", arena.config(bots, games=games, variants=[variant], **FAST), "--out", out)
    pairs = defaultdict(list)
    for game in GameLog(arena.folder / out):
        pairs[game.pair].append(game)
    return list(pairs.values())


def coverage(pairs):
    """The pool of games stands for the truth, and each trial draws a small tournament from it."""
    collector = Collector()
    collector.add(itertools.chain(*pairs), {})
    results, rng = collector.results(), np.random.default_rng(0)
    rows = results.games.reshape(len(pairs), -1)

    def estimates(games):
        table = Table(results.names, games.ravel(), CheckedSystem("elo", elo), "wins")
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


def trials(question, pool, rng, count=TRIALS):
    verdicts, games = Counter(), 0
    for _ in range(count):
        judge = Judge(question)
        while not judge.verdict:
            judge.weigh(*rng.choice(pool))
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


def outcomes_for(bot, pairs):
    return [outcomes_of_pair(*pair, bot) for pair in pairs]


def margin_of(pairs):
    games = list(itertools.chain(*pairs))
    return sum(one.margin * one.deals for one in games) / sum(one.deals for one in games)


def rare_differences(arena, rng):
    """Nearly every pair is level. Each test's margin is the true one, which is the hardest case."""
    arena.write("rare_crash.py", RARE_CRASH)
    arena.write("seldom.py", SELDOM)
    pools = {}
    for title, bot in (
        ("crashes in 2% of games", {"path": "rare_crash.py"}),
        ("crashes in 1%", {"path": "rare_crash.py", "options": {"share": 0.01}}),
        ("plays worse in 5%", {"path": "seldom.py"}),
    ):
        played = pairs_of(arena, f"rare-{len(pools)}", [bot | {"name": "a"}, "counter"], 10_000)
        pool = pools[title] = outcomes_for("a", played)
        margin = margin_of(pool)
        shares, games = trials(Question("a", "b", margin=-margin), pool, rng, TRIALS // 2)
        figure = f"{margin:+.3f}: {1 - shares['weaker']:.1%} wrong, {games:,.0f} games"
        show(f"a patch that {title}", figure, "at most 5% wrong")

    # Small gains, mixed with just so many crashes that nothing is gained in all.
    gains = [[one._replace(margin=-one.margin) for one in pair] for pair in pool]
    crashes = [pair for pair in pools["crashes in 1%"] if any(one.fault == 0 for one in pair)]
    while margin_of(gains) > 0:
        gains.append(rng.choice(crashes))
    shares, games = trials(Question("a", "b"), gains, rng, TRIALS // 2)
    figure = f"{shares.get('stronger', 0):.1%} called stronger, {games:,.0f} games"
    show("a patch whose rare crash undoes its small gains", figure, "at most 2.5%")


def one_deal(arena, name, bots, rng):
    """For one width of the interval, the deals go as the variance a deal."""
    costs = []
    for variant, count in (("classic", POOL_GAMES // 4), ("one-deal", 2 * POOL_GAMES)):
        pairs = pairs_of(arena, f"{name}-{variant}", bots, count, variant)
        pool, deals = outcomes_for("a", pairs), sum(len(g.deals) for p in pairs for g in p)
        margin, counted = margin_of(pool), sum(one.deals for pair in pool for one in pair)
        squares = sum(sum((one.margin - margin) * one.deals for one in pair) ** 2 for pair in pool)
        shares, games = trials(Question("a", "b", margin=margin), pool, rng)
        costs.append((squares / counted**2 * deals, games * deals / 2 / len(pairs)))
        figure = f"{margin:+.3f}: {1 - shares['stronger']:.1%} wrong, {costs[-1][1]:,.0f} deals"
        show(f"{name}: compare under {variant}", figure)
    for at, title in enumerate(("an interval", "a verdict")):
        show(
            f"one-deal's deals for {title}, of classic's",
            f"{costs[1][at] / costs[0][at]:.2f}",
            "1/3",
        )


def savings_of_one_deal(arena, rng):
    arena.write("slipping.py", SLIPPING)
    for title, steady in (("drifting streams", False), ("steady streams", True)):
        bots = [
            {"name": name, "path": "slipping.py", "options": {"share": share, "steady": steady}}
            for name, share in (("a", 0.2), ("b", 0.23))
        ]
        one_deal(arena, title, bots, rng)


def main(arena):
    arena.write("forgetful.py", CLOSE)
    coverage(pairs_of(arena, "field", ["counter", "forgetful.py", "greedy"], POOL_GAMES // 4))

    rare_differences(arena, random.Random(0))
    savings_of_one_deal(arena, random.Random(0))
    close_bots(arena, random.Random(0))
    clear_gap(arena)


def close_bots(arena, rng):
    close = pairs_of(arena, "close", ["counter", "forgetful.py"], POOL_GAMES)
    pairs, mirrored = outcomes_for("counter", close), outcomes_for("forgetful", close)
    outcomes, margin = list(itertools.chain(*pairs)), margin_of(pairs)
    win_rate = statistics.fmean(outcome.points for outcome in outcomes)
    show("two close bots", f"margin {margin:+.3f}, {win_rate:.1%} of games")

    elo_gap = 400 * math.log10(win_rate / (1 - win_rate))
    questions = {
        "margin": Question("a", "b", margin=margin),
        "wins": Question("a", "b", "wins", bounds=(0, elo_gap)),
    }
    needed = {}
    for metric, question in questions.items():
        for case, right, pool in (
            ("equal", "equal", pairs + mirrored),
            ("close", "stronger", pairs),
        ):
            shares, needed[metric, case] = trials(question, pool, rng)
            figure = f"{1 - shares[right]:.1%} wrong, {needed[metric, case]:,.0f} games"
            show(f"compare by {metric}, {case} bots", figure, "at most 5% wrong")
    found, games = wald(outcomes, win_rate, rng)
    show("SPRT on independent wins, close bots", f"{1 - found:.1%} wrong, {games:,.0f} games")
    show("its games, of compare's", f"{games / needed['margin', 'close']:.1f}", "5")


def clear_gap(arena):
    runs = [
        arena.json("compare", "counter", "greedy", "--seed", seed, "--sandbox", "none")
        for seed in range(100)
    ]
    lengths = [run["games"] for run in runs]
    right = sum(run["verdict"] == "stronger" for run in runs)
    figure = (
        f"stronger in {right}; median {statistics.median(lengths):.0f}, most {max(lengths)} games"
    )
    show("counter against greedy, 100 seeds", figure, "250 games")
