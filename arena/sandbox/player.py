"""A bot as the referee sees it, wherever it runs."""

from abc import ABC, abstractmethod
from typing import Any

from arena.game import View
from arena.plugins.program import Program
from arena.sandbox.limits import MB, Limits

_TAIL_BYTES = 2000


class Output:
    """What a bot prints: the first megabyte for its author, and the end to explain a crash."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._room = MB
        self.tail = b""

    def add(self, data: bytes) -> None:
        self._kept += data[: self._room]
        self._room = max(0, self._room - len(data))
        self.tail = (self.tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]

    def take(self) -> bytes:
        kept, self._kept = bytes(self._kept), bytearray()
        return kept


class Seatable(ABC):
    """Whoever takes a seat. A method may raise that seat's own `Forfeit`, never the other's."""

    @abstractmethod
    def move(self, view: View, choosing: bool) -> Any:
        """The answer, which the rules have yet to judge."""

    def load(self) -> None:
        """Make sure that the bot's code is running; after a forfeit, afresh."""

    def begin(self, seed: int) -> None:
        """A game starts."""

    def end(self, view: View) -> None:
        """The game has been played to its end."""

    def rest(self, freeze: bool = False) -> None:
        """Stop the bot's clock until it is next addressed; with `freeze`, its process too."""

    def close(self) -> None:
        """End the bot's process, if it has one."""


class Player(Seatable):
    """A bot, and what it has used so far."""

    def __init__(self, program: Program, options: dict[str, Any], limits: Limits) -> None:
        self.program, self.options, self.limits = program, options, limits
        self.output = Output()
        self.cpu_ns = 0
        """Spent on moves."""
        self.slowest_move_ns = 0
        self.peak_memory = 0
