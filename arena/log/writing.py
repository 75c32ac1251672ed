"""Writes a run's folder so that no stop, however sudden, loses a logged game."""

import itertools
import logging
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec

from arena.errors import ArenaError, UsageError
from arena.files import lock, private_folder, write_private
from arena.log.files import GAMES_FILE, RESULTS, RUN_FILE, is_packed, log_file, require_plain
from arena.log.index import IndexWriter
from arena.log.output import OutputWriter
from arena.log.packing import PACKED_FOLDER, PART_BYTES, Parts
from arena.log.reading import GameLog
from arena.log.records import GameRecord
from arena.log.run_record import RunRecord
from arena.text import file_name, shell_word

logger = logging.getLogger(__name__)

DROPPED_FILE = "dropped.txt"
_SYNC_SECONDS = 5
_LEAST_PART_BYTES = 2**16


def require_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        resume = f", or finish the run there with `arena resume {shell_word(folder)}`"
        raise UsageError(
            f"{folder} is in use, and a run never overwrites anything. Choose a new folder"
            f"{resume if (folder / GAMES_FILE).exists() else ''}."
        )


def has_begun(folder: Path) -> bool:
    """Tell whether `folder` holds a run, and clear away one that was killed at its start."""
    log = folder / GAMES_FILE
    if (folder / RUN_FILE).exists() or (log.exists() and log.stat().st_size):
        return True
    for file in (log, *folder.glob("*.part")):
        file.unlink(missing_ok=True)
    return False


def create_run(out: Path | None, run: RunRecord, results: Path = RESULTS) -> "RunWriter":
    """Start a run in `out`, or in a new folder under `results`."""
    if out:
        require_unused(out)
    folder = private_folder(out or new_folder(run.name, results))
    # Exclusive creation settles a race between two runs for one empty folder.
    (folder / GAMES_FILE).touch(0o600, exist_ok=False)
    writer = RunWriter(folder)
    try:
        write_run(folder, run)
    except OSError:
        writer.close()
        (folder / GAMES_FILE).unlink()
        raise
    return writer


def write_run(folder: Path, run: RunRecord) -> None:
    run = msgspec.structs.replace(run, folder=os.path.realpath(folder))
    write_private(folder / RUN_FILE, msgspec.json.format(msgspec.json.encode(run)) + b"\n")


def new_folder(name: str, results: Path) -> Path:
    stem = f"{file_name(name).partition('.')[0]}-{time.strftime('%Y%m%d-%H%M%S')}"
    results.mkdir(parents=True, exist_ok=True)
    for attempt in itertools.count(1):
        folder = results / (stem if attempt == 1 else f"{stem}-{attempt}")
        with suppress(FileExistsError):
            folder.mkdir(0o700)
            break
    return folder


def open_to_append(path: Path) -> int:
    """Open a file of a run, as bytes on every platform."""
    with path.open("a+b", buffering=0) as file:
        return os.dup(file.fileno())


def append_whole(fd: int, data: bytes, path: Path, sync: bool) -> None:
    """Add all of `data` to a file of a run, or none of it."""
    written = 0
    try:
        while written < len(data):
            written += os.write(fd, data[written:])
        if sync:
            os.fsync(fd)
    except OSError as error:
        with suppress(OSError):
            os.ftruncate(fd, os.fstat(fd).st_size - written)
        raise ArenaError(
            f"Cannot write {path}: {error.strerror}. The games so far are safe.",
            command_advice=f"Free some space, then run `arena resume {shell_word(path.parent)}`.",
        ) from None


def drop_tail(fd: int, size: int, path: Path) -> None:
    """Cut a file of a run back to `size` and end its last line. What is cut off is kept."""
    with path.open("rb") as tail:
        tail.seek(max(0, size - 1))
        last, dropped = tail.read(min(size, 1)), tail.read()
    if dropped:
        side = path.with_name(DROPPED_FILE)
        with side.open("ab", buffering=0) as file:
            append_whole(file.fileno(), dropped + b"\n", side, sync=True)
        os.ftruncate(fd, size)
        logger.warning("The end of %s was cut short. It has been moved to %s.", path, side)
    if size and last != b"\n":
        append_whole(fd, b"\n", path, sync=False)


class RunWriter:
    """Adds games to a run, which it keeps locked. The kernel frees the lock however it ends."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = require_plain(log_file(folder))
        busy = f"Another process is writing the run in {folder}. Wait for it, or stop it first."
        self._held = lock(self._path, busy)
        self._fd = open_to_append(self._path)
        self._held.callback(os.close, self._fd)
        self._start = 0
        """Where the file starts in the log, which is after any parts."""
        if is_packed(self._path):
            with self._path.open("rb") as tail:
                self._start = Parts(tail, folder).tail_start
        self._size = self._start + os.fstat(self._fd).st_size
        self._packed_at: int | None = None
        self._synced = time.monotonic()
        self.output = OutputWriter(folder)
        self._lines = 0
        self._index = IndexWriter(folder) if self._size == 0 else None

    def read_back(self) -> Iterator[GameRecord]:
        """Yield the logged games. After the last, a torn line is dropped and more can be added."""
        log = GameLog(self._path)
        index = self._index = self._index or IndexWriter(self.folder)
        for game in log:
            index.add(game.id, log.game_start, log.line)
            yield game
        drop_tail(self._fd, log.whole_bytes - self._start, self._path)
        self._size, self._lines = self._start + os.fstat(self._fd).st_size, log.bookmark.lines

    def keep_packed(self) -> None:
        """Compress the log from now on, and all that it holds. It has been read back."""
        (self.folder / PACKED_FOLDER).mkdir(0o700, exist_ok=True)
        self._packed_at = self._start
        self._pack(_LEAST_PART_BYTES)

    def append(self, line: bytes, game_id: int | None = None) -> None:
        """Add a line to the log. With `game_id`, it goes into the index too."""
        sync = time.monotonic() - self._synced > _SYNC_SECONDS
        append_whole(self._fd, line, self._path, sync)
        self._lines += 1
        if self._index and game_id is not None:
            self._index.add(game_id, self._size, self._lines)
        self._size += len(line)
        self._pack(PART_BYTES)
        if sync:
            self._synced = time.monotonic()
            if self._index:
                self._index.flush()

    def flush(self) -> None:
        """Put the log and its index on disk, as is due before a long rest."""
        if self._index:
            self._index.flush()
        with suppress(OSError):
            os.fsync(self._fd)
        self._pack(_LEAST_PART_BYTES)

    def close(self) -> None:
        self.flush()
        self._held.close()

    def _pack(self, least: int) -> None:
        if self._packed_at is None or self._size - self._packed_at < least:
            return
        self._packed_at = self._size
        # On a full disk the lines stay where they are.
        with suppress(OSError), self._path.open("rb") as tail:
            os.fsync(self._fd)
            Parts(tail, self.folder).take_tail()
            os.ftruncate(self._fd, 0)
            self._start = self._size
            os.fsync(self._fd)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()
