"""Where a server keeps what, under `$ARENA_HOME`."""

import hashlib
import os
import secrets
import shutil
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from arena.catalog.store import SERVER_DATABASE
from arena.files import lock, write_private


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.ladder, self.final, self.private = path / "ladder", path / "final", path / "server"
        self.database, self.address = path / SERVER_DATABASE, self.private / "address"
        self.uploads, self.jobs = self.private / "uploads", self.private / "jobs"
        self._revision = path / "server-revision"

    def create(self) -> None:
        self.path.mkdir(0o700, parents=True, exist_ok=True)
        for folder in (self.private, self.uploads, self.jobs, self.ladder):
            folder.mkdir(0o700, exist_ok=True)

    def secret_key(self) -> bytes:
        """Return the key that signs sessions and links. A lost one only signs everyone out."""
        file = self.private / "secret-key"
        if not file.exists() or not file.read_bytes().strip():
            write_private(file, secrets.token_urlsafe(48).encode())
        return file.read_bytes().strip()

    def cookie_name(self, kind: str) -> str:
        """Return a name that no other contest uses. Browsers share cookies among a host's ports."""
        own = hashlib.sha256(b"cookies " + self.secret_key() + f" {self.path.resolve()!r}".encode())
        return f"padan-{own.hexdigest()[:10]}-{kind}"

    def note_revision(self, revision: int) -> None:
        """Keep the database's revision outside it too, by which an older copy is noticed."""
        with (
            suppress(OSError),
            open(os.open(self._revision, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file,
        ):
            file.write(b"%20d" % revision)  # in place, which works on a full disk

    def noted_revision(self) -> int:
        with suppress(OSError, ValueError):
            return int(self._revision.read_bytes())
        return 0

    def free_bytes(self) -> int:
        """Return the free space on the home's disk or the temp folder's, whichever has less."""
        return min(shutil.disk_usage(one).free for one in (self.path, tempfile.gettempdir()))

    def locked(self, name: str, wait: bool) -> ExitStack:
        """Take the lock of that name, which one process of one server may hold at a time."""
        file = self.private / f"{name}.lock"
        file.touch()
        busy = (
            f"Another server is using {self.path}. Stop it, or give this one a home of its own "
            "with ARENA_HOME."
        )
        return lock(file, None if wait else busy)


class Served:
    """The files that the pages of one run are made from. They are made again if they are lost."""

    def __init__(self, run: Path) -> None:
        self.run, self.folder = run, run / "served"
        self.leaderboard = self.folder / "leaderboard.json"
        self.board = self.folder / "board.html"
        self.games = self.folder / "games.sqlite"

    def exist(self) -> bool:
        return self.board.exists() and self.leaderboard.exists()
