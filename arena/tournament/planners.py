"""A planner tells the runner what comes next: a round of matches, or the end of a stage."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection

from arena.formats.base import MatchPlan
from arena.log.config import Config
from arena.log.journal import MatchRecord
from arena.log.placings import StageResult
from arena.log.records import GameRecord
from arena.ranking.comparison import Judge
from arena.tournament.matches import Matches


class Planner(ABC):
    """Decides what a run plays next.

    It is asked only between rounds, so its choices cannot depend on which worker was faster.
    """

    may_stop_early = False
    """Whether games are logged and heard in the order of their ids, until it is `decided`."""

    @abstractmethod
    def next_step(self, matches: Matches) -> list[MatchPlan] | StageResult:
        """Return the next round's matches or a stage's result. An empty list ends the run."""

    @property
    def is_one_round(self) -> bool:
        return True

    def title(self, matches: Matches) -> str:
        """Return the latest round's name, or nothing if there is only one round."""
        return ""

    def may_reopen(self, match: MatchRecord, matches: Matches) -> bool:
        """Tell whether a match that was set aside can still affect what comes next."""
        return True

    def hear(self, game: GameRecord) -> None:
        """Take note of a logged game. On resuming, the games logged before come first."""

    @property
    def decided(self) -> bool:
        return False

    @property
    def summary(self) -> Callable[[], str] | None:
        """What to show while playing, in place of the share of the games that is done."""
        return None


class ComparisonPlanner(Planner):
    """Plans one match, which ends as soon as its question is answered; and another to play on."""

    may_stop_early = True
    # Small, since what is played past the verdict is wasted.
    _BATCH_PAIRS = 16

    def __init__(
        self, config: Config, playing: Collection[str], judge: Judge, first_games: int = 0
    ) -> None:
        self._config, self._playing, self._judge = config, set(playing), judge
        self._first_games = first_games or config.games

    def next_step(self, matches: Matches) -> list[MatchPlan]:
        config, question = self._config, self._judge.question
        players = question.bot, question.opponent
        games = config.games - matches.games if matches.rounds else self._first_games
        if games <= 0 or not self._playing.issuperset(players):
            return []
        return [MatchPlan(players, config.variants[0], games, batch_pairs=self._BATCH_PAIRS)]

    def hear(self, game: GameRecord) -> None:
        self._judge.hear(game)

    @property
    def decided(self) -> bool:
        return self._judge.verdict is not None

    @property
    def summary(self) -> Callable[[], str]:
        return self._judge.summary
