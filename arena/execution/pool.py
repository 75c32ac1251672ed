"""A pool: a service that runs tasks on workers and reports what happens."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from time import monotonic
from typing import Self

from arena.execution.events import Event, TaskCancelled
from arena.execution.task_queue import TaskQueue
from arena.execution.tasks import Task
from arena.sandbox.failures import shortage_behind
from arena.text import shorten

logger = logging.getLogger(__name__)

_QUIET_SECONDS = 30


class Pool(ABC):
    """Runs tasks in the order added. Any thread may add or cancel one at any time."""

    def __init__(self) -> None:
        self._queue = TaskQueue()
        self._threads: list[threading.Thread] = []
        self._heard, self._quiet_seconds = monotonic(), _QUIET_SECONDS

    @property
    @abstractmethod
    def size(self) -> int:
        """How many tasks can run at once, as of now."""

    @property
    def has_room(self) -> bool:
        """Whether a task added now would start soon. Feed a pool by this, to keep it short."""
        return len(self._queue) <= 2 * self.size

    def add(self, task: Task) -> None:
        if not len(self._queue):
            self._heard = monotonic()
        self._queue.add(task)

    def cancel(self, task: int) -> None:
        """Stop a task and end its bots. Nothing of it is reported after `TaskCancelled`."""
        self._queue.report([TaskCancelled(task)])

    def events(self, timeout: float = 0.5) -> list[Event]:
        """Return the events since the last call, waiting up to `timeout` seconds for one.

        Raises `ArenaError` if the pool can run nothing more.
        """
        if events := self._queue.collect(timeout):
            self._heard, self._quiet_seconds = monotonic(), _QUIET_SECONDS
        elif monotonic() - self._heard > self._quiet_seconds:
            self._quiet_seconds *= 2
            if running := [f"{task} on {worker}" for task, worker in self._queue.running()]:
                logger.info("Still waiting for %s.", shorten("; ".join(running), 300))
        return events

    @abstractmethod
    def close(self) -> None:
        """End every task."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def _start_thread(self, work: Callable[[], None]) -> None:
        def run() -> None:
            try:
                work()
            except Exception as error:
                self._queue.fail(shortage_behind(error) or error)

        thread = threading.Thread(target=run, name="padan-pool", daemon=True)
        try:
            thread.start()
        except RuntimeError as error:
            self._queue.fail(shortage_behind(error) or error)
        else:
            self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
