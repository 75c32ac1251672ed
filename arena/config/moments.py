"""Dates and times as people type them, in a config or a roster."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, tzinfo

from arena.errors import UsageError
from arena.text import shorten

_EXAMPLES = "Write it as 2027-03-01, 1 Mar 2027 18:00 or 2027-03-01T18:00+02:00."


def read_moment(text: str) -> datetime:
    """Read a date and time. The zone is by default this machine's, and the time the day's end.

    >>> read_moment("1 Mar 2027 6pm UTC+2").astimezone(UTC).isoformat()
    '2027-03-01T16:00:00+00:00'
    """
    from dateutil import parser

    shown = f"'{shorten(text, 40)}'"
    # dateutil would read UTC+2 as two hours behind.
    plain = re.sub(r"(UTC|GMT) ?(?=[+-])", "", text.strip().upper()[:100])
    has_year_first, has_dots = re.match(r"\d{4}", plain), re.match(r"\d\d?\. ?\d", plain)
    orders = [False] if has_year_first else [True] if has_dots else [False, True]
    try:
        # A part that is left out shows as a difference between the two defaults.
        first, *others = (
            parser.parse(plain, default=default, dayfirst=order, tzinfos=_zone)
            for order in orders
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
        )
        if first.date() != others[0].date() or not re.search(r"\d{4}", plain):
            raise UsageError(f"{shown} needs a day, a month and a year of four digits. {_EXAMPLES}")
        if first.date() != others[-1].date():
            raise UsageError(f"{shown} may have its day or its month first. {_EXAMPLES}")
        if first.hour != others[0].hour:
            first = datetime.combine(first, time.max, first.tzinfo)
        return first.astimezone()
    except (ValueError, OverflowError):
        raise UsageError(f"{shown} is no date that can be read. {_EXAMPLES}") from None


def moment_or_none(text: str) -> datetime | None:
    """Read a time that a site wrote, unless it is in a form or a language that is not known."""
    with suppress(UsageError):
        return read_moment(text)
    return None


def _zone(name: str | None, offset: int | None) -> tzinfo | int | None:
    if name and offset is None:
        raise UsageError(f"The time zone {name} is not known. {_EXAMPLES}")
    return UTC if offset == 0 else offset
