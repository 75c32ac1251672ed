"""The inside of a worker, which runs tasks one after another and sends back their events."""

import gc
import os
import queue
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from time import monotonic

from arena.execution.events import Event, TaskBlocked, TaskEnded, TaskFinished, TaskLost
from arena.execution.kept_players import KeptPlayers
from arena.execution.tasks import Task
from arena.limits import Level
from arena.players.factory import PlayerFactory
from arena.sandbox import backend, machine, system
from arena.sandbox.failures import ForkServerLost, SandboxFailure, shortage_behind

_SENDING_SECONDS = 0.05
_HEARTBEAT_SECONDS = 1


class _Outbox:
    """Sends events a few at a time, since waking the owner costs as much as many quick moves."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._lock = connection, threading.Lock()
        self._events: list[Event] = []
        self._sent = 0.0
        self.busy = False

    def add(self, event: Event) -> None:
        with self._lock:
            self._events.append(event)
            self.busy = not isinstance(event, TaskEnded)
        if not self.busy or monotonic() - self._sent > _SENDING_SECONDS:
            self.send()

    def send(self) -> None:
        """Send the waiting events. An empty list now and then says that the worker is alive."""
        with self._lock:
            if self._events or (self.busy and monotonic() - self._sent > _HEARTBEAT_SECONDS):
                self._connection.send(self._events)
                self._events, self._sent = [], monotonic()


def serve(number: int, level: Level, core: int | None) -> None:
    """Run the owner's tasks until it hangs up or dies."""
    cores = machine.available_cores()
    backend.prepare_worker(core)
    connection = system.inherited_connection(number)
    outbox = _Outbox(connection)
    tasks: queue.SimpleQueue[Task] = queue.SimpleQueue()
    try:
        factory = PlayerFactory(level)
        settings = connection, outbox, tasks, factory
        threading.Thread(target=_listen, args=settings, daemon=True).start()
    except Exception as error:
        with suppress(EOFError, OSError):
            outbox.add(_failure(connection.recv(), error))
        return
    gc.freeze()
    gc.enable()
    players = KeptPlayers(factory, cores)
    while True:
        try:
            task = tasks.get(timeout=_SENDING_SECONDS if players.waiting else None)
        except queue.Empty:
            players.end_thawed()
            continue
        try:
            events = task.run(players)  # named, so that a hang-up does not finalise it
            for event in events:
                outbox.add(event)
            outbox.add(TaskFinished(task.id))
        except Exception as error:
            with suppress(OSError):
                outbox.add(_failure(task, error))
            threading.Event().wait()  # for the owner to hang up


def _listen(
    connection: Connection, outbox: _Outbox, tasks: queue.SimpleQueue[Task], factory: PlayerFactory
) -> None:
    try:
        with suppress(EOFError, OSError):
            while True:
                if connection.poll(2 * _SENDING_SECONDS if outbox.busy else None):
                    task = connection.recv()
                    outbox.busy = True
                    tasks.put(task)
                else:
                    outbox.send()  # so that a long game does not hold back those before it
        factory.close()
    finally:
        os._exit(0)


def _failure(task: Task, error: Exception) -> TaskEnded:
    cause = shortage_behind(error) or error
    if isinstance(cause, ForkServerLost):
        return TaskLost(task.id, "the process that starts its bots died or hung")
    if isinstance(cause, SandboxFailure):
        return TaskBlocked(task.id, str(cause), cause.detail)
    return TaskLost(task.id, f"it failed with {error!r}")
