"""The background process from its start to its end."""

import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from arena.sandbox.backend import prepare_worker
from arena.server import settings
from arena.server.setup import NICENESS, Setup

_CLOSING_SECONDS = 5


class _Forwarder(logging.Handler):
    def __init__(self, send: Callable[[Any], None]) -> None:
        super().__init__()
        self._send = send

    def emit(self, record: logging.LogRecord) -> None:
        self._send((record.levelno, self.format(record)))


def main(fd: int) -> None:
    os.nice(NICENESS)
    prepare_worker()
    connection, sending, stopping = Connection(fd), threading.Lock(), threading.Event()
    setup: Setup = connection.recv()

    def send(message: Any) -> None:
        with sending, suppress(OSError):
            connection.send(message)

    def wait_for_the_end() -> None:
        with suppress(EOFError, OSError):
            connection.recv()
        stopping.set()
        threading.Event().wait(_CLOSING_SECONDS)
        os._exit(0)  # nothing is lost by that, and the next server is waiting for the lock

    threading.Thread(target=wait_for_the_end, daemon=True).start()
    logging.getLogger().addHandler(logging.NullHandler())
    logging.getLogger("arena").addHandler(_Forwarder(send))
    # It warns of bots that no games link yet, which is usual at a ladder's start.
    logging.getLogger("arena.ranking.standings").disabled = True
    settings.configure(setup)
    from arena.server.background.services import run

    with setup.home.locked("background", wait=True):
        run(setup, send, stopping)
    os._exit(0)
