"""Running tasks on this machine's cores."""

import logging
import math
import os
import selectors
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena.errors import ArenaError
from arena.sandbox.limits import Level, Limits
from arena.tournament.entrants import Entrant
from arena.tournament.tasks import Result, Task, Trial
from arena.tournament.worker import Worker, WorkerLost

logger = logging.getLogger(__name__)

_ATTEMPTS = 4


class Pool(ABC):
    @abstractmethod
    def try_out(self, entrants: Sequence[Entrant], limits: Limits) -> list[Result]:
        """Start each bot once. A bot named in no result's `failures` can play."""

    @abstractmethod
    def results(self, tasks: Iterable[Task]) -> Iterator[Result]:
        """Each result exactly once, in any order. Tasks are drawn only as workers fall free."""

    @abstractmethod
    def close(self) -> None: ...


@dataclass
class Job:
    task: Task
    deaths: int = 0
    results: int = 0

    def again(self, reason: object) -> "Job | None":
        """What is left after its worker has died."""
        deaths = 1 if self.results else self.deaths + 1
        names = " and ".join(entrant.name for entrant in self.task.entrants)
        if deaths >= _ATTEMPTS:
            raise ArenaError(
                f"A worker died {deaths} times running {names}: {reason}. Check the machine's "
                "free memory and disk. Under `sandbox: none` a bot can end its worker; use "
                "`sandbox: process` to make that a forfeit."
            )
        logger.warning("A worker running %s died; another takes over.", names)
        rest = self.task.after(self.results)
        return Job(rest, deaths) if rest else None


class LocalPool(Pool):
    def __init__(self, level: Level, size: int) -> None:
        self._level = level
        cores = _cores()
        self._cores = [cores[slot % len(cores)] if cores else None for slot in range(size)]
        self._workers: dict[int, Worker] = {}

    def try_out(self, entrants: Sequence[Entrant], limits: Limits) -> list[Result]:
        return list(self.results(Trial((entrant,), limits) for entrant in entrants))

    def results(self, tasks: Iterable[Task]) -> Iterator[Result]:
        fresh = map(Job, tasks)
        retries: deque[Job] = deque()
        free = list(reversed(range(len(self._cores))))
        with selectors.DefaultSelector() as busy:
            while True:
                while free and (job := retries.popleft() if retries else next(fresh, None)):
                    slot = free.pop()
                    if slot not in self._workers:
                        self._workers[slot] = Worker(self._level, self._cores[slot])
                    self._workers[slot].send(job.task)
                    busy.register(self._workers[slot].connection, selectors.EVENT_READ, (slot, job))
                if not busy.get_map():
                    return
                for key, _ in busy.select():
                    slot, job = key.data
                    try:
                        if results := self._workers[slot].receive():
                            job.results += len(results)
                            yield from results
                            continue
                        busy.unregister(key.fileobj)
                    except WorkerLost as reason:
                        busy.unregister(key.fileobj)
                        self._workers.pop(slot).close()
                        retries.extend(filter(None, [job.again(reason)]))
                    free.append(slot)

    def close(self) -> None:
        for worker in self._workers.values():
            worker.connection.close()
        while self._workers:
            self._workers.popitem()[1].close()


def available_cores() -> int:
    cores = len(_cores()) or os.cpu_count() or 1
    with suppress(OSError, ValueError):  # a container's share of the machine
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(cores, math.ceil(int(quota) / int(period)))
    return cores


def _cores() -> list[int]:
    """From the one that the kernel chose for this process, so that two runs tend to keep apart."""
    if not hasattr(os, "sched_getaffinity"):
        return []
    cores = sorted(os.sched_getaffinity(0))
    with suppress(OSError, ValueError, IndexError):
        here = cores.index(int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[36]))
        return cores[here:] + cores[:here]
    return cores
