"""Starting the background process, hearing from it, and starting it again if it dies."""

import json
import logging
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from time import monotonic

from arena.errors import ArenaError
from arena.server.setup import Setup
from arena.server.status import Activity, Latest

logger = logging.getLogger(__name__)

_BOOT = """
import json, sys
sys.path[:], fd = json.loads(sys.argv.pop())
from arena.server.background.process import main
main(fd)
"""
_READY_SECONDS, _RESTART_SECONDS, _CLOSING_SECONDS, _REMINDER_SECONDS = 8, 3, 10, 3600
_DIED = "The process that checks and plays the bots ended unexpectedly."


class Background:
    """The background process, in its own interpreter so that no game or ranking holds up a page.

    It ends when its connection closes, and so however this process ends.
    """

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._heard, self._closing = threading.Event(), threading.Event()
        self._is_serving, self._logged = False, dict[str, float]()
        self._start()
        threading.Thread(target=self._listen, name="padan-supervisor", daemon=True).start()

    def require_ready(self) -> None:
        """Wait for the ladder to open, and raise if it cannot. A long one may still be loading."""
        self._heard.wait(_READY_SECONDS)
        if not (activity := Latest.activity).is_ready and activity.start_failure:
            raise ArenaError(activity.start_failure)
        self._is_serving = True
        self._log_new_troubles()

    def close(self) -> None:
        self._closing.set()
        with suppress(OSError):
            self._connection.send(None)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_CLOSING_SECONDS)
        self._process.kill()

    def _start(self) -> None:
        near_end, far_end = socket.socketpair()
        with near_end, far_end:
            settings = json.dumps([list(map(str, sys.path)), far_end.fileno()])
            self._process = subprocess.Popen(
                [sys.executable, "-Wignore::SyntaxWarning", "-Pc", _BOOT, settings],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
                start_new_session=True,
            )
            self._connection = Connection(near_end.detach())
        self._connection.send(self._setup)

    def _listen(self) -> None:
        while True:
            with suppress(EOFError, OSError):
                while True:
                    self._take(self._connection.recv())
            self._process.wait()
            if self._closing.is_set():
                return
            self._take(Activity(troubles=(_DIED,), start_failure=_DIED))
            if self._closing.wait(_RESTART_SECONDS):
                return
            with suppress(OSError):  # it is tried again
                self._start()

    def _take(self, message: Activity | tuple[int, str]) -> None:
        if not isinstance(message, Activity):
            logger.log(message[0], "%s", message[1])
            return
        Latest.activity = message
        if message.is_ready or message.start_failure:
            self._heard.set()
        if self._is_serving:
            self._log_new_troubles()

    def _log_new_troubles(self) -> None:
        # A trouble comes back with each try, so it is logged again only after a while.
        for trouble in Latest.activity.troubles:
            if monotonic() >= self._logged.get(trouble, 0):
                self._logged[trouble] = monotonic() + _REMINDER_SECONDS
                logger.warning("%s", trouble)
