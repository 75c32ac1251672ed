"""What course sites and rosters call a person, and when two such names may be one."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from arena.text import letters

Site = Literal["moodle", "canvas", ""]

_BLIND = ("participant", "teilnehmerin", "teilnehmer", "participante", "участник", "anon", "")


class SiteName(Struct, frozen=True):
    """A student as one download names them. Without a `site`, it is a file's or folder's name."""

    site: Site
    id: str
    name: str
    assignment: int = 0
    """Moodle numbers its students anew for each assignment. This counts those that were seen."""

    @property
    def is_blind(self) -> bool:
        """Whether the site withholds the name."""
        return bool(self.site) and letters(self.name) in _BLIND

    @property
    def spellings(self) -> frozenset[str]:
        return frozenset() if self.is_blind else spellings(self.name)

    @property
    def roster_id(self) -> str:
        """What to look for among a roster's ids. A file may be named after one."""
        return plain_id(self.id or self.name)

    def __str__(self) -> str:
        return f"Participant {self.id}" if self.is_blind else self.name


def words_of(name: str) -> list[str]:
    return list(filter(None, map(letters, re.split(r"[\s,._-]+", name))))


@lru_cache(maxsize=4096)
def spellings(name: str) -> frozenset[str]:
    """Two names may be one person's if they share any.

    >>> sorted(spellings("Lee, Sam")), sorted(spellings("leesam"))
    (['leesam', 'samlee'], ['leesam'])
    """
    words = words_of(name)
    return frozenset("".join(words[at:] + words[:at]) for at in range(len(words)))


def plain_id(text: str) -> str:
    """The same for an id that a spreadsheet has taken for a number.

    >>> plain_id("007"), plain_id("7.0"), plain_id("AB-7")
    ('7', '7', 'ab7')
    """
    number = re.fullmatch(r"0*(\d+)([.,]0+)?", text.strip())
    return number[1] if number else letters(text)


def first_name_first(name: str) -> str:
    """
    >>> first_name_first("Lee, Sam")
    'Sam Lee'
    """
    last, _, first = name.partition(",")
    return f"{first.strip()} {last.strip()}".strip() if name.count(",") == 1 else name
