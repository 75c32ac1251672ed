"""`arena check`: short games in the real sandbox, under every option, against a random player."""

import random
from collections.abc import Iterator
from contextlib import AbstractContextManager
from time import monotonic
from typing import Any, NamedTuple

from msgspec.structs import replace

from arena.game import Rules, View
from arena.log.records import Fault
from arena.report.terminal import position_text, rules_text
from arena.sandbox.levels import lone_player
from arena.sandbox.limits import MB, Level, Limits
from arena.sandbox.player import Player, Seatable
from arena.tournament.config.model import Variant
from arena.tournament.entrants import Entrant
from arena.tournament.referee import deal_game, referee, start_failure

REPEATS = "repeats itself"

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
GAMES = 2 * len(_VARIANTS)
"""Numbered from 0: each variant from both seats."""


class Spot(NamedTuple):
    """A decision in a check game. Move 0 is the loading and building of the bot."""

    game: int
    move: int

    def __str__(self) -> str:
        return f"{self.game}:{self.move}"


class Step(NamedTuple):
    title: str
    note: str = ""
    failure: str = ""
    spot: Spot | None = None


class Witness(Seatable):
    """Stands between the referee and a bot, and notes what is asked and answered."""

    def __init__(self, player: Seatable) -> None:
        self._player = player
        self.seed = 0
        self.views: list[View] = []
        self.answers: list[Any] = []
        self.final: View | None = None

    def load(self) -> None:
        self._player.load()

    def begin(self, seed: int) -> None:
        self.seed = seed
        self._player.begin(seed)

    def move(self, view: View, choosing: bool) -> Any:
        self.views.append(view)
        self.answers.append(self._player.move(view, choosing))
        return self.answers[-1]

    def end(self, view: View) -> None:
        self.views.append(view)
        self.final = view
        self._player.end(view)

    def rest(self, freeze: bool = False) -> None:
        self._player.rest(freeze)


class _Sparring(Seatable):
    def begin(self, seed: int) -> None:
        self._rng = random.Random(seed)

    def move(self, view: View, choosing: bool) -> Any:
        return self._rng.choice(tuple(view.piles) if choosing else view.legal)


def play_check_game(number: int, player: Seatable) -> tuple[Witness, Fault | None]:
    witness = Witness(player)
    seats = [_Sparring(), witness] if number % 2 else [witness, _Sparring()]
    state = deal_game(_SEED, Variant("check", _VARIANTS[number // 2]), number)
    return witness, referee(state, seats, _SEED, number)


class Check:
    def __init__(self, entrant: Entrant, level: Level, limits: Limits) -> None:
        self._entrant, self._level, self._limits = entrant, level, limits

    def steps(self) -> Iterator[Step]:
        """Ends at the first failure."""
        with self.player() as player:
            started = monotonic()
            if failure := start_failure(player):
                yield Step("loads", failure=failure, spot=Spot(0, 0))
                return
            start_ms = 1000 * (monotonic() - started)
            yield Step("loads", f"under the {self._level} sandbox")

            games = []
            for number in range(GAMES):
                title = f"plays {rules_text(_VARIANTS[number // 2])}"
                witness, fault = play_check_game(number, player)
                games.append(witness)
                if fault:
                    yield _failed(title, number, witness, fault)
                    return
                if number % 2:
                    yield Step(title)
        if difference := self._difference(games):
            yield difference
            return
        yield Step(REPEATS, "the same moves from the same seed")

        limits, slowest = self._limits, player.slowest_move_ns / 1e6
        mean = player.cpu_ns / 1e6 / sum(len(game.answers) for game in games)
        yield Step("start", _share(start_ms, limits.start_ms, "ms"))
        yield Step("slowest move", f"{_share(slowest, limits.move_ms, 'ms')}; mean {mean:.3f} ms")
        yield Step("memory", _share(player.peak_memory / MB, limits.memory_mb, "MB"))

    def player(self) -> AbstractContextManager[Player]:
        return lone_player(self._level, self._entrant.program, self._entrant.options, self._limits)

    def _difference(self, games: list[Witness]) -> Step | None:
        """In a new interpreter and in another order, as another worker would play them."""
        with self.player() as player:
            for number in (3, 1, 0):
                witness, fault = play_check_game(number, player)
                if fault:
                    return _failed("plays again", number, witness, fault)
                answers = zip(games[number].answers, witness.answers, strict=False)
                for move, (first, second) in enumerate(answers):
                    if first != second:
                        failure = (
                            f"chose {first} the first time and {second} the second. Draw every "
                            "random choice from self.rng (a command: from the game's seed), "
                            "count work in steps and not in time, and keep nothing between games."
                            f"\n\n{position_text(witness.views[move])}"
                        )
                        return Step(REPEATS, failure=failure, spot=Spot(number, move + 1))
        return None


def _failed(title: str, number: int, witness: Witness, fault: Fault) -> Step:
    position = f"\n\n{position_text(witness.views[-1])}" if witness.views else ""
    failure = f"{fault.kind}: {fault.detail}{position}"
    return Step(title, failure=failure, spot=Spot(number, len(witness.views)))


def _share(used: float, limit: int, unit: str) -> str:
    return f"{used:,.1f} of {limit:,} {unit} ({used / limit:.0%})"
