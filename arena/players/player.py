"""A player as the referee sees it, wherever it runs."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from arena.catalog.entrants import Entrant
from arena.game import View
from arena.limits import Limits
from arena.log.output import START, place_of
from arena.players.clock import Clock
from arena.players.faults import Forfeit
from arena.sandbox.limits import MB

_TAIL_BYTES = 2000

CardsKey = tuple[int, str, int]
"""What decides a game's cards: the seed, the variant's name and the pair."""


class Output:
    """What a bot prints: the first megabyte for its author, and the end to explain a crash."""

    def __init__(self) -> None:
        self._kept: dict[str, bytearray] = {}
        self._room = MB
        self.tail = b""
        self.at: View | str = START
        """The view of the move that the bot was last asked for, or else `START` or `END`."""

    def add(self, data: bytes) -> None:
        if data and self._room:
            place = self.at if isinstance(self.at, str) else place_of(self.at)
            self._kept.setdefault(place, bytearray()).extend(data[: self._room])
            self._room = max(0, self._room - len(data))
        self.tail = (self.tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]

    def take(self) -> dict[str, bytes]:
        """Return what has come since the last call, by its place in the game."""
        kept, self._kept = self._kept, {}
        return {place: bytes(data) for place, data in kept.items()}


class Player(ABC):
    """Whoever takes a seat. A method may raise that seat's own `Forfeit`, never the other's."""

    name = ""

    @abstractmethod
    def move(self, view: View, choosing: bool) -> Any:
        """Return the player's answer, which the rules have yet to judge."""

    @property
    def loaded(self) -> bool:
        return True

    def load(self) -> None:
        """Start the bot's code, which is not `loaded`: at first, and again after a forfeit."""

    def begin(self, seed: int) -> None:
        """Start a game."""

    def end(self, view: View) -> None:
        """Show the player the last view of a game that was played to its end."""

    def leave_game(self) -> None:
        """Finish a game, however it ended."""

    def paused(self) -> AbstractContextManager[None]:
        """Keep all the bot's threads from running during the block."""
        return nullcontext()

    def broken_limit(self) -> Forfeit | None:
        """Return the forfeit that the bot has earned out of turn, if any."""
        return None

    def disqualify(self, forfeit: Forfeit) -> Forfeit:
        """Put the bot out of the game for `forfeit`. Return that, or a graver one behind it."""
        return forfeit


class BotPlayer(Player):
    """An entrant, and what it has used so far."""

    def __init__(self, entrant: Entrant, limits: Limits) -> None:
        self.entrant, self.name, self.limits = entrant, entrant.name, limits
        self.output = Output()
        self.clock = Clock(limits)
        self.python_class = ""
        """The bot's class as `FILE:CLASS`, once a Python bot has been built in its own process."""
        self.cards_met: set[CardsKey] = set()
        self.takes_whole_views = False
        """Set this if the views that it is shown may not follow from its own moves."""
        self.peak_memory = 0
        self.peak_written = 0.0
        """The most bytes in its working folder. Both peaks are known once its process ends."""

    def meet(self, cards: CardsKey) -> None:
        """Note a logged game's cards. Raises if it has met them, and so knows the other hand."""
        if cards in self.cards_met:
            raise RuntimeError(f"{self.name} would be dealt the cards of pair {cards[2]} again")
        self.cards_met.add(cards)

    def leave_game(self) -> None:
        self.clock.end_game()
        self.output.at = START

    def close(self) -> None:
        """End the bot's process, if it has one."""
