"""Memory and time at 100,000 games."""

import itertools
import json
import subprocess
import sys

from tests.benchmarks.measuring import peak_mb, randoms, seconds, show
from tests.support.games import write_log

BARE = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"


def hundred_bots(log):
    """The same games, shared out among the matches of 100 bots."""
    matches = list(itertools.combinations([f"bot-{n}" for n in range(100)], 2))
    with log.open() as lines:
        for line in lines:
            game = json.loads(line)
            pair, match = divmod(game["pair"], len(matches))
            yield game | {"pair": pair, "players": matches[match][:: 1 - 2 * (game["id"] % 2)]}


def main(arena):
    for games in (10_000, 100_000):
        config = arena.config(randoms(2), games=games, workers=2, sandbox="none")
        peak = peak_mb(arena, "run", config, "--out", games)
        show(f"the runner's peak memory, {games:,} games", f"{peak:.0f} MB", "under 200, level")

    many = write_log(arena.folder / "many", hundred_bots(arena.folder / "100000/games.jsonl"))
    bare = [sys.executable, "-c", BARE, many / "games.jsonl"]
    loads = min(seconds(subprocess.run, bare, check=True) for _ in range(3))
    board = min(seconds(arena, "leaderboard", many) for _ in range(3))
    show("leaderboard, 100 bots, of json.loads", f"{board:.1f} s = {board / loads:.2f}", "1.5")
    show("its peak memory", f"{peak_mb(arena, 'leaderboard', many):.0f} MB", "under 300")
    elapsed = seconds(arena, "report", many)
    size = (many / "report.html").stat().st_size / 1e6
    show("report", f"{size:.1f} MB, written in {elapsed:.0f} s", "under 10 MB")
