"""A planner tells the runner what comes next: a round of matches, or the end of a stage."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection

from arena.config.model import Config
from arena.formats.base import MatchPlan
from arena.log.journal import MatchRecord
from arena.log.placings import StageResult
from arena.log.records import GameRecord
from arena.ranking.comparison import Judge
from arena.tournament.matches import Matches


class Planner(ABC):
    """It is asked only between rounds, so its choices cannot depend on which worker was faster."""

    may_stop_early = False
    """If so, games are logged and heard in the order of their ids, until it is `decided`."""

    @abstractmethod
    def next_step(self, matches: Matches) -> list[MatchPlan] | StageResult:
        """What follows on `matches`. With an empty list, the run is over."""

    @property
    def is_one_round(self) -> bool:
        """For each field, as a plain schedule is."""
        return True

    def title(self, matches: Matches) -> str:
        """Of the latest round, if there may be several."""
        return ""

    def may_reopen(self, match: MatchRecord, matches: Matches) -> bool:
        """False for a match that was set aside, if something has been decided without it."""
        return True

    def hear(self, game: GameRecord) -> None:
        """Called with each logged game; on resuming, first with those logged before."""

    @property
    def decided(self) -> bool:
        return False

    @property
    def summary(self) -> Callable[[], str] | None:
        """What to show while playing, in place of the share of the games that is done."""
        return None


class ComparisonPlanner(Planner):
    """One match, which ends as soon as its question is answered."""

    may_stop_early = True
    _BATCH_PAIRS = 16
    """Few, since what is played past the verdict is wasted."""

    def __init__(self, config: Config, playing: Collection[str], judge: Judge) -> None:
        self._config, self._playing, self._judge = config, set(playing), judge

    def next_step(self, matches: Matches) -> list[MatchPlan]:
        config, question = self._config, self._judge.question
        players = question.bot, question.opponent
        if matches.rounds or not self._playing.issuperset(players):
            return []
        return [MatchPlan(players, config.variants[0], config.games, batch_pairs=self._BATCH_PAIRS)]

    def hear(self, game: GameRecord) -> None:
        self._judge.hear(game)

    @property
    def decided(self) -> bool:
        return self._judge.verdict is not None

    @property
    def summary(self) -> Callable[[], str]:
        return self._judge.summary
