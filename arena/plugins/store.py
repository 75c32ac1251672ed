"""Submitted bots, under `$ARENA_HOME/submissions/<name>/<number>/`."""

import fcntl
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec
import platformdirs

from arena.errors import UsageError
from arena.plugins.folders import Layout
from arena.plugins.snapshots import freeze_access_times
from arena.text import file_name, find, suggest

logger = logging.getLogger(__name__)

_RECORD = "submission.json"
_LAST_NUMBER = "last-number"


class Submission(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    name: str
    number: int
    source: str
    submitted: str
    layout: Layout

    @property
    def label(self) -> str:
        return f"{self.name}@{self.number}"


def arena_home() -> Path:
    home = os.environ.get("ARENA_HOME") or platformdirs.user_data_dir("padan-arena")
    return Path(home).expanduser().absolute()


class Store:
    """A submission appears and disappears by one rename, so none is ever half there."""

    def __init__(self) -> None:
        self._home = arena_home()
        self._folder = self._home / "submissions"

    def all(self) -> list[Submission]:
        """By name, then from the earliest to the latest."""
        found = []
        for path in self._folder.glob(f"*/*/{_RECORD}"):
            try:
                found.append(msgspec.json.decode(path.read_bytes(), type=Submission))
            except (OSError, ValueError, msgspec.DecodeError) as error:
                logger.warning("%s was skipped: %s. Submit that bot again.", path, error)
        return sorted(found, key=lambda submission: (submission.name, submission.number))

    def code(self, submission: Submission) -> Path:
        return self._place(submission) / "code"

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A work folder on the store's file system, removed afterwards."""
        self._home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".staging-", dir=self._home) as folder:
            yield Path(folder)

    def add(self, name: str, source: str, layout: Layout, code: Path) -> Submission:
        """Move `code`, which is in a staging folder, into the store."""
        draft = Path(tempfile.mkdtemp(dir=code.parent))
        freeze_access_times(code.rename(draft / "code"))
        with self._lock():
            shelf = self._folder / file_name(name)
            submission = Submission(
                name=name,
                number=_last_number(shelf) + 1,
                source=source,
                submitted=datetime.now(UTC).isoformat(timespec="seconds"),
                layout=layout,
            )
            (draft / _RECORD).write_bytes(msgspec.json.format(msgspec.json.encode(submission)))
            shelf.mkdir(parents=True, exist_ok=True)
            draft.rename(self._place(submission))
        return submission

    def withdraw(self, label: str) -> list[Submission]:
        """Remove `name@number`, or every version of `name`."""
        stored = self.all()
        labels = dict.fromkeys(text for one in stored for text in (one.name, one.label))
        if (found := find(label, labels)) is None:
            raise UsageError(f"There is no submission '{label}'. {suggest(label, labels)}")
        gone = [one for one in stored if found in (one.name, one.label)]
        shelf = self._place(gone[0]).parent
        with self.staging() as trash, self._lock():
            # A number is not used again while the name lives: old runs refer to it.
            (shelf / _LAST_NUMBER).write_text(str(_last_number(shelf)))
            for submission in gone:
                self._place(submission).rename(trash / str(submission.number))
            if not any(path.is_dir() for path in shelf.iterdir()):
                shutil.rmtree(shelf)
        return gone

    def _place(self, submission: Submission) -> Path:
        return self._folder / file_name(submission.name) / str(submission.number)

    @contextmanager
    def _lock(self) -> Iterator[None]:
        fd = os.open(self._home, os.O_RDONLY)
        try:
            fcntl.flock(fd, fcntl.LOCK_EX)
            yield
        finally:
            os.close(fd)


def _last_number(shelf: Path) -> int:
    used = [path.name for path in shelf.glob("*")]
    if _LAST_NUMBER in used:
        used.append((shelf / _LAST_NUMBER).read_text())
    return max((int(text) for text in used if text.isdecimal()), default=0)
