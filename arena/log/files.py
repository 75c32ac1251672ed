"""Finds a run's log, and opens it however it has been kept."""

import codecs
import gzip
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from arena.errors import ArenaError, UsageError
from arena.log.packing import PACKED_FOLDER, SIZE_FILE, JoinedLog

GAMES_FILE = "games.jsonl"
RUN_FILE = "run.json"
JOURNAL_FILE = "journal.jsonl"
INDEX_FILE = "index.sqlite"
RESULTS = Path("results")

_GZIP = b"\x1f\x8b"


def find_run(path: Path | None = None, results: Path = RESULTS) -> Path:
    """Find the run at `path`, which may be a file in it; by default the latest under `results`.

    That is its folder, or else the file itself for a log that is kept apart from any run.
    """
    if path is None:
        if latest := _latest(results, "*/"):
            return latest
        advice = _inner_run(results, "*/*/") or "Name a folder, or use `arena run`."
        raise UsageError(f"There is no run under {results}/. {advice}")
    if PACKED_FOLDER in (path.name, path.parent.name):
        path = path.parent if path.is_dir() else path.parent.parent
    own_file = path.name in (RUN_FILE, JOURNAL_FILE, INDEX_FILE) or path == log_file(path.parent)
    run = path.parent if own_file and not path.is_dir() else path
    if not log_file(run).is_file():
        advice = _inner_run(run, "*/") or (
            f"Name a folder that `arena run` made, such as one under {results}/, or the log's "
            "own file."
        )
        raise UsageError(f"{path} is not a run's folder: it has no {GAMES_FILE}. {advice}")
    return run


def _latest(folder: Path, pattern: str) -> Path | None:
    logs = [log for run in folder.glob(pattern) if (log := log_file(run)).is_file()]
    return max(logs, key=lambda log: log.stat().st_mtime_ns).parent if logs else None


def _inner_run(folder: Path, pattern: str) -> str:
    """Suggest a run that lies further down, as those of a tuning do."""
    with suppress(OSError):
        if latest := _latest(folder, pattern):
            return f"Name one that is further down, such as {latest}."
    return ""


def log_file(run: Path) -> Path:
    """Return the path of a run's log, which may have been compressed or renamed."""
    if run.is_file():
        return run
    usual = [path for name in (GAMES_FILE, f"{GAMES_FILE}.gz") if (path := run / name).is_file()]
    if not usual and (run / RUN_FILE).is_file():
        renamed = [path for path in run.glob("*.jsonl*") if JOURNAL_FILE not in path.name]
        usual = renamed if len(renamed) == 1 else []
    return usual[0] if usual else run / GAMES_FILE


def is_packed(log: Path) -> bool:
    run = log.parent
    return any((run / name).exists() for name in (PACKED_FOLDER, SIZE_FILE)) and log == log_file(
        run
    )


@contextmanager
def open_log(path: Path) -> Iterator[IO[bytes]]:
    """Open a log for reading as UTF-8. Only a plain or packed one is quick to seek in."""
    if is_packed(path):
        with io.FileIO(require_plain(path)) as tail:
            yield io.BufferedReader(JoinedLog(tail, path.parent), 2**16)
        return
    with io.BufferedReader(io.FileIO(path), 2**18) as file:
        stream: Any = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
        try:
            encoding = _encoding(stream.peek(8))
            yield stream if encoding == "utf-8" else io.BufferedReader(_Utf8(stream, encoding))
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ArenaError(f"{path} is a damaged gzip file: {error}. Restore it.") from None


def require_plain(path: Path) -> Path:
    """Return the path of a log or journal. Raises unless its form lets it be added to."""
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(_GZIP):
        problem = "is compressed. Unpack it"
    elif _encoding(start) != "utf-8":
        problem = f"is not UTF-8 but {_encoding(start).upper()}. Save it as UTF-8"
    elif path.name not in (GAMES_FILE, JOURNAL_FILE):
        problem = f"has been renamed. Call it {GAMES_FILE}"
    else:
        return path
    raise ArenaError(f"{path} {problem}, and then the run can go on.")


def _encoding(start: bytes) -> str:
    # Zeros that a power cut has left are no sign of UTF-16.
    return json.detect_encoding(start[:8].rstrip(b"\0")).removesuffix("-sig")


class _Utf8(io.RawIOBase):
    """Text in another encoding, read as UTF-8."""

    def __init__(self, stream: IO[bytes], encoding: str) -> None:
        self._stream = stream
        self._decode = codecs.getincrementaldecoder(encoding)("replace").decode
        self._ready = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._ready and (data := self._stream.read(len(buffer))):
            self._ready = self._decode(data).encode()
        given, self._ready = self._ready[: len(buffer)], self._ready[len(buffer) :]
        buffer[: len(given)] = given
        return len(given)
