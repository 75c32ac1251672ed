"""Does `adaptive` save games and keep its word, and is a bot loaded only once?"""

import itertools
import resource
import statistics
import time

import numpy as np

import arena as api
from arena.formats.adaptive import Adaptive
from arena.ranking.results import Collector
from arena.ranking.standings import Table
from arena.ranking.systems import trueskill
from arena.tournament.stages import StagePlanner
from benchmarks.measuring import randoms, seconds, show
from tests.support.formats import bots, played

TRIALS = 400
NAMES = bots(30)
CLASS = ((6, -4.5), (15, 0), (9, 1.2))
"""How many bots lie near each strength, in logits: those of `random`, `greedy` and `counter`."""
ROW = Collector().results().games.dtype


class Trial:
    """A class of known strengths, whose games are drawn at random."""

    def __init__(self, number):
        self.rng = np.random.default_rng(number)
        skills = np.concatenate([self.rng.normal(mean, 0.3, size) for size, mean in CLASS])
        self.skills = self.rng.permutation(skills)
        self.chances = 1 / (1 + np.exp(self.skills - self.skills[:, None]))
        self.rows = []

    def result(self, first, second, games):
        rows = np.zeros(games, ROW)
        rows["bot0"], rows["bot1"] = at = NAMES.index(first), NAMES.index(second)
        rows["winner"] = self.rng.random(games) > self.chances[at]
        self.rows.append(rows)
        return games - int(rows["winner"].sum()), int(rows["winner"].sum())

    def table(self):
        """As the leaderboard would give it."""
        rows = np.concatenate(self.rows)
        rows["cluster"] = np.arange(len(rows)) // 2
        rows["fault"], rows["per_pile"], rows["score0"] = -1, 3, 12
        return Table(NAMES, rows, trueskill)

    def misordered(self, table):
        """Two that share a rank count as half."""
        ranks = np.array([row.rank for row in sorted(table.standings, key=lambda row: row.name)])
        better = self.skills[:, None] > self.skills
        return (better * (1 + np.sign(ranks[:, None] - ranks)) / 2).sum()

    def covered(self, table):
        truths = (self.chances.sum(axis=1) - 0.5) / (len(NAMES) - 1)
        for row in table.standings:
            yield (
                "field",
                row.field_score.low <= truths[NAMES.index(row.name)] <= row.field_score.high,
            )
        for match in table.matches:
            truth = self.chances[NAMES.index(match.bot), NAMES.index(match.opponent)]
            if match.score.low is not None:
                yield "match", match.score.low <= truth <= match.score.high


def mean_and_error(values):
    return f"{statistics.mean(values):.1f} ±{statistics.stdev(values) / len(values) ** 0.5:.1f}"


def misordering():
    for games in (10, 20, 30, 40, 60, 80, 120):
        wrong = []
        for trial in map(Trial, range(TRIALS)):
            for pair in itertools.combinations(NAMES, 2):
                trial.result(*pair, games)
            wrong.append(trial.misordered(trial.table()))
        show(f"round-robin, {435 * games:,} games: misordered pairs", mean_and_error(wrong))
    for budget in (4350, 8700, 17_400):
        wrong, hits = [], {"field": [], "match": []}
        for trial in map(Trial, range(TRIALS)):
            played(Adaptive(NAMES, api.Stage(games=20, budget=budget)), trial.result)
            wrong.append(trial.misordered(table := trial.table()))
            for kind, hit in trial.covered(table):
                hits[kind].append(bool(hit))
        label = f"adaptive, {budget:,} games: misordered pairs"
        show(label, mean_and_error(wrong), "a round-robin's at twice the games; aim: three times")
        shares = ", ".join(f"{kind} {statistics.mean(hit):.1%}" for kind, hit in hits.items())
        show("  its 95% intervals cover", shares, "93 to 97%")


def loading(arena):
    top = "print('loaded')\nwhile time.process_time() < 2: pass"
    field = [{"name": f"slow-{number}", "path": arena.bot("slow", top=top)} for number in range(8)]
    times = {}
    for cards in ("shared", "fresh"):
        times[cards] = seconds(arena.play, field, out=cards, games=10, cards=cards)
        loads = max(arena.output(bot["name"], cards).count("loaded") for bot in field)
        show(
            f"8 bots that take 2 s to import, {cards} cards", f"{loads} loads, {times[cards]:.0f} s"
        )
    show("fresh cards are faster by", f"{times['shared'] / times['fresh']:.1f} times", "4")


def choosing(arena):
    def timed(planner, matches):
        started = time.process_time()
        step = next_step(planner, matches)
        spent.append(time.process_time() - started)
        return step

    next_step, StagePlanner.next_step = StagePlanner.next_step, timed
    for settings in (
        {"schedule": "adaptive", "budget": 30_000},
        {"schedule": "swiss", "games": 20},
    ):
        spent, before = [], cpu_seconds()
        config = {"bots": randoms(300), "sandbox": "none", **settings}
        api.run(config, out=arena.folder / settings["schedule"])
        share = sum(spent) / (cpu_seconds() - before)
        show(f"{settings['schedule']}, 300 bots: choosing's share of CPU", f"{share:.1%}", "10%")
    StagePlanner.next_step = next_step


def cpu_seconds():
    return sum(
        sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )


def main(arena):
    choosing(arena)
    misordering()
    loading(arena)
