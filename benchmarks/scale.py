"""Memory and time at 100,000 games, and the size of reports."""

import itertools
import json
import re
import subprocess
import sys

from arena import Rules
from benchmarks.measuring import peak_mb, randoms, seconds, show
from tests.support.games import played, round_robin, write_log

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
    report(arena, "report on the same", many)
    elapsed = seconds(arena, "report", many, "--folder", "site")
    size = sum(file.stat().st_size for file in (arena.folder / "site").rglob("*.*")) / 1e6
    show("as a folder", f"{size:.0f} MB, written in {elapsed:.0f} s")

    arena.play(randoms(30), out="class", games=24, cards="fresh", workers=2, sandbox="none")
    report(arena, "report, 30 bots on fresh cards", arena.folder / "class")
    stock = [played(seed, Rules(target=1)) for seed in range(100)]
    games = round_robin([f"bot-{n}" for n in range(300)], 2, dict.fromkeys("abcdefgh", stock))
    report(arena, "report, 300 bots and 8 variants", write_log(arena.folder / "wide", games))


def report(arena, label, run):
    elapsed, page = seconds(arena, "report", run), (run / "report.html").read_bytes()
    total, listed, replays = re.search(
        rb'"total":(\d+),"listed":(\d+),"replays":(\d+)', page
    ).groups()
    held = f"lists {int(listed):,} and replays {int(replays):,} of {int(total):,}"
    show(label, f"{len(page) / 1e6:.1f} MB in {elapsed:.0f} s; {held}", "under 10 MB")
