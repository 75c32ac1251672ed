"""The settings that a server was started with, which both its processes share."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from arena.building.preparing import Preparer
from arena.config.contest import Contest
from arena.context import Context
from arena.server.config import ServerConfig
from arena.server.home import Home

MB = 2**20
NICENESS = 10
"""That of games and checks, so that pages come first. A bot's limits count only its own time."""


@dataclass(frozen=True, kw_only=True)
class Setup:
    config: ServerConfig
    home: Home
    scheduler: str | None = None
    public_url: str = ""
    """The address at which a reverse proxy offers the site, or empty."""
    host: str = "localhost"
    """The address that it listens on, as a URL writes it."""
    is_local: bool = True
    """Whether it listens on loopback alone."""

    @property
    def contest(self) -> Contest:
        return self.config.contest

    @property
    def context(self) -> Context:
        return _context(self.home.path)

    def preparer(self) -> Preparer:
        """Return what copies bots' code for a game. The config is left out of every copy."""
        file = self.config.ladder.file
        hidden = [Path(file)] if file else []
        return Preparer(self.context.catalog, hidden, self.config.ladder.sandbox)

    def disk_is_low(self) -> bool:
        return self.home.free_bytes() < self.contest.free_disk_mb * MB


def current() -> Setup:
    from django.conf import settings

    setup: Setup = settings.ARENA  # type: ignore[misc, unused-ignore]
    return setup


@cache
def _context(home: Path) -> Context:
    return Context(home, results=home / "results")
