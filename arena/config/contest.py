"""The `contest` key of a config: the rules for handing in, and those of a server."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from arena.config.moments import read_moment
from arena.config.values import Value
from arena.log.config import MAX_LIMIT, PLAY_KEYS

FINAL_KEYS = [*(key for key in PLAY_KEYS if key != "challengers"), "stages", "house"]
MAX_INVITE_LENGTH = 100


class StatedMark(NamedTuple):
    beat: Value
    """The bot to beat, kept unread until marks are decided."""
    points: float


class Contest(Struct, frozen=True):
    """The settings under a config's `contest` key. docs/server.md explains each."""

    deadline: datetime | None = None
    allow_reference_code: bool = False
    invite: str = ""
    uploads_per_day: int = 20
    practice_per_day: int = 20
    tries_per_day: int = 300
    tables: int = 100
    play_seconds: int = 600
    upload_mb: int = 25
    disk_mb: int = 500
    free_disk_mb: int = 500
    games_per_bot: int = 1000
    final: Value | None = None
    """The final's settings, kept unread until its field is known."""
    marks: tuple[StatedMark, ...] = ()
    roster: Path | None = None


def read_contest(value: Value) -> Contest:
    def at_least(low: int) -> Callable[[Value], int]:
        return partial(Value.whole_number, low=low, high=MAX_LIMIT)

    readers: dict[str, Callable[[Value], Any]] = {
        "deadline": _moment,
        "allow_reference_code": Value.flag,
        "invite": partial(Value.name, limit=MAX_INVITE_LENGTH),
        **dict.fromkeys(("uploads_per_day", "play_seconds", "upload_mb", "disk_mb"), at_least(1)),
        **dict.fromkeys(
            ("practice_per_day", "tries_per_day", "tables", "free_disk_mb"), at_least(0)
        ),
        "games_per_bot": at_least(2),
        "final": _final,
        "marks": _marks,
        "roster": Value.path,
    }
    return Contest(**{key: readers[key](one) for key, one in value.fields(readers).items()})


def _final(value: Value) -> Value:
    value.fields(FINAL_KEYS)
    return value


def _moment(value: Value) -> datetime:
    with value.blamed():
        return read_moment(value.text())


def _marks(value: Value) -> tuple[StatedMark, ...]:
    marks = []
    for item in value.items():
        fields = item.fields(StatedMark._fields) if item.is_mapping else {}
        if len(fields) < len(StatedMark._fields):
            raise item.error("Write each mark as: {beat: greedy, points: 40}")
        points = fields["points"].text().strip()
        if not re.fullmatch(r"\d{1,6}(\.\d{1,4})?", points, re.ASCII):
            raise fields["points"].error("`points` must be a number from 0 up, such as 40 or 2.5.")
        marks.append(StatedMark(fields["beat"], float(points)))
    return tuple(marks)
