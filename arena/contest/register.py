"""`$ARENA_HOME/class.json`: who has handed in, under which bot's name, and what became of it."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from arena.contest.people import SiteName
from arena.contest.roster import RosterRow
from arena.errors import ArenaError
from arena.files import write_private
from arena.log.files import decode_text
from arena.log.reading import refuse_newer_format
from arena.submissions.submitting import SubmitResult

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
        data = decode_text(path.read_bytes()).encode()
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


@contextmanager
def sole_writer(home: Path) -> Iterator[None]:
    home.mkdir(0o700, parents=True, exist_ok=True)
    with (home / _LOCK).open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ArenaError(
                f"Another download is being entered into {home}. Wait for it to end."
            ) from None
        yield
