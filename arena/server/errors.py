"""The server's errors: requests that it turns down, and failures of its machine."""

import sqlite3

from django.db import OperationalError

from arena.errors import ArenaError

MACHINE_ERRORS = (OSError, OperationalError, sqlite3.OperationalError)
"""The errors of a full disk or a locked database. They are no bug, and may pass."""


class Refusal(ArenaError):
    """A request that is turned down, with a message for whoever sent it."""

    def __init__(self, status: int, message: str, retry_seconds: float | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_seconds = status, retry_seconds


def time_text(seconds: float) -> str:
    """Return a wait in words, rounded up.

    >>> time_text(20), time_text(61), time_text(7300)
    ('a minute', '2 minutes', '3 hours')
    """
    minutes = int(-(-seconds // 60))
    if minutes > 120:
        return f"{-(-minutes // 60)} hours"
    return "a minute" if minutes <= 1 else f"{minutes} minutes"
