"""The games of a check: under the contest's rules or every option, against a random player."""

import math
import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.structs import replace

from arena.game import PILES, Rules, Variant, View
from arena.log.records import Fault
from arena.players.faults import Forfeit
from arena.players.player import BotPlayer, Player
from arena.players.referee import deal_game, referee

_SEED = 0
_SHORT = Rules(target=7)
_ALL_CHANGED = Rules(9, True, "alternate", "trick", "draw", 2)
_VARIANTS = (
    Rules(),
    replace(_SHORT, trump_change=True),
    *(replace(_SHORT, pile_lead=lead) for lead in ("non_dealer", "alternate")),
    replace(_SHORT, finish="trick"),
    Rules(target=1, tie="draw"),
    *(replace(_SHORT, tricks_per_pile=tricks) for tricks in (1, 2, 4, 5, 6)),
    _ALL_CHANGED,
)
_FEWEST_PAIRS = 4


class CheckGames:
    """The games of a check, numbered from 0: each variant in turn, from both seats.

    Without `variants`, short games try every option.
    """

    def __init__(self, variants: Sequence[Rules] = ()) -> None:
        self.chosen = bool(variants)
        self.variants = tuple(dict.fromkeys(variants)) or _VARIANTS
        self.games_each = 2 * math.ceil(_FEWEST_PAIRS / len(self.variants))
        self.games = self.games_each * len(self.variants)

    def rules_of(self, game: int) -> Rules:
        return self.variants[game // self.games_each]

    def usual_moves(self, game: int) -> float:
        rules = self.rules_of(game)
        deals = max(1, 2 * rules.target / rules.tricks_per_deal)
        return deals * (PILES + rules.tricks_per_deal)


class Decision(NamedTuple):
    """A move of the bot's in a check game. Move 0 is the loading and building of the bot."""

    game: int
    move: int

    def __str__(self) -> str:
        return f"{self.game}:{self.move}"


class _CutShort(Exception):
    """The game has had its share of the check's time."""


class RecordedGame(Player):
    """Stands between the referee and a bot for one game, and notes what is asked and answered."""

    def __init__(
        self,
        player: BotPlayer,
        number: int,
        time_ns: float,
        on_move: Callable[[int], None],
        deals: float = math.inf,
    ) -> None:
        """Prepare a game that is left after `deals`, or after `time_ns` and a card played."""
        self._deals = deals
        self._player, self._deadline_ns = player, player.clock.total_ns + time_ns
        self._on_move = on_move
        self.number, self.name = number, player.name
        self.seed = 0
        self.views: list[View] = []
        self.answers: list[Any] = []
        self.final: View | None = None
        self.fault: Fault | None = None

    def play(self, rules: Rules) -> "RecordedGame":
        number = self.number
        seats = [_RandomPlayer(), self] if number % 2 else [self, _RandomPlayer()]
        with suppress(_CutShort):
            state = deal_game(_SEED, Variant("check", rules), number)
            self.fault = referee(state, seats, _SEED, number)
        return self

    def method_for(self, view: View) -> str:
        """Name the method of a Python bot that is given one of the `views`."""
        return "game_over" if view is self.final else "play_card" if view.legal else "choose_pile"

    @property
    def loaded(self) -> bool:
        return self._player.loaded

    def load(self) -> None:
        self._player.load()

    def begin(self, seed: int) -> None:
        self.seed = seed
        self._player.begin(seed)

    def move(self, view: View, choosing: bool) -> Any:
        is_out_of_time = len(self.answers) >= 2 and self._player.clock.total_ns > self._deadline_ns
        if is_out_of_time or view.deal_number >= self._deals:
            raise _CutShort
        self.views.append(view)
        self._on_move(len(self.views))
        self.answers.append(self._player.move(view, choosing))
        return self.answers[-1]

    def end(self, view: View) -> None:
        self.views.append(view)
        self.final = view
        self._player.end(view)

    def leave_game(self) -> None:
        self._player.leave_game()

    def disqualify(self, forfeit: Forfeit) -> Forfeit:
        return self._player.disqualify(forfeit)


class _RandomPlayer(Player):
    def begin(self, seed: int) -> None:
        self._rng = random.Random(seed)

    def move(self, view: View, choosing: bool) -> Any:
        return self._rng.choice(tuple(view.piles) if choosing else view.legal)
