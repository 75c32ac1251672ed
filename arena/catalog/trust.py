"""Remembers which files and folders a user has called their own."""

import hashlib
import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from arena.catalog.folders import is_archive_or_wheel
from arena.errors import UsageError
from arena.files import lock, private_folder, write_private


class Trust:
    """The paths whose code may run without `strict`. Each has a file in the store's `trusted/`.

    That file is named by a hash with a key from the user's settings folder, so a store that came
    in a download trusts nothing.
    """

    def __init__(self, home: Path) -> None:
        self._folder = home / "trusted"
        self._key_file = platformdirs.user_config_path("padan-arena") / "trust-key"

    def add(self, path: Path) -> None:
        """Trust a file, or a folder and all that it will hold, except for archives."""
        real = _existing(path)
        if any(place.is_relative_to(real) for place in _shared_places()):
            raise UsageError(
                f"{real} is where other people's files arrive too, or holds such a place. Give "
                "your bot a folder of its own, and trust that."
            )
        self._key_file.parent.mkdir(0o700, parents=True, exist_ok=True)
        with lock(self._key_file.parent):
            if not self._key_file.exists():
                write_private(self._key_file, secrets.token_hex(32).encode())
        self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        private_folder(self._folder)
        write_private(self._entry(real), os.fsencode(real))

    def forget(self, path: Path) -> None:
        if (trusted := self.covering(path)) is None:
            raise UsageError(f"{path} is not trusted.")
        if trusted != path.resolve():
            raise UsageError(f"{path} is trusted as a part of {trusted}. Forget that instead.")
        self._entry(trusted).unlink()

    def covering(self, path: Path) -> Path | None:
        """Return `path` if it is trusted, or else a trusted folder that holds it."""
        real = _existing(path)
        places = [real] if is_archive_or_wheel(real) else [real, *real.parents]
        return next(filter(self.has, places), None)

    def has(self, path: Path) -> bool:
        """Tell whether just this path is trusted."""
        with suppress(OSError):
            return self._entry(path.resolve()).exists()
        return False

    def _entry(self, real: Path) -> Path:
        # Another folder or archive that takes this one's place is not trusted. An edited file is.
        which = str(real.stat().st_ino) if real.is_dir() else ""
        if is_archive_or_wheel(real):
            with real.open("rb") as file:
                which = hashlib.file_digest(file, "sha256").hexdigest()
        text = os.fsencode(f"{which} {os.path.normcase(real)}")
        return self._folder / hmac.new(self._key_file.read_bytes(), text, "sha256").hexdigest()


def _existing(path: Path) -> Path:
    if not os.path.exists(path):
        raise UsageError(f"{path} does not exist. Check the path.")
    return path.resolve()


def _shared_places() -> list[Path]:
    places = platformdirs.user_downloads_dir(), platformdirs.user_desktop_dir()
    return [Path(place).resolve() for place in (*places, Path.home(), tempfile.gettempdir())]
