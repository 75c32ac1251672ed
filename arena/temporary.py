"""Work folders that a later command can remove if their owner is killed."""

import shutil
import stat
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from arena.errors import ArenaError
from arena.files import lock
from arena.sandbox import system

_SUFFIX = ".padan-tmp"


class TemporaryFolder:
    """A work folder that is locked while it is in use, and removed when it is closed."""

    def __init__(self, prefix: str, parent: Path | None = None) -> None:
        while True:
            self.path = Path(tempfile.mkdtemp(_SUFFIX, prefix, parent)).resolve()
            self._held = ExitStack()
            with suppress(OSError):  # where nothing can be locked, nothing is swept either
                self._held = lock(self.path)
            if self.path.exists():  # until it was locked, another command could sweep it
                break
            self._held.close()
        self._held.callback(remove_tree, self.path)

    def close(self) -> None:
        self._held.close()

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
            with suppress(OSError, ArenaError):
                found = path.lstat()
                if stat.S_ISDIR(found.st_mode) and system.is_own(found):
                    with lock(path, if_busy="It is in use."):
                        remove_tree(path)


def remove_tree(path: str | Path) -> None:
    """Remove a folder and all in it. It never raises, whatever a stranger's code put there."""
    try:
        shutil.rmtree(path)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):  # folders without permissions, or nested very deep
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            with suppress(OSError):
                subprocess.run([*command, path], capture_output=True, check=False)
