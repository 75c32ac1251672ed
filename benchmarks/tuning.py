"""How near a tuning comes to a planted optimum, and whether the figure that it reports is true."""

import statistics

from benchmarks.measuring import show
from tests.support.tuning import PARAMS, PLANTED

SEEDS, TRUE_GAMES = 20, 4000
FAST = "--against", "greedy", "--sandbox", "none"


def main(arena):
    arena.write("planted.py", PLANTED)
    found, errors, covered = [], [], 0
    for seed in range(SEEDS):
        tuning = arena.json("tune", "planted.py", *PARAMS, *FAST, "--budget", 2000, "--seed", seed)
        config = arena.config(
            [tuning["entry"], "greedy"], games=TRUE_GAMES, sandbox="none", workers=2, seed=seed
        )
        arena("run", config, "--out", f"again-{seed}")
        rows = arena.json("leaderboard", f"again-{seed}")["standings"]
        (true,) = (row["margin"]["value"] for row in rows if row["name"] == "planted")
        found.append((tuning["options"], true))
        errors.append(tuning["margin"]["value"] - true)
        covered += tuning["margin"]["low"] <= true <= tuning["margin"]["high"]
    misses = [abs(options["weight"] - 0.7) for options, _ in found]
    right = sum(options["depth"] == 3 for options, _ in found)
    show(f"{SEEDS} tunings of 2,000 games: the right depth", f"{right}")
    show(
        "their weight is off by", f"median {statistics.median(misses):.3f}, most {max(misses):.3f}"
    )
    half = 2.09 * statistics.stdev(errors) / SEEDS**0.5
    figure = f"{statistics.fmean(errors):+.3f} ±{half:.3f}; {covered} intervals cover it"
    show(f"the reported margin, less that of {TRUE_GAMES:,} other games", figure, "0")
