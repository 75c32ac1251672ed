"""The limits that an organiser sets for every bot."""

from typing import Literal

from msgspec import Struct

Level = Literal["strict", "process", "none"]
"""How closely a sandbox confines a bot."""


class Limits(Struct, frozen=True):
    """What a bot may use. See docs/sandbox.md."""

    move_ms: int = 1000
    """CPU time for a move: that of all the bot's threads since the end of its last move."""
    start_ms: int = 10_000
    """CPU time and sleep together: for loading, and again for building each game's bot."""
    memory_mb: int = 1024
    """Resident memory, the interpreter included."""
    game_ms: int | None = None
    """CPU time for one whole game, building the bot included. None for no limit."""

    @property
    def sleep_ms(self) -> int:
        """How long a bot may sleep in one game, building the bot included."""
        return self.move_ms + 2000
