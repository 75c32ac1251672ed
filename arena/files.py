"""Writes files whole or not at all, copies and locks them, and keeps them to their owner."""

import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from arena.errors import ArenaError
from arena.sandbox import system


@contextmanager
def replacing(path: Path, private: bool) -> Iterator[IO[bytes]]:
    """Open a draft that takes the place of `path` once it is whole and on disk."""
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        error.filename = str(path) if error.filename == str(draft) else error.filename
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def write_private(path: Path, content: bytes) -> None:
    with replacing(path, private=True) as file:
        file.write(content)


def _copy_file(source: str, target: str) -> None:
    # As shutil.copy2, which from Python 3.12 makes a call that Wine 8 lacks.
    shutil.copyfile(source, target)
    shutil.copystat(source, target)


def copy_tree(
    source: Path | str, target: Path, copy: Callable[[str, str], object] = _copy_file
) -> Path:
    """Copy a folder's contents into `target`. A failure keeps its errno, which shutil's loses."""
    try:
        return shutil.copytree(source, target, copy_function=copy, dirs_exist_ok=True)
    except shutil.Error as failures:
        if code := re.match(r"\[Errno (\d+)\]", failures.args[0][0][2]):
            raise OSError(int(code[1]), os.strerror(int(code[1]))) from None
        raise


def zip_of(files: Mapping[str, bytes]) -> bytes:
    """Pack files, by their paths in the zip."""
    import io
    import zipfile

    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return content.getvalue()


def lock(path: Path, if_busy: str | None = None) -> ExitStack:
    """Lock a file or folder that exists, until the result is closed or this process ends.

    It waits for another holder, or else raises an `ArenaError` that says `if_busy`.
    """
    if (held := system.take_lock(path, wait=if_busy is None)) is None:
        raise ArenaError(str(if_busy))
    return held


def private_folder(folder: Path) -> Path:
    """Make a folder, if need be, and close it to all but its owner."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with suppress(PermissionError):  # it is another user's, or its file system has no modes
        folder.chmod(0o700)
    return folder
