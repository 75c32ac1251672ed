"""Writing a run's folder so that no stop, however sudden, loses a logged game."""

import fcntl
import itertools
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec

from arena.errors import ArenaError, UsageError
from arena.log.reading import GAMES_FILE, RESULTS, RUN_FILE, GameLog
from arena.log.records import RunRecord
from arena.text import file_name, printable_lines, shell_word

OUTPUT_BYTES = 2**20
_CUT_NOTE = b"\n[The bot printed more; the rest was dropped.]\n"
_SYNC_SECONDS = 5


def require_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(
            f"{folder} is in use, and a run never overwrites anything. Choose a new folder, "
            f"or finish the run there with `arena resume {shell_word(folder)}`."
        )


def create_run(out: Path | None, run: RunRecord) -> "RunWriter":
    """Start a run in `out`, or in a new folder under results/."""
    if out:
        require_unused(out)
        out.mkdir(parents=True, exist_ok=True)
    folder = out or _new_folder(run.name)
    # Exclusive creation settles a race between two runs for one empty folder.
    (folder / GAMES_FILE).touch(exist_ok=False)
    writer = RunWriter(folder)
    draft = folder / f"{RUN_FILE}.part"
    try:
        with draft.open("wb") as file:
            file.write(msgspec.json.format(msgspec.json.encode(run)) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        draft.rename(folder / RUN_FILE)
    except OSError:
        writer.close()
        draft.unlink(missing_ok=True)
        (folder / GAMES_FILE).unlink()
        raise
    return writer


def _new_folder(name: str) -> Path:
    stem = f"{file_name(name).partition('.')[0]}-{time.strftime('%Y%m%d-%H%M%S')}"
    RESULTS.mkdir(exist_ok=True)
    for attempt in itertools.count(1):
        folder = RESULTS / (stem if attempt == 1 else f"{stem}-{attempt}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


class RunWriter:
    """The one process that may add to a run. The kernel frees its lock however it ends."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._fd = os.open(folder / GAMES_FILE, os.O_RDWR | os.O_APPEND)
        try:
            fcntl.flock(self._fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(self._fd)
            raise ArenaError(
                f"Another process is writing the run in {folder}. Wait for it, or stop it first."
            ) from None
        self._size = os.fstat(self._fd).st_size
        self._synced = time.monotonic()
        self._output_room: dict[str, int] = {}

    def mend(self) -> set[int]:
        """Drop a torn last line, and return the ids of the games logged."""
        log = GameLog(self.folder)
        played = {game.id for game in log}
        self._size = log.whole_bytes
        if log.torn:
            os.ftruncate(self._fd, self._size)
        if self._size and os.pread(self._fd, 1, self._size - 1) != b"\n":
            self.append(b"\n")
        return played

    def append(self, line: bytes) -> None:
        try:
            written = 0
            while written < len(line):
                written += os.write(self._fd, line[written:])
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                os.fsync(self._fd)
                self._synced = time.monotonic()
        except OSError as error:
            with suppress(OSError):
                os.ftruncate(self._fd, self._size)
            raise ArenaError(
                f"Cannot write {self.folder / GAMES_FILE}: {error.strerror}. The games so far "
                f"are safe. Free some space, then run `arena resume {shell_word(self.folder)}`."
            ) from None
        self._size += len(line)

    def keep_output(self, bot: str, output: bytes) -> None:
        """Add to what a bot has printed. The log matters more, so a failure here is ignored."""
        if self._output_room.get(bot, 1) <= 0:
            return
        text = printable_lines(output.decode(errors="replace")).encode()
        path = self.folder / "output" / f"{file_name(bot)}.log"
        with suppress(OSError):
            path.parent.mkdir(exist_ok=True)
            with path.open("ab") as file:
                room = OUTPUT_BYTES - len(_CUT_NOTE) - file.tell()
                if room > 0:
                    kept = text[:room].decode(errors="ignore").encode()
                    file.write(kept + (_CUT_NOTE if len(text) >= room else b""))
                self._output_room[bot] = room - len(text)

    def close(self) -> None:
        with suppress(OSError):
            os.fsync(self._fd)
        os.close(self._fd)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()
