"""Work folders that a later command can remove if their owner is killed."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

_SUFFIX = ".padan-tmp"


class TemporaryFolder:
    """Its owner holds a lock on it, which the kernel frees however the owner ends."""

    def __init__(self, prefix: str, parent: Path | None = None) -> None:
        while True:
            self.path = Path(tempfile.mkdtemp(_SUFFIX, prefix, parent)).resolve()
            # Until it is locked, another command may take it for abandoned.
            with suppress(FileNotFoundError):
                self._lock = os.open(self.path, os.O_RDONLY)
                with suppress(OSError):  # where nothing can be locked, nothing is swept either
                    fcntl.flock(self._lock, fcntl.LOCK_EX)
                if self.path.exists():
                    return
                os.close(self._lock)

    def close(self) -> None:
        lock, self._lock = self._lock, -1
        if lock >= 0:
            remove_tree(self.path)
            os.close(lock)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


def temporary_folders(parent: Path) -> Iterator[Path]:
    return parent.glob(f"*{_SUFFIX}")


def remove_abandoned(parent: Path | None = None) -> None:
    """Remove this user's work folders whose owners have died; by default, in the temp folder."""
    with suppress(OSError):
        for path in temporary_folders(parent or Path(tempfile.gettempdir())):
            with suppress(OSError):
                _remove_if_unlocked(path)


def _remove_if_unlocked(path: Path) -> None:
    lock = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        if os.fstat(lock).st_uid == os.geteuid():
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            remove_tree(path)
    finally:
        os.close(lock)


def remove_tree(path: str | Path) -> None:
    """Never raises: a stranger's code may have filled the folder."""
    try:
        shutil.rmtree(path)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):  # folders without permissions, or nested very deep
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            with suppress(OSError):
                subprocess.run([*command, path], capture_output=True, check=False)
