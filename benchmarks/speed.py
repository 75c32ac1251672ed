"""Moves per second of whole `arena run` processes, against the echo rate of the same minutes."""

import os
import random
import shutil
import statistics
import subprocess
import sys
import time

from arena.log.reading import GameLog
from benchmarks.measuring import randoms, seconds, show

ROUNDS = 3
ECHO = "import os\nwhile line := os.read(0, 4096): os.write(1, line)"


def echo_rate(trips=200_000):
    """Round trips of one line between two Python processes on one core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", ECHO], stdin=pipe, stdout=pipe) as echo:
        there, back = echo.stdin.fileno(), echo.stdout.fileno()

        def bounce(times):
            for _ in range(times):
                os.write(there, b'{"id":1,"move":"AS"}\n')
                os.read(back, 4096)

        bounce(1000)
        rate = trips / seconds(bounce, trips)
    os.sched_setaffinity(0, cores)
    return rate


def arena_rate(arena, bots=2, **settings):
    elapsed = seconds(arena, "run", arena.config(randoms(bots), **settings), "--out", "run")
    moves = sum(
        2 + len(one.cards.split())
        for game in GameLog(arena.folder / "run")
        for deal in game.deals
        for one in deal.rounds
    )
    shutil.rmtree(arena.folder / "run")
    return moves / elapsed


def oh_hell_rate():
    import pyspiel

    game, moves, started = pyspiel.load_game("oh_hell"), 0, time.perf_counter()
    while time.perf_counter() - started < 3:
        state = game.new_initial_state()
        while not state.is_terminal():
            moves += not state.is_chance_node()
            state.apply_action(random.choice(state.legal_actions()))
    return moves / (time.perf_counter() - started)


def main(arena):
    rounds = [
        {
            "echo": echo_rate(),
            "one": arena_rate(arena, games=4000, workers=1),
            "two": arena_rate(arena, games=4000, workers=2),
            "none": arena_rate(arena, games=4000, workers=1, sandbox="none"),
        }
        for _ in range(ROUNDS)
    ]
    rate = {key: statistics.median(one[key] for one in rounds) for key in rounds[0]}
    rate["short"] = arena_rate(arena, bots=30, games=20, workers=1)
    show("echo rate", f"{rate['echo']:,.0f}/s")
    for label, key, base, target in (
        ("strict, one worker, of the echo rate", "one", "echo", "0.3; aim 0.5"),
        ("strict, two workers, of one", "two", "one", "1.7"),
        ("none, one worker, of the echo rate", "none", "echo", "1.2"),
        ("30 bots, 20 games a match, of one long match", "short", "one", "0.33"),
    ):
        show(label, f"{rate[key]:,.0f}/s = {rate[key] / rate[base]:.2f}", target)
    try:
        show("OpenSpiel's oh_hell from Python, no sandbox or log", f"{oh_hell_rate():,.0f}/s")
    except ImportError:
        show("OpenSpiel's oh_hell", "not installed")
    show("arena --help", f"{1000 * min(seconds(arena, '--help') for _ in range(5)):.0f} ms")
