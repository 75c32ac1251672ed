"""Keeps `$ARENA_HOME/class.json`: the people and teams, their hand-ins, and the roster."""

import re
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType

from arena.files import lock, write_private
from arena.log.reading import stored_json
from arena.submissions.course_sites import PARTICIPANT, SITES_WITH_TIMES, Site, SiteName
from arena.submissions.submitting import SubmitResult
from arena.text import fold, letters

_FILE, _LOCK = "class.json", "class.lock"


def plain_id(text: str) -> str:
    """Return the form in which ids are compared, since a spreadsheet takes them for numbers.

    >>> plain_id("007"), plain_id("7.0"), plain_id("AB-7")
    ('7', '7', 'ab7')
    """
    number = re.fullmatch(r"0*(\d+)([.,]0+)?", text.strip())
    return number[1] if number else letters(text)


def team_key(name: str) -> str:
    return fold(name).rstrip(".")


class RosterRow(Struct, frozen=True):
    """One person on a roster. What is unset has no column there, and stays as it was."""

    name: str
    id: str = ""
    alias: str = ""
    """A name for the student's bot, where their own is not to be published."""
    other_ids: tuple[str, ...] = ()
    """Further ids, such as a user name or an address."""
    late: bool | None = None
    """What the site says of the hand-in."""
    has_alias_column: bool = False
    participant: str = ""
    """Moodle's id for this assignment, such as `Participant 9001`."""
    sent: datetime | None = None
    """When Moodle last got something from them."""
    team: str | UnsetType = UNSET
    stated_late: bool | UnsetType | None = UNSET
    """What the teacher says of the hand-in."""
    extension: datetime | UnsetType | None = UNSET

    @property
    def key(self) -> str:
        """What tells this row from the others."""
        return plain_id(self.id) or letters(self.name)

    @property
    def is_nameless(self) -> bool:
        return self.name in (self.id, self.participant)

    @property
    def lasting_ids(self) -> set[str]:
        """The ids that are the same in next week's roster."""
        texts = [text for text in (self.id, *self.other_ids) if text != self.participant]
        addresses = {text.lower() for text in texts if "@" in text}
        users = (text.partition("@")[0] for text in addresses)
        return set(map(plain_id, [*texts, *users])) - {""} | addresses

    @property
    def moodle_id(self) -> str:
        number = PARTICIPANT.fullmatch(self.participant)
        return plain_id(number[1]) if number else ""

    @property
    def ids(self) -> set[str]:
        """The row's ids, in every form that a download may have."""
        typed = (PARTICIPANT.fullmatch(text) for text in self.other_ids if " " in text)
        numbers = {plain_id(number[1]) for number in typed if number}
        return (self.lasting_ids | numbers | {self.moodle_id}) - {""}


class LastHandIn(Struct, frozen=True):
    time: str
    """When it was checked, in UTC."""
    digest: str
    """The hash of its files as they came."""
    result: SubmitResult


class Author(Struct, eq=False, kw_only=True):
    """Whoever has one bot: a team, or a student who is in none."""

    name: str
    id: str = ""
    """A student's id on the roster, or else on the course site."""
    alias: str = ""
    """The alias that `bot` was named after."""
    bot: str = ""
    """The name that their versions are entered under. Nobody else's ever are."""
    former_bots: list[str] = []
    last: LastHandIn | None = None
    is_absent: bool = False
    """Whether they were missing from the last download that came with a roster."""
    site: Site = ""
    replies: list[str] = []
    """The paths under which the site of their last hand-in takes feedback back."""
    digests: list[str] = []
    """The hash of each hand-in of theirs in that download."""
    retired: str = ""
    """The version that was withdrawn because nobody is credited with this bot any more."""

    @property
    def bot_names(self) -> list[str]:
        """Every name that their bot has had, from the earliest."""
        return [*self.former_bots, self.bot] if self.bot else []


class Team(Author, eq=False, kw_only=True):
    is_on_roster: bool = True
    """False for people whom a download shows to have handed in together."""


class Student(Author, eq=False, kw_only=True):
    roster_key: str = ""
    ids: list[str] = []
    """The lasting ids that rosters have given them, as they are compared."""
    seen_as: list[SiteName] = []
    team: str = ""
    late: bool | None = None
    """The teacher's word on whether they were late, which goes before the site's."""
    extension: datetime | None = None


class Register(Struct, kw_only=True):
    format: Literal[1, 2] = 2
    """Format 1 has no teams, and lacks only fields that have defaults."""
    students: list[Student] = []
    teams: list[Team] = []
    roster: list[RosterRow] = []
    """The last roster that was given."""
    unrecognised: list[str] = []
    """The entries of the last download that could have been any of several students'."""

    @property
    def authors(self) -> list[Author]:
        return [*self.students, *self.teams]

    @property
    def hides_names(self) -> bool:
        on_roster = any(row.has_alias_column or row.alias for row in self.roster)
        return on_roster or any(author.alias for author in self.authors)

    def team(self, name: str) -> Team | None:
        return next(
            (team for team in self.teams if name and team_key(team.name) == team_key(name)), None
        )

    def author_for(self, student: Student) -> Author:
        """Return whose bot the student is credited with."""
        return self.team(student.team) or student

    def extension(self, student: Student) -> datetime | None:
        """Return the longest extension of the student and of their team."""
        members = self.members(self.author_for(student))
        return max(filter(None, (one.extension for one in members)), default=None)

    def lateness(self, student: Student, told: bool | None, time: str | None) -> bool | None:
        """Correct what the site has `told` of a hand-in that was sent or entered at `time`."""
        if student.late is not None:
            return student.late
        if not (told and time and (extension := self.extension(student))):
            return told
        if datetime.fromisoformat(time) <= extension:
            return False
        return True if self.author_for(student).site in SITES_WITH_TIMES else None

    def members(self, author: Author) -> list[Student]:
        """Return the students who are credited with the author's bot."""
        if isinstance(author, Student):
            return [] if author.team else [author]
        return [student for student in self.students if student.team == author.name]


def read_register(home: Path) -> Register:
    mend = "Restore it from a backup, or delete it and submit the latest download again."
    try:
        with stored_json(home / _FILE, mend, newest=2) as text:
            return msgspec.json.decode(text, type=Register)
    except (FileNotFoundError, NotADirectoryError):
        return Register()


def write_register(home: Path, register: Register) -> None:
    register.format = 2
    write_private(home / _FILE, msgspec.json.format(msgspec.json.encode(register)))


def sole_writer(home: Path) -> ExitStack:
    """Lock the register, or raise if another command is writing it."""
    home.mkdir(0o700, parents=True, exist_ok=True)
    (home / _LOCK).touch()
    return lock(home / _LOCK, f"Another download is being entered into {home}. Wait for it to end.")
