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


class Player(ABC):
    """Each method but `close` may raise the bot's own `Forfeit`, and never its opponent's."""

    def __init__(self, program: Program, options: dict[str, Any], limits: Limits) -> None:
        self.program, self.options, self.limits = program, options, limits
        self.output = Output()
        self.cpu_ns = 0
        """Spent on the moves of this game."""
        self.slowest_move_ns = 0
        self.peak_memory = 0

    @abstractmethod
    def load(self) -> None:
        """Make sure that the bot's code is running; after a forfeit, afresh."""

    @abstractmethod
    def begin(self, seed: int) -> None: ...

    @abstractmethod
    def move(self, view: View, choosing: bool) -> Any:
        """The bot's answer, which the rules have yet to judge."""

    @abstractmethod
    def end(self, view: View) -> None: ...

    @abstractmethod
    def rest(self, freeze: bool = False) -> None:
        """Stop the bot's clock until it is next addressed; with `freeze`, its process too."""

    @abstractmethod
    def close(self) -> None: ...
