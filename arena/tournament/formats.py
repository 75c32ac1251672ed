"""A format looks at the results so far and names the next matches."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.config.model import Config
from arena.game import Variant
from arena.log.journal import MatchRecord
from arena.log.records import GameRecord
from arena.plugins.manager import Plugins
from arena.ranking.comparison import Judge, Question


class Pairing(NamedTuple):
    """A match that a format asks for."""

    players: tuple[str, str]
    variant: Variant
    games: int
    fresh_cards: bool = False
    """Cards that the run has not dealt before, in place of those that all matches share."""
    batch_pairs: int | None = None


@dataclass(slots=True)
class MatchResult:
    """A match and its games so far. Lists of two are in the order of `match.players`."""

    match: MatchRecord
    played: int = 0
    wins: list[int] = field(default_factory=lambda: [0, 0])
    tricks: list[int] = field(default_factory=lambda: [0, 0])

    @property
    def unplayed(self) -> int:
        return self.match.games - self.played

    def add(self, game: GameRecord) -> None:
        self.played += 1
        for side, name in enumerate(self.match.players):
            seat = game.players.index(name)
            self.wins[side] += game.winner == seat
            self.tricks[side] += game.score[seat]


Rounds = Sequence[Sequence[MatchResult]]


class Format(ABC):
    """It is asked only between rounds, so its choices cannot depend on which worker was faster."""

    may_stop_early = False
    """If so, games are logged and heard in the order of their ids, until it is `decided`."""

    @abstractmethod
    def next_round(self, rounds: Rounds) -> Iterable[Pairing]:
        """The matches to play once those of `rounds` have ended. With none, the run is over."""

    def hear(self, game: GameRecord) -> None:
        """Called with each logged game; on resuming, first with those logged before."""

    @property
    def decided(self) -> bool:
        return False

    @property
    def summary(self) -> Callable[[], str] | None:
        """What to show while playing, in place of the share of the games that is done."""
        return None


class ScheduleFormat(Format):
    """One round, of the pairings of a round-robin, a gauntlet or a plugin's schedule."""

    def __init__(self, config: Config, playing: Collection[str], plugins: Plugins) -> None:
        self._config, self._playing, self._plugins = config, set(playing), plugins

    def next_round(self, rounds: Rounds) -> Iterable[Pairing]:
        if rounds:
            return []
        config = self._config
        # Over all the config's bots, so that one left out does not make another the challenger.
        names = [bot.name for bot in config.bots]
        return [
            Pairing(players, variant, config.games)
            for players in self._plugins.pairings(config.schedule, names, config.challengers)
            if self._playing.issuperset(players)
            for variant in config.variants
        ]


class ComparisonFormat(Format):
    """One match, which ends as soon as its question is answered."""

    may_stop_early = True
    _BATCH_PAIRS = 16
    """Few, since what is played past the verdict is wasted."""

    def __init__(self, config: Config, playing: Collection[str], question: Question) -> None:
        self._config, self._playing, self._judge = config, set(playing), Judge(question)

    def next_round(self, rounds: Rounds) -> Iterable[Pairing]:
        config, question = self._config, self._judge.question
        players = question.bot, question.opponent
        if rounds or not self._playing.issuperset(players):
            return []
        return [Pairing(players, config.variants[0], config.games, batch_pairs=self._BATCH_PAIRS)]

    def hear(self, game: GameRecord) -> None:
        self._judge.hear(game)

    @property
    def decided(self) -> bool:
        return self._judge.verdict is not None

    @property
    def summary(self) -> Callable[[], str]:
        return self._judge.summary


def format_for(
    config: Config, playing: Collection[str], question: Question | None, plugins: Plugins
) -> Format:
    if question:
        return ComparisonFormat(config, playing, question)
    return ScheduleFormat(config, playing, plugins)
