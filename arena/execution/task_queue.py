"""What a pool's owner and its threads share: the open tasks, and the events not yet collected."""

import threading
from collections.abc import Callable, Iterable

from arena.execution.events import Event, TaskEnded
from arena.execution.tasks import Task


class TaskQueue:
    """Holds tasks and events for any thread. A task's events after its ending are dropped."""

    def __init__(self) -> None:
        lock = threading.RLock()
        self._for_takers, self._for_owner = threading.Condition(lock), threading.Condition(lock)
        self._waiting: dict[int, Task] = {}
        self._running: dict[int, tuple[Task, str]] = {}
        self._events: list[Event] = []
        self._failure: BaseException | None = None
        self.closed = False

    def __len__(self) -> int:
        with self._for_owner:
            return len(self._waiting) + len(self._running)

    def waiting(self) -> list[Task]:
        with self._for_owner:
            return list(self._waiting.values())

    def running(self) -> list[tuple[Task, str]]:
        """Return each running task with the name of the worker that took it."""
        with self._for_owner:
            return list(self._running.values())

    def is_running(self, task: Task) -> bool:
        return task.id in self._running and not self.closed

    def add(self, task: Task) -> None:
        with self._for_takers:
            self._waiting[task.id] = task
            self._for_takers.notify_all()

    def take(
        self,
        worker: str,
        accepts: Callable[[Task], bool] = lambda task: True,
        retired: Callable[[], bool] = lambda: False,
    ) -> Task | None:
        """Wait for the first task that a worker `accepts`. Return None once `retired` or closed."""
        with self._for_takers:
            while not (self.closed or retired()):
                if task := next(filter(accepts, self._waiting.values()), None):
                    self._running[task.id] = self._waiting.pop(task.id), worker
                    return task
                self._for_takers.wait()
        return None

    def put_back(self, task: Task) -> None:
        """Return a task to the front of the queue. Nothing of it may have been reported."""
        with self._for_takers:
            if self._running.pop(task.id, None):
                self._waiting = {task.id: task} | self._waiting
                self._for_takers.notify_all()

    def report(self, events: Iterable[Event]) -> None:
        with self._for_owner:
            for event in events:
                if event.task in self._running or event.task in self._waiting:
                    self._events.append(event)
                    if isinstance(event, TaskEnded):
                        self._running.pop(event.task, None)
                        self._waiting.pop(event.task, None)
            self._for_owner.notify_all()

    def fail(self, error: BaseException) -> None:
        """Mark the pool as failed, so that `collect` raises `error` after the events so far."""
        with self._for_owner:
            self._failure = self._failure or error
            self._for_owner.notify_all()

    def collect(self, timeout: float) -> list[Event]:
        with self._for_owner:
            self._for_owner.wait_for(lambda: self._events or self._failure, timeout)
            if self._failure and not self._events:
                raise self._failure
            events, self._events = self._events, []
            return events

    def wake_takers(self) -> None:
        with self._for_takers:
            self._for_takers.notify_all()

    def close(self) -> None:
        self.closed = True
        self.wake_takers()
