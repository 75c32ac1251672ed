"""A worker: a process that runs tasks in a sandbox and streams back their results."""

import gc
import json
import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from time import monotonic

from arena.sandbox.faults import SandboxFailure
from arena.sandbox.launcher import LauncherLost
from arena.sandbox.levels import Sandbox
from arena.sandbox.limits import Level
from arena.tournament.tasks import Result, Task

_BOOT = """
import json, sys
sys.path[:], settings = json.loads(sys.argv.pop())
from arena.tournament.worker import serve
serve(*settings)
"""
_CLOSING_SECONDS = 5
_POSTING_SECONDS = 0.05


class WorkerLost(Exception):
    """The worker died. Its task can be tried again on another."""


class Worker:
    """The owner's end. The process ends with its owner, however the owner ends."""

    def __init__(self, level: Level, core: int | None = None) -> None:
        self.connection, far_end = Pipe()
        settings = [far_end.fileno(), level, core]
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-Pc", _BOOT, json.dumps([list(map(str, sys.path)), settings])],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
                env=os.environ | {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1"},
                start_new_session=True,
            )

    def send(self, task: Task) -> None:
        with suppress(OSError):  # `receive` reports the death
            self.connection.send(task)

    def receive(self) -> list[Result] | None:
        """The task's next results, or None when it is done."""
        try:
            message: list[Result] | Exception | None = self.connection.recv()
        except (EOFError, OSError):
            raise WorkerLost("it ended without a word") from None
        if isinstance(message, Exception):
            raise message
        return message

    def hang_up(self) -> None:
        """Safe from any thread, also while another is in `receive`."""
        with suppress(OSError, ValueError):
            self.connection.send(None)

    def close(self) -> None:
        """Returns once its bots have ended too."""
        self.connection.close()
        try:
            self._process.wait(_CLOSING_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


class _Outbox:
    """Results leave a few at a time: waking the runner costs as much as many quick moves."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._lock = connection, threading.Lock()
        self._results: list[Result] = []
        self._posted = 0.0

    def add(self, result: Result) -> None:
        with self._lock:
            self._results.append(result)
        if monotonic() - self._posted > _POSTING_SECONDS:
            self.post()

    def post(self, *last: Exception | None) -> None:
        with self._lock:
            for message in (*filter(None, [self._results]), *last):
                self._connection.send(message)
            self._results, self._posted = [], monotonic()


def serve(fd: int, level: Level, core: int | None) -> None:
    if core is not None:
        # The referee and its bots take turns, and hand over fastest on one core.
        with suppress(OSError):
            os.sched_setaffinity(0, {core})
    connection = Connection(fd)
    sandbox = Sandbox(level)
    outbox = _Outbox(connection)
    tasks: queue.SimpleQueue[Task] = queue.SimpleQueue()

    def listen() -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    if not connection.poll(2 * _POSTING_SECONDS):
                        outbox.post()  # so that a long game does not hold back those before it
                    elif task := connection.recv():
                        tasks.put(task)
                    else:
                        break
            sandbox.close()
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    gc.freeze()
    try:
        while True:
            results = tasks.get().run(sandbox)  # named, so that a hang-up does not finalise it
            for result in results:
                outbox.add(result)
            outbox.post(None)
    except Exception as error:
        hopeless = isinstance(error, SandboxFailure) and not isinstance(error, LauncherLost)
        with suppress(OSError):
            outbox.post(error if hopeless else WorkerLost(repr(error)))
        threading.Event().wait()  # for the owner to hang up
