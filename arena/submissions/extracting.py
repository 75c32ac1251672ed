"""Writes out an archive's plain files. `archives` runs this in a confined process."""

import errno
import json
import os
import re
import shutil
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from arena.errors import ArenaError
from arena.text import listed, megabytes, shorten

_MAX_DEPTH = 50
_ENCRYPTED_FLAG, _UTF8_FLAG = 0x1, 0x800


class Job(NamedTuple):
    archive: str
    only: list[str] | None
    most_bytes: int
    most_files: int


class Outcome(NamedTuple):
    """How a job ended. It is the last line that the process prints."""

    note: str = ""
    refusal: str = ""
    too_large: int | None = None
    """The bytes counted so far, if there were too many bytes or files."""
    os_error: tuple[int, str] | None = None


class _Member(NamedTuple):
    name: str
    size: int
    mode: int
    is_file: bool
    open: Callable[[], Any]


def main(argument: bytes, *pipes: int) -> None:
    """Do a `Job` in the working folder."""
    job = Job(*json.loads(argument))
    archive = Path(job.archive)
    try:
        if archive.suffix.lower() in (".zip", ".whl"):
            outcome = _extract_zip(archive, job)
        else:
            with tarfile.open(archive) as opened:
                outcome = _extract(_tar_members(opened), job)
    except ArenaError as error:
        outcome = Outcome(refusal=str(error))
    except MemoryError:
        outcome = damaged(archive, "reading it takes too much memory")
    except Exception as error:
        outcome = damaged(archive, str(error).partition(":\n")[0])
        if isinstance(error, OSError) and error.errno and error.errno != errno.EINVAL:
            outcome = Outcome(os_error=(error.errno, str(error.strerror)))
    print(f"\n{json.dumps(outcome)}")


def damaged(archive: Path, cause: str) -> Outcome:
    return Outcome(
        refusal=f"{archive.name} cannot be unpacked: {shorten(cause, 200)}. Pack it again."
    )


def open_zip(archive: Path) -> zipfile.ZipFile:
    """Open a zip, in the likeliest encoding for the names whose encoding it does not state."""
    with suppress(UnicodeError):
        return zipfile.ZipFile(archive, metadata_encoding="utf-8")
    with zipfile.ZipFile(archive, metadata_encoding="latin-1") as opened:
        unstated = [one for one in opened.infolist() if not one.flag_bits & _UTF8_FLAG]
    names = b" ".join(one.orig_filename.encode("latin-1") for one in unstated)
    # A name or two is too little for chardet. Western words never have three accents in a row.
    is_cyrillic = re.search(rb"[\x80-\xff]{3}", names)
    return zipfile.ZipFile(archive, metadata_encoding="cp866" if is_cyrillic else "cp850")


def name_of(member: zipfile.ZipInfo, opened: zipfile.ZipFile) -> str:
    # macOS stores an accent apart from its letter, and source code does not.
    name = _stated_name(member, opened) or unicodedata.normalize("NFC", member.filename)
    return name.replace("\\", "/")


def _encoding_of(opened: zipfile.ZipFile) -> str:
    return str(opened.metadata_encoding)  # type: ignore[attr-defined]


def _stated_name(member: zipfile.ZipInfo, opened: zipfile.ZipFile) -> str:
    if member.flag_bits & _UTF8_FLAG:
        return member.filename
    # WinRAR and Info-ZIP add the name in UTF-8, in a field that zipfile reads from Python 3.12.
    checksum = zlib.crc32(member.orig_filename.encode(_encoding_of(opened)))
    head, _, rest = member.extra.partition(b"\1" + checksum.to_bytes(4, "little"))
    size = int.from_bytes(head[-2:], "little") - 5
    return rest[:size].decode() if head[-4:-2] == b"up" else ""


def _extract_zip(archive: Path, job: Job) -> Outcome:
    with open_zip(archive) as opened:
        named = {name_of(member, opened): member for member in opened.infolist()}
        names = list(named) if job.only is None else job.only
        # Virtual environments would be dropped later anyway, and would use up the limits.
        marks = [name for name in names if name.endswith("/pyvenv.cfg")][:20]
        environments = tuple(mark.removesuffix("pyvenv.cfg") for mark in marks)
        members, guessed, is_guess = [], [], _encoding_of(opened) != "utf-8"
        for name in (name for name in names if not name.startswith(environments)):
            one = named[name]
            if one.flag_bits & _ENCRYPTED_FLAG:
                raise ArenaError(
                    f"{archive.name} cannot be unpacked: it is encrypted. "
                    "Pack it without a password."
                )
            if is_guess and not (name.isascii() or _stated_name(one, opened)):
                guessed.append(shorten(name, 60))
            mode = one.external_attr >> 16
            is_file = not (stat.S_ISLNK(mode) or name.endswith("/"))
            members.append(_Member(name, one.file_size, mode, is_file, partial(opened.open, one)))
        note = (
            f"{archive.name} does not say how its file names are encoded. They were read as "
            f"{listed(guessed, 2)}. If that is wrong, give the files plain English names."
        )
        return _extract(members, job)._replace(note=note if guessed else "")


def _tar_members(opened: tarfile.TarFile) -> Iterator[_Member]:
    # extractall(filter="data") keeps links, needs chmod, and is missing from Debian 12's Python.
    for one in opened:
        yield _Member(one.name, one.size, one.mode, one.isreg(), partial(opened.extractfile, one))


def _extract(members: Iterable[_Member], job: Job) -> Outcome:
    """Write the files into the working folder, unless their stated sizes are too much."""
    files, size = [], 0
    for number, member in enumerate(members, 1):
        path = PurePosixPath(member.name)
        if path.is_absolute() or ".." in path.parts or len(path.parts) > _MAX_DEPTH:
            raise ArenaError(
                f"The archive's entry '{shorten(member.name, 80)}' leads outside its folder, or "
                f"lies over {_MAX_DEPTH} deep. Pack the bot's folder alone."
            )
        size += abs(member.size)
        if size > job.most_bytes or number > job.most_files:
            return Outcome(too_large=min(size, 2**60))
        is_clutter = "__MACOSX" in path.parts or path.name.startswith("._")
        if member.is_file and path.parts and not is_clutter:
            files.append(member)
    if size > shutil.disk_usage(".").free:  # trying would fill the disk for everyone
        raise OSError(errno.ENOSPC, f"The disk has no room to unpack {megabytes(size)}")
    for member in files:
        Path(member.name).parent.mkdir(parents=True, exist_ok=True)
        create = partial(os.open, mode=0o755 if member.mode & 0o100 else 0o644)
        with member.open() as content, open(member.name, "wb", opener=create) as file:
            shutil.copyfileobj(content, file)
    return Outcome()
