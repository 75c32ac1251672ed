"""`$ARENA_HOME/class.json`: who has handed in, under which bot's name, and what became of it."""

from contextlib import ExitStack
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from arena.classroom.people import SiteName
from arena.classroom.roster import RosterRow
from arena.errors import ArenaError
from arena.files import lock, write_private
from arena.log.reading import refuse_newer_format
from arena.submissions.submitting import SubmitResult
from arena.text import decode

_FILE, _LOCK = "class.json", "class.lock"


class LastHandIn(Struct, frozen=True):
    time: str
    """When it was checked, in UTC."""
    digest: str
    """Of its files as they came."""
    result: SubmitResult


class Student(Struct, eq=False, kw_only=True):
    name: str
    id: str = ""
    """The roster's, or else the course site's."""
    roster_key: str = ""
    alias: str = ""
    """The one that `bot` was named after."""
    bot: str = ""
    """The name that their versions are entered under. Nobody else's ever are."""
    former_bots: list[str] = []
    seen_as: list[SiteName] = []
    last: LastHandIn | None = None
    is_absent: bool = False
    """Whether they were missing from the last download that came with a roster."""

    def link(self, row: RosterRow) -> None:
        self.name, self.id, self.roster_key = row.name, row.id or self.id, row.key


class Register(Struct, kw_only=True):
    format: Literal[1] = 1
    students: list[Student] = []
    roster: list[RosterRow] = []
    """The last that was given."""
    unrecognised: list[str] = []
    """The entries of the last download that could have been any of several students'."""

    @property
    def hides_names(self) -> bool:
        """Whether the class's bots go by aliases."""
        on_roster = any(row.has_alias_column or row.alias for row in self.roster)
        return on_roster or any(student.alias for student in self.students)


def read_register(home: Path) -> Register:
    path = home / _FILE
    try:
        data = decode(path.read_bytes()).encode()
        refuse_newer_format(data, path)
        return msgspec.json.decode(data, type=Register)
    except (FileNotFoundError, NotADirectoryError):
        return Register()
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ArenaError(
            f"{path} is damaged: {error}. Restore it from a backup, or delete it and submit the "
            "latest download again."
        ) from None


def write_register(home: Path, register: Register) -> None:
    write_private(home / _FILE, msgspec.json.format(msgspec.json.encode(register)))


def sole_writer(home: Path) -> ExitStack:
    """Lock the register, or raise if another command is writing it."""
    home.mkdir(0o700, parents=True, exist_ok=True)
    (home / _LOCK).touch()
    return lock(home / _LOCK, f"Another download is being entered into {home}. Wait for it to end.")
