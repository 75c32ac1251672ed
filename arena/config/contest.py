"""The `contest` key of a config: the rules for handing in."""

from collections.abc import Callable
from datetime import datetime, time
from typing import Any

from msgspec import Struct

from arena.config.values import Value
from arena.text import shorten


class Contest(Struct, frozen=True):
    deadline: datetime | None = None
    allow_reference_code: bool = False


def read_contest(value: Value) -> Contest:
    readers: dict[str, Callable[[Value], Any]] = {
        "deadline": _moment,
        "allow_reference_code": Value.flag,
    }
    return Contest(**{key: readers[key](one) for key, one in value.fields(readers).items()})


def _moment(value: Value) -> datetime:
    """Without a zone it is in this machine's, and without a time at the end of the day."""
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
