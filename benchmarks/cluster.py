"""What a game on a Dask cluster costs the one runner and the scheduler."""

import time

from benchmarks.measuring import randoms, show
from tests.support.cluster import Cluster
from tests.support.workspace import wait_for


def main(arena):
    cluster = Cluster(arena)
    for name in ("first", "second"):
        cluster.worker(name)
    config = arena.config(randoms(10), games=200, sandbox="none")
    runner = arena.start("run", config, "--out", "run", "--scheduler", cluster.address)

    def reading(games):
        wait_for(lambda: time.sleep(0.3) or arena.logged() >= games, 600)
        return arena.logged(), *(sum(one.cpu_times()[:2]) for one in (runner, cluster.scheduler))

    early, late = reading(1000), reading(8000)
    games, *cpu = (after - before for before, after in zip(early, late, strict=True))
    for name, used in zip(("runner", "scheduler"), cpu, strict=True):
        show(f"the {name}'s CPU, in batches of 25", f"{1000 * used / games:.2f} ms a game")
    runner.wait()
