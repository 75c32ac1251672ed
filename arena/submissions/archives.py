"""Unpacking a stranger's archive: only plain files, only inside one folder, and only so much."""

import bz2
import errno
import gzip
import io
import lzma
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Container
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from arena.errors import ArenaError
from arena.submissions.zip_names import member_names
from arena.text import listed, megabytes, shorten

MAX_BYTES = 512 * 2**20
MAX_FILES = 20_000
SUFFIXES = (".zip", ".whl", ".tar.gz", ".tgz", ".tar", ".tar.bz2", ".tar.xz")

_MAX_DEPTH = 50
_CHUNK_BYTES = _HEADER_BYTES = 2**20
_ALL_HEADERS_BYTES = 64 * 2**20
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, lzma.LZMAError),
    *(EOFError, ValueError, RuntimeError, RecursionError),
)
_DECOMPRESSORS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_UNSUPPORTED = {b"7z\xbc\xaf": "7z", b"Rar!\x1a": "RAR"}


def is_archive(path: Path) -> bool:
    """Wheels aside, which are installed whole."""
    return path.suffix != ".whl" and path.name.lower().endswith(SUFFIXES) and path.is_file()


def names_in_zip(archive: Path) -> list[str] | None:
    """None if it is no zip that can be read."""
    with suppress(*_DAMAGE, OSError), zipfile.ZipFile(archive) as opened:
        return member_names(opened.infolist())[0]
    return None


def is_wheel_of(wheel: Path, group: str) -> bool:
    """Whether it has entry points in `group`, and so is no mere library."""
    with suppress(*_DAMAGE, OSError), zipfile.ZipFile(wheel) as opened:
        for member in opened.infolist():
            if member.filename.endswith(".dist-info/entry_points.txt"):
                with opened.open(member) as content:
                    return group.encode() in _reader(member, content)()
    return False


def unsupported_kind(file: Path) -> str | None:
    start = _start_of(file)
    return next((kind for magic, kind in _UNSUPPORTED.items() if start.startswith(magic)), None)


