"""Makes a private copy of a hand-in, in whatever form it was handed over."""

import os
import shutil
from pathlib import Path
from urllib.parse import unquote

from arena.building.work_area import WorkArea
from arena.catalog.folders import ARCHIVE_SUFFIXES, is_url
from arena.catalog.snapshots import copy_code
from arena.errors import UsageError
from arena.submissions import archives, git
from arena.text import printable, without_password


def stem_of(source: str) -> str:
    """Return the name of a source's file, folder or repository, for a bot that brings none."""
    path = unquote(git.GitUrl.parse(source).url) if is_url(source) else os.path.abspath(source)
    name = Path(path).name
    suffixes = (*ARCHIVE_SUFFIXES, ".py", ".git")
    return next((name[: -len(end)] for end in suffixes if name.lower().endswith(end)), name)


def folder_for(source: str, area: WorkArea) -> Path:
    """Return a new path for a source's files. The bot may be named after it."""
    return area.new_folder() / (stem_of(source).lstrip(".") or "bot")


def location_of(source: str) -> str:
    """Return a source's absolute path, or its URL without a revision or a password."""
    place = (
        without_password(git.GitUrl.parse(source).url)
        if is_url(source)
        else os.path.abspath(source)
    )
    return printable(place)


def fetch(
    source: str, area: WorkArea, unpacker: archives.Unpacker, secrets: list[Path]
) -> tuple[Path, str]:
    """Copy or unpack a source, without `secrets`. Return the copy, and its commit if it has one."""
    copy, path = folder_for(source, area), Path(source)
    if is_url(source):
        return copy, git.export(git.GitUrl.parse(source), copy, area, unpacker)
    if path.is_dir():
        copy.mkdir()
        copy_code(path, copy, secrets, to_build=True)
    elif archives.is_archive(path):
        # The sandbox can open no file on some disks, such as WSL's /mnt/c.
        unpacker.unpack(archive := shutil.copyfile(path, area.new_folder() / path.name), copy)
        archive.unlink()
    elif path.is_file():
        copy_code(path, copy := copy.with_name(path.name))
    else:
        raise UsageError(f"{source} is neither a file nor a folder. Check the path.")
    inside = [] if copy.is_file() else list(copy.iterdir())
    tops = [path, copy, *(inside if len(inside) == 1 else ())]
    return copy, next(filter(None, (git.head_of(top / ".git") for top in tops)), "")
