"""A process's private working folder."""

import math
import os
import stat
from contextlib import suppress

from arena.sandbox import system
from arena.sandbox.failures import OverLimit, shortage_behind
from arena.sandbox.limits import FOLDER_BYTES, FOLDER_FILES, MB
from arena.temporary import remove_tree

_MAPS_BYTES = 2 * MB
"""About 20,000 mappings. A process could make the list take gigabytes."""


class WorkingFolder:
    """A process's working folder. It links to the bot's files, so that relative paths find them."""

    def __init__(self, base: str, code: str) -> None:
        # Landlock does not guard stat(), so another bot must not be able to guess the name.
        self.path = os.path.join(base, os.urandom(16).hex())
        os.mkdir(self.path, 0o700)
        for name in os.listdir(code):
            system.link(os.path.join(code, name), os.path.join(self.path, name))
        self._linked_bytes, self._links = folder_usage(self.path, math.inf)
        os.utime(self.path, (0, 0))

    def usage(self, proc_folder: str) -> tuple[float, float]:
        """Return its bytes and files, counted up to the limit; infinite if they are hidden.

        `proc_folder` shows the files that the process holds; it is empty if that has ended.
        """
        try:
            status = os.stat(self.path)
        except FileNotFoundError:
            return 0, 0
        if status.st_mtime == 0:
            return 0, 0
        size, files = folder_usage(self.path, FOLDER_FILES + self._links)
        if proc_folder:
            size += self._deleted_bytes(proc_folder, status.st_dev)
        return size - self._linked_bytes, files - self._links

    def remove(self) -> None:
        remove_tree(self.path)

    def _deleted_bytes(self, proc_folder: str, device: int) -> int:
        """Return the size of the deleted files that take space because they are open or mapped."""
        sizes = {}
        name = os.fsencode(os.path.basename(self.path))
        with open(f"{proc_folder}/maps", "rb") as listing:
            maps = listing.read(_MAPS_BYTES + 1)
        if len(maps) > _MAPS_BYTES:
            raise OverLimit(
                f"had too many memory mappings: their list is over {_MAPS_BYTES // MB} MB"
            )
        for line in maps.split(b"\n") if name in maps else ():
            if name in line and line.endswith(b" (deleted)"):
                sizes[int(line.split()[4])] = FOLDER_BYTES // 2  # its size is hidden
        for fd in os.listdir(f"{proc_folder}/fd"):
            with suppress(FileNotFoundError):
                status = os.stat(f"{proc_folder}/fd/{fd}")
                if stat.S_ISREG(status.st_mode) and status.st_dev == device:
                    sizes[status.st_ino] = 0 if status.st_nlink else status.st_size
        return sum(sizes.values())


def folder_usage(top: str, most_files: float) -> tuple[float, float]:
    size = files = 0
    folders = [top]
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    if (files := files + 1) > most_files:
                        return size, files
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    elif not entry.is_symlink():
                        with suppress(FileNotFoundError):
                            size += entry.stat(follow_symlinks=False).st_size
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            if shortage_behind(error):
                raise
            return float("inf"), float("inf")  # unreadable, or nested past the longest path
    return size, files
