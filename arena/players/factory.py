"""Makes players at a sandbox level."""

import copy
from collections.abc import Iterator
from contextlib import closing, contextmanager

from arena.catalog.entrants import Entrant
from arena.limits import Level, Limits
from arena.players.inprocess import InProcessPlayer, SharedInterpreter
from arena.players.player import BotPlayer
from arena.players.remote import Inspector, RemotePlayer
from arena.sandbox.backend import Launcher, require_limits


class PlayerFactory:
    """Makes one thread's players. At `none` it takes over its process, so that is for workers."""

    def __init__(self, level: Level) -> None:
        self._strict = level == "strict"
        self._host = SharedInterpreter() if level == "none" else Launcher("arena.players.host")
        self.inspector = Inspector()

    def player(self, entrant: Entrant, limits: Limits) -> BotPlayer:
        if isinstance(self._host, SharedInterpreter):
            return InProcessPlayer(entrant, limits, self._host)
        if not entrant.code.is_reference:
            require_limits(limits.memory_mb)
        return RemotePlayer(entrant, limits, self._host, self.inspector, self._strict)

    def for_another_thread(self) -> "PlayerFactory":
        """Return a factory that shares this one's launcher, and so is closed with it."""
        twin = copy.copy(self)
        twin.inspector = Inspector()
        return twin

    def close(self) -> None:
        """End every bot's process. Safe from any thread."""
        if isinstance(self._host, Launcher):
            self._host.close()


@contextmanager
def lone_player(level: Level, entrant: Entrant, limits: Limits) -> Iterator[BotPlayer]:
    """Start one bot in a sandbox of its own, for the length of the block."""
    with (
        closing(PlayerFactory(level)) as factory,
        closing(factory.player(entrant, limits)) as player,
    ):
        yield player
