"""Writing a command's files, over what that command wrote before and over nothing else."""

import gzip
import hashlib
import io
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

import platformdirs

from arena.errors import UsageError
from arena.files import private_folder, replacing
from arena.log.files import JOURNAL_FILE, RUN_FILE, log_file
from arena.log.packing import PACKED_FOLDER
from arena.report.pages import Page, Report

INDEX = "index.html"

_MARK = b'<meta name="generator" content="Padan Arena">'
_GAMES_FOLDER = re.compile("games-[0-9a-f]{8}")


class OutputFile(NamedTuple):
    """A file that a command is to write.

    A hash of what was written is kept in the user's cache folder, since a CSV file has no place
    for one. If that is lost, the file counts as someone else's.
    """

    path: Path
    command: str
    force: bool = False
    private: bool = False
    """Whether only its owner may read it."""
    has_usual_name: bool = False
    """Whether the arena chose its name. An unrecorded page of the arena's is then its own."""

    def require_free(self) -> None:
        """Raise if writing it would lose anything."""
        path = self.path
        if path.is_dir():
            raise UsageError(f"{path} is a folder. Name a file.")
        if not path.is_file() or not path.stat().st_size:
            return
        is_log = path == log_file(path.parent) or path.parent.name == PACKED_FOLDER
        if is_log or path.name in (RUN_FILE, JOURNAL_FILE):
            raise UsageError(f"{path} is a part of a run. Choose another name.")
        if self.force or self.is_as_written():
            return
        if os.path.exists(self._note(path.resolve())):
            problem = f"has been edited since `arena {self.command}` wrote it"
        elif self.has_usual_name and _is_our_page(path):
            return
        else:
            problem = f"exists, and is not known as the work of `arena {self.command}`"
        raise UsageError(f"{path} {problem}. Choose another name, or replace it with --force.")

    def is_as_written(self) -> bool:
        """Tell whether the command wrote just this content, here or in a file since moved here."""
        return os.path.exists(self._note(self._digest()))

    def write(self, text: str) -> None:
        with self.open() as file:
            file.write(text.encode())

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open a draft that takes the file's place once it is whole."""
        self.require_free()
        if self.path.exists() and (not self.path.is_file() or self.path.is_relative_to("/dev")):
            with self.path.open("wb") as stream:  # such as /dev/stdout
                yield stream
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path.resolve(), self.private) as file:
            yield file
        with suppress(OSError):
            for note in (self._note(self.path.resolve()), self._note(self._digest())):
                private_folder(note.parent)
                note.touch()

    def _digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def _note(self, written: Path | str) -> Path:
        """Return the empty file that marks that the command has written that path or content."""
        name = hashlib.sha256(os.fsencode(f"{self.command} {written}")).hexdigest()
        return platformdirs.user_cache_path("padan-arena") / "written" / name


def _is_our_page(path: Path) -> bool:
    with path.open("rb") as file:
        return _MARK in file.read(1000)


@contextmanager
def csv_file(output: OutputFile) -> Iterator[IO[str]]:
    """Open an output for text, which is compressed if its name says so."""
    path, name = output.path, output.path.name.lower()
    if not name.endswith((".csv", ".csv.gz")) and not path.exists():
        raise UsageError(f"{path} is not CSV by its name. Choose one that ends in .csv or .csv.gz.")
    with (
        output.open() as file,
        open(os.dup(file.fileno()), "wb") as raw,  # the wrappers close what they are given
        gzip.open(raw, "wb") if name.endswith(".gz") else raw as stream,
        io.TextIOWrapper(stream, "utf-8", newline="") as text,
    ):
        yield text


def report_index(folder: Path, force: bool, private: bool) -> OutputFile:
    """Return the first page of a report in `folder`. Raises if that is no place for one."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder for the report's files.")
    if log_file(folder).is_file():
        raise UsageError(
            f"{folder} is a run's folder, whose seed and log must not be published with the "
            f"report. Name another, such as {folder / 'site'}."
        )
    return OutputFile(folder / INDEX, "report", force, private, has_usual_name=True)


def write_folder(index: OutputFile, report: Report) -> Page:
    """Write a report's files. An earlier one stays whole until this is, and then goes."""
    folder = index.path.parent
    # Under a new name, so that no browser's cache can mix the games of two reports.
    games = folder / f"games-{secrets.token_hex(4)}"
    games.mkdir(0o700 if index.private else 0o777, parents=True)
    try:
        for name, text in report.files():
            (games / name).write_text(text, "utf-8")
        page = report.index(games.name)
        index.write(page.html)
    except BaseException:
        shutil.rmtree(games, ignore_errors=True)
        raise
    for earlier in folder.iterdir():
        if earlier != games and _GAMES_FOLDER.fullmatch(earlier.name):
            shutil.rmtree(earlier)
    return page
