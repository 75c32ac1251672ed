"""A Dask scheduler and workers on loopback, each worker with a home of its own."""

import json
import sys

from tests.support.workspace import wait_for

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


class Cluster:
    def __init__(self, arena):
        self._arena = arena
        file = arena.base / "scheduler.json"
        self.scheduler = arena.start(
            "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file, command=DASK
        )
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def worker(self, name, prefix=(), how=("--nthreads", 1, "--no-nanny"), **env):
        home = self._arena.base / name
        home.mkdir()
        env |= dict.fromkeys(("HOME", "ARENA_HOME", "TMPDIR"), str(home))
        words = "worker", self.address, *LOOPBACK, "--name", name, *how
        worker = self._arena.start(*words, command=[*prefix, *DASK], env=env)
        wait_for(lambda: "Registered to" in worker.errors.read_text())
        return worker
