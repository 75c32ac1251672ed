"""One Dask worker, as the runner sees it: what it can run, and running a task there."""

import threading
from collections.abc import Callable
from importlib import metadata
from time import monotonic
from typing import Any

from msgspec.structs import replace

import arena
from arena.catalog.entrants import Entrant
from arena.catalog.installed import DISTRIBUTION
from arena.errors import ArenaError
from arena.execution import dask_worker
from arena.execution.events import Event, StartFailed, TaskFinished
from arena.execution.tasks import Task, Trial
from arena.limits import Level, Limits

_POLL_SECONDS = 0.5

TrialKey = tuple[str, str, Limits]
"""A bot's identity, the hash of its files, and its limits. Other files may share an identity."""


class TaskUnwanted(Exception):
    """The task was cancelled or given up while it ran."""


def trial_keys(task: Task) -> dict[TrialKey, Entrant]:
    return {(one.identity, one.code.digest, task.limits): one for one in task.entrants}


class Member:
    """One worker of the cluster. Its methods block, so only its own threads call them."""

    def __init__(self, client: Any, pool: str, level: Level, address: str, facts: Any) -> None:
        self._client, self._pool, self._level, self._address = client, pool, level, address
        self._threads: int = facts["nthreads"]
        self.name = address if facts["name"] == address else f"{facts['name']} ({address})"
        self.last_seen = facts["last_seen"]  # by the scheduler's clock
        self.heard = monotonic()  # when `last_seen` last changed, by this machine's
        self.slots = 0
        self.retired = False
        self.refusal = ""
        self.started: set[TrialKey] = set()
        self.failed_trials: dict[TrialKey, list[Event]] = {}
        self.bot_names: dict[TrialKey, str] = {}
        self._stored: set[str] = set()
        self._storing = threading.Lock()

    def admit(self) -> int:
        """Return how many tasks to give the worker at once. Raises `ArenaError` if it is unfit."""
        try:
            # A function of the standard library, which any worker can run.
            version = self._ask(metadata.version, DISTRIBUTION)
            if version == metadata.version(DISTRIBUTION):
                version = self._ask(dask_worker.version)
        except ImportError:
            version = "none"
        if version != arena.__version__:
            raise ArenaError(f"its padan-arena is {version}. Install {arena.__version__} there")
        capacity: int | str = self._ask(dask_worker.capacity, self._level, self._threads)
        if isinstance(capacity, str):
            raise ArenaError(capacity)
        return capacity + (capacity == self._threads)  # one more in its queue hides the round trip

    def accepts(self, task: Task) -> bool:
        return not self.failed_trials or self.failed_trials.keys().isdisjoint(trial_keys(task))

    def run(self, task: Task, wanted: Callable[[], bool]) -> list[Event] | None:
        """Run a task and return its events, or None if a bot does not start on this machine."""
        is_trial = isinstance(task, Trial)
        for key, entrant in trial_keys(task).items():
            if key in self.started and not is_trial:
                continue
            self._store(entrant)
            trial = task if is_trial else Trial(entrants=(entrant,), limits=task.limits)
            events = self._submit(trial, wanted)
            if any(isinstance(event, StartFailed) for event in events):
                self.bot_names[key], self.failed_trials[key] = entrant.name, events
                return None
            if not isinstance(events[-1], TaskFinished):
                return [replace(events[-1], task=task.id)]
            self.started.add(key)
            if is_trial:
                return events
        return self._submit(task, wanted)

    def _ask(self, function: Any, *arguments: object) -> Any:
        return self._client.run(function, *arguments, workers=[self._address])[self._address]

    def _store(self, entrant: Entrant) -> None:
        code = entrant.code
        with self._storing:
            if code.digest not in self._stored and not self._ask(dask_worker.has_code, code.digest):
                self._ask(dask_worker.store_code, code.digest, dask_worker.pack(code.root))
            self._stored.add(code.digest)

    def _submit(self, task: Task, wanted: Callable[[], bool]) -> list[Event]:
        arguments = self._pool, self._level, task
        future = self._client.submit(
            dask_worker.run_task, *arguments, workers=[self._address], pure=False
        )
        try:
            while wanted():
                try:
                    # If the worker dies holding the result, Dask would wait for it to come back.
                    events: list[Event] = future.result(60 if future.done() else _POLL_SECONDS)
                except TimeoutError:
                    continue
                return events
            raise TaskUnwanted
        finally:
            future.release()
