"""A worker, from its owner's side: a process that runs one task at a time."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress

from arena.execution.events import Event, TaskBlocked, TaskEnded, TaskFinished, TaskLost
from arena.execution.tasks import Task
from arena.limits import Level
from arena.sandbox import system
from arena.sandbox.failures import shortage_behind

SILENT_SECONDS = 20
"""How long a worker may say nothing before it is taken to have hung."""

_BOOT = """
import gc, json, sys
gc.disable()  # imports leave no garbage; `serve` turns it on again
connection, (sys.path[:], settings) = int(sys.argv.pop()), json.loads(sys.argv.pop())
from arena.execution.worker_process import serve
serve(connection, *settings)
"""
_CLOSING_SECONDS = 5
_POLL_MS = 100


class Worker:
    """Runs tasks in a process that starts on demand, and ends with its owner, however that ends."""

    def __init__(self, level: Level, core: int | None = None) -> None:
        self._level, self._core = level, core
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, task: Task, wanted: Callable[[], bool]) -> Iterator[list[Event]]:
        """Run a task and yield its events, until it ends or is no longer `wanted`."""
        events: list[Event] = []
        try:
            for events in self._exchange(task, wanted):
                yield events
        except TimeoutError:
            self.close(patience=0)
            yield [TaskLost(task.id, "it hung")]
        except (EOFError, OSError) as error:
            if self._process is None and (lack := shortage_behind(error)):
                yield [TaskBlocked(task.id, str(lack))]
            else:
                yield [TaskLost(task.id, "it died")]
        finally:
            if not (events and isinstance(events[-1], TaskFinished)):
                self.close()

    def close(self, patience: float = _CLOSING_SECONDS) -> None:
        """End the worker's process, and wait until its bots have ended too."""
        process, self._process = self._process, None
        if process:
            self._connection.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(patience)
            process.kill()
            process.wait()

    def _exchange(self, task: Task, wanted: Callable[[], bool]) -> Iterator[list[Event]]:
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._start()
        self._connection.send(task)
        # A bot that shares the worker's interpreter can keep it silent for as long as it may think.
        thinking_ms = task.limits.move_ms + task.limits.start_ms if self._level == "none" else 0
        silent_ms = 0
        while wanted():
            if not self._connection.poll(_POLL_MS / 1000):
                # Counted in polls, so that a machine that was frozen does not count as silent.
                if (silent_ms := silent_ms + _POLL_MS) > 1000 * SILENT_SECONDS + 4 * thinking_ms:
                    raise TimeoutError
                continue
            silent_ms, events = 0, self._connection.recv()
            if events:
                yield events
                if isinstance(events[-1], TaskEnded):
                    return

    def _start(self) -> None:
        settings = json.dumps([list(map(str, sys.path)), [self._level, self._core]])
        environment = os.environ | {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1"}
        self._process, self._connection = system.start_connected(
            [sys.executable, "-Pc", _BOOT, settings], environment, SILENT_SECONDS
        )
