"""Keeps `$ARENA_HOME/class.json`: the roster, who has handed in, and what became of it."""

import re
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from arena.files import lock, write_private
from arena.log.reading import stored_json
from arena.submissions.course_sites import PARTICIPANT, SiteName
from arena.submissions.submitting import SubmitResult
from arena.text import letters

_FILE, _LOCK = "class.json", "class.lock"


def plain_id(text: str) -> str:
    """Return the form in which ids are compared, since a spreadsheet takes them for numbers.

    >>> plain_id("007"), plain_id("7.0"), plain_id("AB-7")
    ('7', '7', 'ab7')
    """
    number = re.fullmatch(r"0*(\d+)([.,]0+)?", text.strip())
    return number[1] if number else letters(text)


class RosterRow(Struct, frozen=True):
    name: str
    id: str = ""
    alias: str = ""
    """A name for the student's bot, where their own is not to be published."""
    other_ids: tuple[str, ...] = ()
    """Further ids, such as a user name, an address, or Moodle's number for this assignment."""
    late: bool | None = None
    has_alias_column: bool = False

    @property
    def key(self) -> str:
        """What tells this row from the others, and is the same in next week's roster."""
        return plain_id(self.id) or letters(self.name)

    @property
    def ids(self) -> set[str]:
        """The row's ids, in every form that a download may have."""
        texts = [self.id, *self.other_ids]
        texts += [text.partition("@")[0] for text in texts]
        texts += [number[1] for number in map(PARTICIPANT.fullmatch, texts) if number]
        return set(map(plain_id, texts)) - {""}


class LastHandIn(Struct, frozen=True):
    time: str
    """When it was checked, in UTC."""
    digest: str
    """The hash of its files as they came."""
    result: SubmitResult


class Student(Struct, eq=False, kw_only=True):
    name: str
    id: str = ""
    """Their id on the roster, or else on the course site."""
    roster_key: str = ""
    alias: str = ""
    """The alias that `bot` was named after."""
    bot: str = ""
    """The name that their versions are entered under. Nobody else's ever are."""
    former_bots: list[str] = []
    seen_as: list[SiteName] = []
    last: LastHandIn | None = None
    is_absent: bool = False
    """Whether they were missing from the last download that came with a roster."""

    @property
    def bot_names(self) -> list[str]:
        """Every name that their bot has had, from the earliest."""
        return [*self.former_bots, self.bot] if self.bot else []


class Register(Struct, kw_only=True):
    format: Literal[1] = 1
    students: list[Student] = []
    roster: list[RosterRow] = []
    """The last roster that was given."""
    unrecognised: list[str] = []
    """The entries of the last download that could have been any of several students'."""

    @property
    def hides_names(self) -> bool:
        on_roster = any(row.has_alias_column or row.alias for row in self.roster)
        return on_roster or any(student.alias for student in self.students)


def read_register(home: Path) -> Register:
    mend = "Restore it from a backup, or delete it and submit the latest download again."
    try:
        with stored_json(home / _FILE, mend) as text:
            return msgspec.json.decode(text, type=Register)
    except (FileNotFoundError, NotADirectoryError):
        return Register()


def write_register(home: Path, register: Register) -> None:
    write_private(home / _FILE, msgspec.json.format(msgspec.json.encode(register)))


def sole_writer(home: Path) -> ExitStack:
    """Lock the register, or raise if another command is writing it."""
    home.mkdir(0o700, parents=True, exist_ok=True)
    (home / _LOCK).touch()
    return lock(home / _LOCK, f"Another download is being entered into {home}. Wait for it to end.")
