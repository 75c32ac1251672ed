"""The settings of a whole process, which a command may change and the library never does."""

import io
import logging
import os
import signal
import sys
import warnings
from types import FrameType

from arena.sandbox import system
from arena.text import printable

INTERRUPTED = 130

_CLEAN_UP_SECONDS = 15
_DASK_LOGGERS = ("distributed.client", "tornado.application", "asyncio")


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        return printable(prefix + record.getMessage())


def set_up_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on workers' cores
    _set_up_streams()
    _set_up_warnings()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    system.set_up_command(_stop)
    _remove_abandoned_folders()


def _set_up_streams() -> None:
    # The number of a closed stream would go to the next file opened, such as the log.
    while (fd := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(fd, True)
        stream = open(fd, "w" if fd else "r", closefd=False)  # noqa: SIM115
        setattr(sys, ("stdin", "stdout", "stderr")[fd], stream)
    os.close(fd)
    for output in (sys.stdout, sys.stderr):
        if isinstance(output, io.TextIOWrapper):
            output.reconfigure(errors="backslashreplace")


def _set_up_warnings() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logger = logging.getLogger("arena")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.INFO)
    # Dask logs a traceback for each lost connection; the pool reports those that matter.
    os.environ["DASK_LOGGING__DISTRIBUTED"] = "critical"  # it sets its level as it is imported
    for name in _DASK_LOGGERS:
        logging.getLogger(name).disabled = True
    # From reading a bot's docstring, and from compiling trueskill's.
    warnings.simplefilter("ignore", SyntaxWarning)


def _stop(number: int, frame: FrameType | None) -> None:
    """Interrupt the command, and end it outright if cleaning up hangs. Its workers end with it."""
    system.call_every(_CLEAN_UP_SECONDS, lambda *_: os._exit(INTERRUPTED))
    raise KeyboardInterrupt


def _remove_abandoned_folders() -> None:
    from arena.catalog.store import default_home
    from arena.temporary import remove_abandoned

    remove_abandoned()
    remove_abandoned(default_home())
