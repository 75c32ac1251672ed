"""Reads a run's folder back into the state that its runner had."""

from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from arena.catalog.entrants import Entrant
from arena.errors import ArenaError, UsageError
from arena.game import Variant
from arena.log.config import Config
from arena.log.files import RUN_FILE
from arena.log.journal import Journal, lost_journal, read_journal
from arena.log.reading import GameLog, read_run
from arena.log.records import DealRecord, GameRecord
from arena.log.run_record import RunRecord
from arena.log.season import Season
from arena.log.writing import RunWriter
from arena.players.referee import deal_game
from arena.plugins.manager import Plugins
from arena.ranking.comparison import Judge
from arena.text import listed, shell_word
from arena.tournament.mark_planner import MarkPlanner
from arena.tournament.matches import Matches
from arena.tournament.planners import ComparisonPlanner, Planner
from arena.tournament.recovery import in_logged_order
from arena.tournament.stages import StagePlanner


class CodeChanged(ArenaError):
    """A run cannot go on, since a bot is no longer the one that it began with."""


class RunState:
    """What a runner goes on from: the current field, and the matches that `journal` holds."""

    def __init__(self, run: RunRecord, journal: Journal, plugins: Plugins) -> None:
        self.run, self.journal, self._plugins = run, journal, plugins
        self.matches = Matches(journal.rounds)
        self.season = Season(run, journal)
        self.follow_journal()

    def follow_journal(self) -> None:
        self.season.follow_journal()
        current = self.season.current
        self.config = replace(current.config, seed=current.seed, sandbox=current.sandbox)
        self.playing = {bot.name for bot in self.config.bots} - current.left_out.keys()
        self.matches.dropped = {
            match.number for match in self.journal.matches if not self.season.counts(match)
        }
        self.planner: Planner = StagePlanner(self.config, self.playing, self.journal, self._plugins)
        if current.comparison:
            judge = Judge.of(current, ())
            self.planner = ComparisonPlanner(self.config, self.playing, judge, current.games)
        elif self.config.marking:
            self.planner = MarkPlanner(self.config, self.playing, self.season.last_change)

    def require_same_rules(self, config: Config) -> None:
        """Raise if the config gives a variant other rules than the run's games had."""
        rules = {tally.match.variant: tally.match.rules for tally in self.matches.tallies}
        if clash := [
            one.name for one in config.variants if rules.get(one.name, one.rules) != one.rules
        ]:
            raise UsageError(
                f"The variant {listed(clash)} has other rules than in the run's games. Give the "
                "new rules a name of their own."
            )

    def to_reopen(self) -> set[int]:
        """Return the matches that were set aside and can still be given another try."""
        matches = self.matches
        return {
            number
            for number in self.journal.set_aside.keys() - matches.dropped
            if self.planner.may_reopen(matches.tallies[number].match, matches)
        }

    @property
    def is_complete(self) -> bool:
        return not self.has_games_due(self.journal.set_aside.keys() - self.to_reopen())

    def has_games_due(self, set_aside: Container[int]) -> bool:
        """Tell whether anything is left to play or decide, other than the matches `set_aside`."""
        if self.planner.decided:
            return False
        return bool(self.matches.unfinished(set_aside) or self.planner.next_step(self.matches))

    def seed_at(self, game_id: int) -> int:
        assert self.config.seed is not None
        return self.season.seed_at(self.config.seed, game_id)


class StoredRun:
    """A run as its folder has it. Whoever adds to it holds its `RunWriter` first."""

    def __init__(self, folder: Path, plugins: Plugins) -> None:
        self._folder = folder
        if (run := read_run(folder)) is None:
            raise UsageError(f"{folder} has no {RUN_FILE}, so what is left to play is not known.")
        if (journal := read_journal(folder)).updates < run.updates:
            raise lost_journal(folder)
        self.state = RunState(run, journal, plugins)
        self._last_game: GameRecord | None = None

    def is_complete_without_journal(self, log: RunWriter) -> bool:
        """Tell whether a run with no journal has all its games. It needs no plugin for that."""
        state = self.state
        return (
            not state.journal.rounds
            and state.planner.is_one_round
            and not (state.run.comparison and state.config.games > state.run.games)
            and sum(1 for _ in log.read_back()) == state.run.games
        )

    def load(self, games: Iterable[GameRecord]) -> RunState:
        try:
            if not self.state.journal.rounds and self.state.run.games:
                self._recover_first_round()
            for game in games:
                self._hear(game)
        except ValueError as error:
            raise ArenaError(
                f"The log in {self._folder} does not fit the run's matches: {error}. Restore "
                "the folder from a backup, or start a new run."
            ) from None
        return self.state

    def require_seed(self) -> int:
        """Return the run's seed. Raises unless it is the one that dealt the logged games."""
        seed, game = self.state.config.seed, self._last_game
        if seed is not None and game:
            variant = Variant(game.variant, game.rules)
            dealt = deal_game(self.state.seed_at(game.id), variant, game.pair).history[0]
            seed = seed if DealRecord.of(dealt, game.rules).piles == game.deals[0].piles else None
        if seed is None:
            raise ArenaError(
                f"{self._folder / RUN_FILE} has lost the run's seed, as it does when a tool such "
                "as jq rounds large numbers. Restore the file, or start a new run."
            )
        return seed

    def require_same_code(self, entrants: Sequence[Entrant]) -> None:
        recorded = self.state.season.current.bots
        if changed := [one.name for one in entrants if one.record() != recorded.get(one.name)]:
            raise CodeChanged(
                f"The code of {', '.join(changed)} has changed since this run began, so new "
                "games would not match the old.",
                command_advice="Restore the code, start a new run, or take in the change with "
                f"`arena update {shell_word(self._folder)}`.",
            )

    def _recover_first_round(self) -> None:
        matches = self.state.matches
        plans = self.state.planner.next_step(matches)
        if not isinstance(plans, list) or sum(one.games for one in plans) != self.state.run.games:
            raise ArenaError(
                f"The schedule '{self.state.config.schedule}' has changed. Start a new run."
            )
        if self.state.planner.is_one_round:
            plans = in_logged_order(plans, GameLog(self._folder))
        matches.add_round(matches.plan_round(plans))

    def _hear(self, game: GameRecord) -> None:
        self.state.matches.add_game(game)
        self.state.planner.hear(game)
        self._last_game = game
