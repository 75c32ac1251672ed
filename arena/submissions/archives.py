"""Unpacking a stranger's archive: only plain files, only inside one folder, and only so much."""

import lzma
import stat
import tarfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from arena.errors import ArenaError
from arena.text import shorten

MAX_BYTES = 512 * 2**20
MAX_FILES = 20_000
SUFFIXES = (".zip", ".whl", ".tar.gz", ".tgz", ".tar", ".tar.bz2", ".tar.xz")

_MAX_DEPTH = 50
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, ValueError, RuntimeError, RecursionError),
)


def unpack(archive: Path, target: Path) -> None:
    unpacker = Unpacker(target)
    try:
        if archive.suffix.lower() in (".zip", ".whl"):
            unpacker.take_zip(archive)
        else:
            with archive.open("rb") as stream:
                unpacker.take_tar(stream)
    except _DAMAGE as error:
        raise ArenaError(f"{archive.name} cannot be unpacked: {error}. Pack it again.") from None


class _BoundedHeader(tarfile.TarInfo):
    """tarfile reads a long name or an extended header whole, whatever size it claims."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "_BoundedHeader":
        header = super().frombuf(buf, encoding, errors)
        if not header.isreg() and header.size > 2**20:
            raise ValueError("an entry's header is over 1 MB")
        return header


class Unpacker:
    def __init__(self, target: Path) -> None:
        self._target = target
        self._bytes = self._files = 0
        target.mkdir(parents=True, exist_ok=True)

    def take_zip(self, archive: Path) -> None:
        with zipfile.ZipFile(archive) as opened:
            self._require_room(len(opened.infolist()), sum(m.file_size for m in opened.infolist()))
            for member in opened.infolist():
                mode = member.external_attr >> 16
                name = member.filename.replace("\\", "/")
                path = self._place(name, is_link=stat.S_ISLNK(mode))
                if path and not name.endswith("/"):
                    with opened.open(member) as content:
                        self._write(path, content, mode)

    def take_tar(self, stream: IO[bytes]) -> None:
        with tarfile.open(fileobj=stream, mode="r|*", tarinfo=_BoundedHeader) as opened:
            for member in opened:
                path = self._place(member.name, is_link=not (member.isreg() or member.isdir()))
                self._require_room(self._files, self._bytes + member.size)
                if path and member.isreg() and (content := opened.extractfile(member)):
                    self._write(path, content, member.mode)
                else:
                    self._bytes += member.size

    def _place(self, name: str, is_link: bool) -> Path | None:
        """Where a member goes; None for a link or for clutter."""
        self._files += 1
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or len(path.parts) > _MAX_DEPTH:
            raise ArenaError(
                f"The archive's entry '{shorten(name, 80)}' leads outside its folder, or lies "
                f"over {_MAX_DEPTH} deep. Pack the bot's folder alone."
            )
        clutter = "__MACOSX" in path.parts or path.name.startswith("._")
        return None if is_link or clutter or not path.parts else self._target / path

    def _write(self, path: Path, content: IO[bytes], mode: int) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            while chunk := content.read(2**20):
                self._bytes += len(chunk)
                self._require_room(self._files, self._bytes)
                file.write(chunk)
        path.chmod(0o755 if mode & 0o100 else 0o644)

    @staticmethod
    def _require_room(files: int, size: int) -> None:
        if files > MAX_FILES or size > MAX_BYTES:
            raise ArenaError(
                f"The archive unpacks to over {MAX_BYTES >> 20} MB or {MAX_FILES:,} files. "
                "Leave out what the bot does not need, such as a virtual environment."
            )
