"""Plans the rounds in which bots play for their marks."""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from arena.execution.kept_players import GAMES_PER_PROCESS
from arena.formats.base import MatchPlan
from arena.log.config import Config
from arena.log.marking import Attempt
from arena.log.records import GameRecord
from arena.ranking.beating import pairs_in_next_round, verdict
from arena.tournament.matches import Matches
from arena.tournament.planners import Planner

_FEWEST_BATCH_PAIRS = 8


class _Test:
    """One bot against one mark's opponent. It is judged only when a round's games are all in."""

    def __init__(self, earlier: tuple[Attempt, ...], variants: int) -> None:
        self._earlier, self._variants = earlier, variants
        self.attempt = Attempt(number=1 + max((one.number for one in earlier), default=0))
        self.judged_pairs = 0
        """How many pairs under each variant the finished rounds had."""

    @property
    def round_pairs(self) -> int:
        return -(-pairs_in_next_round(self.judged_pairs * self._variants) // self._variants)

    def add_pair(self, bot: str, games: tuple[GameRecord, GameRecord]) -> None:
        wins = sum(one.winner == one.players.index(bot) for one in games)
        draws = sum(one.winner is None for one in games)
        forfeits = sum(bool(one.fault and one.players[one.fault.seat] == bot) for one in games)
        before = self.attempt
        self.attempt = replace(
            before,
            pairs=tuple(n + (at == 2 * wins + draws) for at, n in enumerate(before.pairs)),
            wins=before.wins + wins,
            draws=before.draws + draws,
            forfeits=before.forfeits + forfeits,
        )
        if sum(self.attempt.pairs) == (self.judged_pairs + self.round_pairs) * self._variants:
            self.judged_pairs += self.round_pairs
            self._judge()

    def _judge(self) -> None:
        now = self.attempt
        # The cards are the same for every version, so the same play gives the same counts.
        number = next((one.number for one in self._earlier if one.pairs == now.pairs), now.number)
        if (passed := verdict(now.pairs, number)) is not None:
            self.attempt = replace(now, number=number, passed=passed)


class MarkPlanner(Planner):
    """Has each bot play each mark's opponent in growing rounds, until that mark is decided.

    Every test has the same cards in the same order. Games before `first_id` are an earlier
    marking's, whose results the config holds.
    """

    def __init__(self, config: Config, playing: Collection[str], first_id: int) -> None:
        assert config.marking
        self._variants, self._first_id = config.variants, first_id
        self._unpaired: dict[int, GameRecord] = {}
        self._tests: dict[tuple[str, str], _Test] = {}
        for mark in config.marking.marks:
            for bot in filter(playing.__contains__, config.marking.bots):
                test = _Test(mark.earlier.get(bot, ()), len(config.variants))
                test.attempt = mark.decided.get(bot, test.attempt)
                self._tests[bot, mark.opponent] = test
        self._decided = sum(test.attempt.passed is not None for test in self._tests.values())

    @property
    def attempts(self) -> dict[tuple[str, str], Attempt]:
        """How each bot has done so far, by its name and its opponent's."""
        return {players: test.attempt for players, test in self._tests.items()}

    @property
    def is_one_round(self) -> bool:
        return False

    def next_step(self, matches: Matches) -> list[MatchPlan]:
        unfinished = matches.unfinished(())  # as when a match is set aside
        waiting = {one.match.players for one in unfinished if one.match.first_id >= self._first_id}
        return [
            MatchPlan(
                players,
                variant,
                2 * test.round_pairs,
                batch_pairs=min(max(test.round_pairs // 2, _FEWEST_BATCH_PAIRS), GAMES_PER_PROCESS),
                first_pair=test.judged_pairs,
            )
            for players, test in self._tests.items()
            if test.attempt.passed is None and players not in waiting
            for variant in self._variants
        ]

    def hear(self, game: GameRecord) -> None:
        if game.id < self._first_id:
            return
        if (other := self._unpaired.pop(game.id ^ 1, None)) is None:
            self._unpaired[game.id] = game
            return
        bot, opponent = (other if game.id % 2 else game).players
        test = self._tests[bot, opponent]
        test.add_pair(bot, (game, other))
        self._decided += test.attempt.passed is not None

    @property
    def summary(self) -> Callable[[], str]:
        return lambda: f"{self._decided:,} of {len(self._tests):,} marks are decided"
