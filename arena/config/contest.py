"""The `contest` key of a config: the rules for handing in, and those of a server."""

from collections.abc import Callable
from datetime import datetime, time
from functools import partial
from typing import Any

from msgspec import Struct

from arena.config.values import Value
from arena.log.config import MAX_LIMIT, PLAY_KEYS
from arena.text import shorten

FINAL_KEYS = [*(key for key in PLAY_KEYS if key != "challengers"), "stages", "house"]
MAX_INVITE_LENGTH = 100


class Contest(Struct, frozen=True):
    """The settings under a config's `contest` key. docs/server.md explains each."""

    deadline: datetime | None = None
    allow_reference_code: bool = False
    invite: str = ""
    uploads_per_day: int = 20
    practice_per_day: int = 20
    upload_mb: int = 25
    disk_mb: int = 500
    free_disk_mb: int = 500
    games_per_bot: int = 1000
    final: Value | None = None
    """The final's settings, kept unread until its field is known."""


def read_contest(value: Value) -> Contest:
    def at_least(low: int) -> Callable[[Value], int]:
        return partial(Value.whole_number, low=low, high=MAX_LIMIT)

    readers: dict[str, Callable[[Value], Any]] = {
        "deadline": _moment,
        "allow_reference_code": Value.flag,
        "invite": partial(Value.name, limit=MAX_INVITE_LENGTH),
        **dict.fromkeys(("uploads_per_day", "upload_mb", "disk_mb"), at_least(1)),
        **dict.fromkeys(("practice_per_day", "free_disk_mb"), at_least(0)),
        "games_per_bot": at_least(2),
        "final": _final,
    }
    return Contest(**{key: readers[key](one) for key, one in value.fields(readers).items()})


def _final(value: Value) -> Value:
    value.fields(FINAL_KEYS)
    return value


def _moment(value: Value) -> datetime:
    """Read a date and time. The zone is by default this machine's, and the time the day's end."""
    text = value.text().strip().upper()
    try:
        moment = datetime.fromisoformat(text)
        is_a_day = len(text) <= len("2027-03-01")
        return (datetime.combine(moment, time.max) if is_a_day else moment).astimezone()
    except (ValueError, OverflowError):
        raise value.error(
            f"{value.key} cannot be '{shorten(value.text(), 40)}'. Write it as "
            "2027-03-01T18:00+02:00."
        ) from None
