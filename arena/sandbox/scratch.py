"""A process's private working folder."""

import os
from contextlib import suppress

from arena.sandbox.limits import SCRATCH_BYTES, SCRATCH_FILES


class Scratch:
    """It starts with a link to each of the bot's own files, so that relative paths find them."""

    def __init__(self, base: str, code: str) -> None:
        # Landlock does not guard stat(), so another bot must not be able to guess the name.
        self.path = os.path.join(base, os.urandom(16).hex())
        os.mkdir(self.path, 0o700)
        self._links = os.listdir(code)
        for name in self._links:
            os.symlink(os.path.join(code, name), os.path.join(self.path, name))
        os.utime(self.path, (0, 0))

    def usage(self, pid: int) -> tuple[float, float]:
        """Bytes and files, counted no further than the limit; infinite if they are hidden."""
        try:
            if os.stat(self.path).st_mtime == 0:
                return 0, 0
            size, files = folder_usage(self.path, SCRATCH_FILES + len(self._links))
        except FileNotFoundError:
            return 0, 0
        return size + self._deleted_bytes(pid), files - len(self._links)

    def remove(self) -> None:
        remove_tree(self.path)

    def _deleted_bytes(self, pid: int) -> int:
        """A deleted file takes space for as long as it is open or mapped."""
        sizes = {}
        with suppress(OSError):
            with open(f"/proc/{pid}/maps", errors="replace") as maps:
                for line in maps:
                    if self.path in line and line.endswith("(deleted)\n"):
                        sizes[int(line.split()[4])] = SCRATCH_BYTES // 2  # its size is hidden
            for entry in os.scandir(f"/proc/{pid}/fd"):
                with suppress(OSError):
                    if os.readlink(entry).startswith(self.path):
                        status = os.stat(entry)
                        sizes[status.st_ino] = 0 if status.st_nlink else status.st_size
        return sum(sizes.values())


def folder_usage(top: str, most_files: int) -> tuple[float, float]:
    size = files = 0
    folders = [top]
    while folders and files <= most_files:
        try:
            for entry in os.scandir(folders.pop()):
                files += 1
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                else:
                    with suppress(FileNotFoundError):
                        size += entry.stat(follow_symlinks=False).st_size
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # unreadable, or nested past the longest path
            return float("inf"), float("inf")
    return size, files


def remove_tree(path: str) -> None:
    import shutil

    try:
        shutil.rmtree(path)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):  # folders without permissions, or nested very deep
        import subprocess

        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, path], capture_output=True, check=False)