def _start_of(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(8)


class _Rationed(io.RawIOBase):
    """tarfile reads a long name or an extended header whole, whatever size it claims. Its hooks
    differ between versions of Python, so the bound is on the stream that it reads."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.left = _HEADER_BYTES
        self.total = 0

    def read(self, size: int = -1) -> bytes:
        if not 0 <= size <= self.left:
            raise ValueError("an entry's header is over 1 MB")
        data = self._stream.read(size)
        self.left -= len(data)
        self.total += len(data)
        return data


class Unpacker:
    """The limits are on all that it unpacks, so archives inside an archive gain nothing."""

    def __init__(self, only: Container[str] | None = None, room_bytes: int | None = None) -> None:
        """Of a zip, it takes `only` the members of these names. `room_bytes` is a quota."""
        self._only, self._room_bytes, self._bytes, self._files = only, room_bytes, 0, 0
        self.notes: list[str] = []

    def unpack(self, archive: Path, target: Path) -> None:
        if kind := unsupported_kind(archive):
            raise ArenaError(f"{archive.name} is really a {kind} archive. Pack the bot as a zip.")
        target.mkdir(parents=True, exist_ok=True)
        start = _start_of(archive)
        try:
            if archive.suffix.lower() in (".zip", ".whl"):
                self._take_zip(archive, target)
                return
            opener = next(
                (way for key, way in _DECOMPRESSORS.items() if start.startswith(key)), None
            )
            with opener(archive) if opener else archive.open("rb") as stream:
                self.take_tar(stream, target)
        except (*_DAMAGE, OSError) as error:
            if isinstance(error, OSError) and error.errno:
                raise
            advice = "without a password" if "password" in str(error) else "again"
            cause = "it is encrypted" if "password" in str(error) else shorten(str(error), 200)
            raise ArenaError(
                f"{archive.name} cannot be unpacked: {cause}. Pack it {advice}."
            ) from None

    def take_tar(self, stream: IO[bytes], target: Path) -> None:
        target.mkdir(parents=True, exist_ok=True)
        rationed, contents = _Rationed(stream), 0
        with tarfile.open(fileobj=rationed, mode="r|") as opened:
            while member := opened.next():
                opened.members.clear()  # type: ignore[attr-defined]
                opened.pax_headers = {}
                path = self._place(member.name, is_link=not (member.isreg() or member.isdir()))
                self._require_room(self._files, self._bytes + abs(member.size))
                contents += member.size
                if member.size < 0 or rationed.total - contents > _ALL_HEADERS_BYTES:
                    raise ValueError("its entries' headers are too long")
                rationed.left = member.size + _HEADER_BYTES
                content = opened.extractfile(member) if member.isreg() else None
                if path and content:
                    self._write(target / path, partial(content.read, _CHUNK_BYTES), member.mode)
                else:
                    self._bytes += member.size
                # What the entry claims and does not use must not go to the next header.
                opened.fileobj.seek(opened.offset)
                rationed.left = _HEADER_BYTES

    def _take_zip(self, archive: Path, target: Path) -> None:
        with zipfile.ZipFile(archive) as opened:
            names, guessed = member_names(opened.infolist())
            members = [
                (name, member)
                for name, member in zip(names, opened.infolist(), strict=True)
                if self._only is None or name in self._only
            ]
            unwanted = _environments([name for name, _ in members])
            members = [(name, member) for name, member in members if not name.startswith(unwanted)]
            size = sum(member.file_size for _, member in members)
            self._require_room(self._files + len(members), self._bytes + size)
            if size > shutil.disk_usage(target).free:  # trying would fill the disk for everyone
                raise OSError(errno.ENOSPC, f"The disk has no room to unpack {megabytes(size)}")
            for name, member in members:
                mode = member.external_attr >> 16
                path = self._place(name, is_link=stat.S_ISLNK(mode))
                if path and not name.endswith("/"):
                    with opened.open(member) as content:
                        self._write(target / path, _reader(member, content), mode)
        if guessed:
            self.notes.append(
                f"{archive.name} does not say how its file names are encoded. They were read as "
                f"{listed((shorten(name, 60) for name in guessed), 2)}. If that is wrong, give "
                "the files plain English names."
            )

    def _place(self, name: str, is_link: bool) -> PurePosixPath | None:
        """Where a member goes; None for a link or for clutter."""
        self._files += 1
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or len(path.parts) > _MAX_DEPTH:
            raise ArenaError(
                f"The archive's entry '{shorten(name, 80)}' leads outside its folder, or lies "
                f"over {_MAX_DEPTH} deep. Pack the bot's folder alone."
            )
        clutter = "__MACOSX" in path.parts or path.name.startswith("._")
        return None if is_link or clutter or not path.parts else path

    def _write(self, path: Path, read: Callable[[], bytes], mode: int) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            while chunk := read():
                self._bytes += len(chunk)
                self._require_room(self._files, self._bytes)
                file.write(chunk)
        path.chmod(0o755 if mode & 0o100 else 0o644)

    def _require_room(self, files: int, size: int) -> None:
        if self._room_bytes is not None and size > self._room_bytes:
            raise ArenaError(
                f"It unpacks to {megabytes(size)} or more, and there is room for "
                f"{megabytes(self._room_bytes)}. Delete earlier versions, or leave out what the "
                "bot does not need."
            )
        if files > MAX_FILES or size > MAX_BYTES:
            raise ArenaError(
                f"The archive unpacks to over {MAX_BYTES >> 20} MB or {MAX_FILES:,} files. "
                "Leave out what the bot does not need, such as a virtual environment."
            )


def _environments(names: list[str]) -> tuple[str, ...]:
    """Virtual environments would be dropped later anyway, and would use up the limits."""
    marks = [name for name in names if name.endswith("/pyvenv.cfg")][:20]
    return tuple(mark.removesuffix("pyvenv.cfg") for mark in marks)


def _reader(member: zipfile.ZipInfo, content: Any) -> Callable[[], bytes]:
    if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return partial(content.read, _CHUNK_BYTES)
    # With any other method, zipfile expands all that it has read at once.
    content.MIN_READ_SIZE = 32
    return partial(content.read1, 32 if member.compress_type == zipfile.ZIP_BZIP2 else 1024)
