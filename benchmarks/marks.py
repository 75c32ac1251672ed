"""Do marks keep their two error rates, and how long does a class take?"""

from collections import Counter, defaultdict

import numpy as np
import yaml

from arena.log.reading import GameLog
from benchmarks.certainty import SLIPPING
from benchmarks.measuring import seconds, show
from tests.support.entrants import RARE_CRASH
from tests.support.marks import decide, independent, rarely_losing
from tests.support.workspace import ROOT

TRIALS, POOL_GAMES, CLASS = 10_000, 20_000, 100
MARKS = [{"beat": name, "points": 1} for name in ("random", "greedy", "counter")]


def chances_of(arena, bot, opponent):
    """How often the bot scores 0, ½, 1, 1½ and 2 in a pair of real games."""
    out, pairs = f"pool-{len(list(arena.folder.glob('pool-*')))}", defaultdict(int)
    bots = [{"name": "bot"} | bot, {"name": "opponent"} | opponent]
    arena("run", arena.config(bots, games=POOL_GAMES, sandbox="none", workers=2), "--out", out)
    for game in GameLog(arena.folder / out):
        pairs[game.pair] += 1 if game.winner is None else 2 * (game.players[game.winner] == "bot")
    counts = Counter(pairs.values())
    return np.array([counts[halves] for halves in range(5)]) / len(pairs)


def share_of(chances):
    return float(np.dot(chances, np.arange(5) / 4))


def at_share(share, first, second):
    """Mix two bots' pairs, so that the true share of wins is exactly the one asked for."""
    weight = (share - share_of(second)) / (share_of(first) - share_of(second))
    assert 0 <= weight <= 1
    return weight * first + (1 - weight) * second


def rates(arena):
    arena.write_all({"slipping.py": SLIPPING, "rare_crash.py": RARE_CRASH})
    counter = {"bot": "counter"}

    def slipping(share):
        return {"path": "slipping.py", "options": {"share": share, "steady": False}}

    better, worse = (
        chances_of(arena, counter, slipping(0.1)),
        chances_of(arena, slipping(0.1), counter),
    )
    crashing = {"path": "rare_crash.py", "options": {"share": 0.02}}
    near, far = (chances_of(arena, crashing, one) for one in (counter, slipping(0.15)))
    kinds = {
        "real games": lambda share: at_share(share, better, worse),
        "real games, crashing in 2%": lambda share: at_share(share, far, near),
        "independent games": independent,
        "split pairs, and rare sweeps": lambda share: rarely_losing(share, 2 * share - 0.98),
    }
    rng = np.random.default_rng(0)
    for title, chances in kinds.items():
        for share, target in ((0.5, "at most 2.5%"), (0.525, ""), (0.55, "at least 99%")):
            passed, games = np.mean([decide(chances(share), rng) for _ in range(TRIALS)], axis=0)
            show(f"{title}, at {share:.1%}", f"{passed:.2%} pass, in {games:,.0f} games", target)
    even, clear = (at_share(share, better, worse) for share in (0.5, 0.55))
    ever = [any(decide(even, rng, k)[0] for k in range(1, 21)) for _ in range(TRIALS // 4)]
    show("at 50%, in any of 20 attempts", f"{np.mean(ever):.2%} pass", "at most 2.5%")
    late = [decide(clear, rng, 20)[0] for _ in range(TRIALS)]
    show("at 55%, in the 20th attempt", f"{np.mean(late):.2%} pass", "at least 99%")


def a_class(arena):
    source = (ROOT / "benchmarks/styled.py").read_text()
    for style in range(CLASS):
        arena.write(f"class/bot-{style}.py", source.replace("style=0", f"style={style}"))
    arena("submit", "--class", "class", "--variant", "classic")
    config = {"bots": ["all-submissions"], "workers": 2, "contest": {"marks": MARKS}}
    words = "mark", arena.write("course.yaml", yaml.safe_dump(config)), "--out", "marks"
    taken = seconds(arena, *words)
    figure = f"{taken / 60:.1f} minutes, for {arena.logged('marks'):,} games"
    show(f"{CLASS} bots and three marks, on two workers", figure, "under 15")
    show("marking them again", f"{seconds(arena, *words):.0f} s")


def main(arena):
    rates(arena)
    a_class(arena)
