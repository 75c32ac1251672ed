"""A pool of workers on this machine's cores."""

import threading
from contextlib import closing
from functools import partial

from arena.execution.pool import Pool
from arena.execution.tasks import Task
from arena.execution.worker import Worker
from arena.limits import Level
from arena.sandbox import machine


class LocalPool(Pool):
    """Runs tasks on local workers. Each has a thread here, which starts once it has work."""

    def __init__(self, level: Level, size: int) -> None:
        super().__init__()
        self._level, self._size = level, size
        self._cores = machine.cores()
        self._started, self._lock = 0, threading.Lock()

    @property
    def size(self) -> int:
        return self._size

    def add(self, task: Task) -> None:
        super().add(task)
        with self._lock:
            if self._started < min(self._size, len(self._queue)):
                self._start_thread(partial(self._feed_worker, self._started))
                self._started += 1

    def close(self) -> None:
        self._queue.close()
        for thread in self._threads:
            thread.join()

    def _feed_worker(self, number: int) -> None:
        core = self._cores[number % len(self._cores)] if self._cores else None
        with closing(Worker(self._level, core)) as worker:
            while task := self._queue.take(f"worker {number + 1}"):
                for events in worker.run(task, partial(self._queue.is_running, task)):
                    self._queue.report(events)
