"""How course sites name the entries of a download."""

import re
from typing import Literal, NamedTuple

from msgspec import Struct

from arena.text import letters, printable

_PATTERNS: dict[Literal["moodle", "canvas"], re.Pattern[str]] = {
    "moodle": re.compile(
        r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.S
    ),
    "canvas": re.compile(
        r"(?:(?P<name>|\d*[^\d_].*?)_)??(?P<late>late_)?(?P<id>\d+)_"
        r"(?:\d+_(?P<file>.+)|(?:text|link)\.html)",
        re.I | re.S,
    ),
}
SENT_AGAIN = re.compile(r"-\d{1,2}(?=\.[^.]+$|$)")
"""What Canvas adds to the name of a file that is sent again, as in `bot-1.py`."""
PARTICIPANT = re.compile(r"[^\W\d][^\d]*\s(\d+)")
"""How Moodle's worksheet gives an id, in any language: `Participant 9001`."""
_BLIND = ("participant", "teilnehmerin", "teilnehmer", "participante", "участник", "anon", "")


class SiteName(Struct, frozen=True):
    """A student as one download names them. Without a `site`, it is a file's or folder's name."""

    site: Literal["moodle", "canvas", ""]
    id: str
    name: str
    assignment: int = 0
    """Which Moodle assignment it is from, counted as they are seen. Each has new ids."""

    @property
    def is_blind(self) -> bool:
        """Whether the site withholds the name."""
        return bool(self.site) and letters(self.name) in _BLIND

    def __str__(self) -> str:
        return f"Participant {self.id}" if self.is_blind else self.name


class EntryName(NamedTuple):
    """What the name of a download's entry says."""

    who: SiteName
    file: str
    """The name that its author gave it; empty for a folder that holds their files."""
    late: bool | None = None


def read_entry_name(name: str) -> EntryName | None:
    """Take an entry's name apart, or return None if it has no site's form."""
    for site, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(name):
            who = SiteName(site, match["id"], tidy(match["name"] or ""))
            if site == "canvas":
                return EntryName(who, match["file"] or "text.html", bool(match["late"]))
            return EntryName(who, match["file"] or "")
    return None


def tidy(name: str) -> str:
    return printable(" ".join(name.split()))
