"""The batch environment's speed beside PettingZoo's, and what the docs' example learns on it."""

import os
import statistics
import subprocess
import sys
import time

import numpy as np

from arena import Rules
from arena.adapters.batch import BatchEnv
from arena.adapters.pettingzoo import env
from benchmarks.measuring import seconds, show
from tests.support.docs import example

GAMES, DEALS = 1024, 500


def pettingzoo_rate(rules, steps=20_000):
    table, began = env(rules), time.perf_counter()
    table.reset(seed=0)
    for _ in range(steps):
        observation, _, over, _, _ = table.last()
        table.reset() if over else table.step(observation["action_mask"].argmax())
    return steps / (time.perf_counter() - began)


def batch_rate(rules, steps=1500):
    batch, began = BatchEnv(GAMES, rules, seed=0), time.perf_counter()
    step = batch.reset()
    for _ in range(steps):
        step = batch.step(step.action_mask.argmax(axis=1))
    return GAMES * steps / (time.perf_counter() - began)


def speed():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    for title, rules in (("classic", Rules()), ("finish: trick", Rules(finish="trick"))):
        rates = np.array([(pettingzoo_rate(rules), batch_rate(rules)) for _ in range(5)])
        slow, quick = np.median(rates, axis=0)
        ratio = statistics.median(rates[:, 1] / rates[:, 0])
        figure = f"{quick:,.0f} steps a second, {ratio:.0f} times PettingZoo's {slow:,.0f}"
        show(f"{GAMES:,} games on one core, {title}", figure, "30 times; the aim is 100")
    os.sched_setaffinity(0, cores)


def main(arena):
    speed()
    for file in ("learner/bot.py", "learner/policy.py", "train.py"):
        arena.write(file, example("research.md", file))
    command = [sys.executable, "train.py", str(DEALS)]
    took = seconds(subprocess.run, command, cwd=arena.folder, check=True)
    show(f"the example's training, {GAMES * DEALS:,} deals", f"{took:.0f} s", "under 600 s")
    for opponent in ("greedy", "counter"):
        arena("run", arena.config(["./learner", opponent], games=1000), "--out", opponent)
        rows = arena.json("leaderboard", opponent)["standings"]
        (row,) = (one for one in rows if one["name"] == "learner")
        margin, won = row["margin"], row["win_rate"]["value"]
        figure = f"{margin['value']:+.2f} ±{margin['high'] - margin['value']:.2f}, {won:.1%} won"
        show(f"against {opponent}, 1,000 games", figure, "above 0" * (opponent == "greedy"))
