"""A ladder's log, whose earlier lines are compressed into parts. See docs/log.md.

The parts and then `games.jsonl`, the *tail*, read as one text, so offsets survive packing. Lines
are written to a part before the tail is emptied. So each part is named by a hash of its first
bytes too, by which a tail that is in the parts already is known.
"""

import bz2
import hashlib
import io
import os
import re
from bisect import bisect_right
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from arena.errors import ArenaError
from arena.files import write_private

PACKED_FOLDER = "packed-games"
SIZE_FILE = "packed-size.txt"
"""How much has been packed, by which lost parts are noticed."""
PART_BYTES = 2**19
"""The size of a part's lines. A replay unpacks one part."""
# They hold the first game's id.
_HEAD_BYTES = 64
_NAME = re.compile(r"[0-9]{14}-[0-9]{14}-[0-9a-f]{16}\.jsonl\.bz2")


class Parts:
    """The parts beside a `tail`, as they are now."""

    def __init__(self, tail: IO[bytes], run: Path) -> None:
        self._tail, self._folder = tail, run / PACKED_FOLDER
        # In this order, since the tail may be packed meanwhile.
        self._head, packed = self._read_tail(0, _HEAD_BYTES), _packed_size(run)
        names = os.listdir(self._folder) if self._folder.is_dir() else []
        self._names = sorted(filter(_NAME.fullmatch, names))
        self.end = _span(self._names[-1]).stop if self._names else 0
        if self.end < packed:
            raise ArenaError(
                f"{self._folder} lacks the part from byte {self.end:,}, as a .jsonl.bz2 file. "
                f"Restore it. To play its games again instead, delete {run / SIZE_FILE}."
            )
        ending = _ending(self._head)
        copies = (_span(name).start for name in self._names if name.endswith(ending))
        self.tail_start = next(copies, self.end)

    def piece_at(self, offset: int) -> tuple[int, bytes] | None:
        """Return some of the log that holds `offset`, with its start; None if it has just moved."""
        if offset >= self.end:
            data = self._read_tail(offset - self.tail_start, PART_BYTES // 4)
            is_same = self._read_tail(0, _HEAD_BYTES) == self._head
            return (offset, data if self._head else b"") if is_same else None
        name = self._names[bisect_right(self._names, f"{offset + 1:014}") - 1]
        if offset not in (span := _span(name)):
            raise ArenaError(f"{self._folder} lacks the part from byte {offset:,}. Restore it.")
        data = (self._folder / name).read_bytes()
        try:
            data = bz2.decompress(data)
        except (OSError, ValueError):
            data = b""
        if len(data) != len(span):
            raise ArenaError(f"{self._folder / name} is damaged. Restore it.")
        return span.start, data

    def take_tail(self) -> None:
        """Put the tail's lines on disk as parts. Only then may the tail be emptied."""
        self._tail.seek(self.end - self.tail_start)
        while data := self._tail.read(PART_BYTES) + self._tail.readline():
            name = f"{self.end:014}-{self.end + len(data):014}{_ending(data[:_HEAD_BYTES])}"
            write_private(self._folder / name, bz2.compress(data))
            folder = os.open(self._folder, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
            self.end += len(data)
        write_private(self._folder.with_name(SIZE_FILE), b"%d\n" % self.end)

    def _read_tail(self, offset: int, size: int) -> bytes:
        self._tail.seek(offset)
        return self._tail.read(size)


class JoinedLog(io.RawIOBase):
    """The parts and the tail as one stream, which may be read while it is being packed."""

    def __init__(self, tail: IO[bytes], run: Path) -> None:
        self._tail, self._run, self._parts = tail, run, Parts(tail, run)
        self._offset = self._start = 0
        self._data = b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._offset = offset + self._offset * (whence == os.SEEK_CUR)
        return self._offset

    def readinto(self, buffer: Any) -> int:
        if not 0 <= self._offset - self._start < len(self._data):
            while (piece := self._parts.piece_at(self._offset)) is None:
                self._parts = Parts(self._tail, self._run)
            self._start, self._data = piece
        at = self._offset - self._start
        given = self._data[at : at + len(buffer)]
        buffer[: len(given)] = given
        self._offset += len(given)
        return len(given)


def _packed_size(run: Path) -> int:
    with suppress(FileNotFoundError, ValueError):
        return int((run / SIZE_FILE).read_bytes())
    return 0


def _span(name: str) -> range:
    start, end, _ = name.split("-")
    return range(int(start), int(end))


def _ending(head: bytes) -> str:
    return f"-{hashlib.blake2b(head, digest_size=8).hexdigest()}.jsonl.bz2"
