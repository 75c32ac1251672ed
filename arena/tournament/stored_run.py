"""A run's folder, read back into the state that its runner had."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from arena.catalog.entrants import Entrant
from arena.config.model import Config
from arena.errors import ArenaError, UsageError
from arena.game import Variant
from arena.log.journal import Journal, read_journal
from arena.log.reading import RUN_FILE, GameLog, read_run
from arena.log.records import DealRecord, GameRecord
from arena.log.writing import RunWriter
from arena.players.referee import deal_game
from arena.plugins.manager import Plugins
from arena.ranking.comparison import Judge
from arena.tournament.formats import Format, format_for
from arena.tournament.matches import Matches
from arena.tournament.recovery import in_logged_order


class RunState(NamedTuple):
    """What a runner goes on from."""

    format: Format
    matches: Matches
    journal: Journal


class StoredRun:
    def __init__(self, folder: Path, plugins: Plugins) -> None:
        if (run := read_run(folder)) is None:
            raise UsageError(f"{folder} has no {RUN_FILE}, so what is left to play is not known.")
        try:
            config = msgspec.convert(run.config | {"seed": run.seed}, Config)
        except msgspec.ValidationError as error:
            raise ArenaError(f"{folder / RUN_FILE} is damaged: {error}. Restore it.") from None
        self._folder, self._run = folder, run
        self._config = replace(config, sandbox=run.sandbox)
        self._last_game: GameRecord | None = None
        self.playing = {bot.name for bot in config.bots} - run.left_out.keys()
        question = Judge.of(run, ()).question if run.comparison else None
        self.format = format_for(config, self.playing, question, plugins)

    @property
    def state(self) -> RunState:
        return RunState(self.format, self.matches, self.journal)

    def load(self, log: RunWriter) -> bool:
        """Read the journal and the log, which `log` has locked. True if nothing is left to play."""
        self.journal = read_journal(self._folder)
        self.matches = Matches(self.journal.rounds)
        try:
            if not self.journal.rounds:
                if len(log.mend()) == self._run.games:  # even if its schedule is gone
                    return True
                self._recover_first_round()
            log.mend(self._hear)
        except ValueError as error:
            raise ArenaError(
                f"The log in {self._folder} does not fit the run's matches: {error}. Restore "
                "the folder from a backup, or start a new run."
            ) from None
        rounds = self.matches.rounds
        # Later rounds were paired without what an earlier one set aside, so that stays unplayed.
        given_up = {
            number for number in self.journal.set_aside if number < rounds[-1][0].match.number
        }
        if any(one.unplayed and one.match.number not in given_up for one in self.matches.results):
            return self.format.decided
        return self.format.decided or not list(self.format.next_round(rounds))

    def config_to_go_on(self) -> Config:
        """Raises unless its seed is the one that dealt the logged games."""
        seed, game = self._config.seed, self._last_game
        if seed is not None and game:
            variant = Variant(game.variant, game.rules)
            dealt = DealRecord.of(deal_game(seed, variant, game.pair).history[0], game.rules)
            seed = seed if dealt.piles == game.deals[0].piles else None
        if seed is None:
            raise ArenaError(
                f"{self._folder / RUN_FILE} has lost the run's seed, as it does when a tool such "
                "as jq rounds large numbers. Restore the file, or start a new run."
            )
        return self._config

    def require_same_code(self, entrants: Sequence[Entrant]) -> None:
        if changed := [
            one.name for one in entrants if one.record() != self._run.bots.get(one.name)
        ]:
            raise ArenaError(
                f"The code of {', '.join(changed)} has changed since this run began, so new "
                "games would not match the old. Restore the code, or start a new run."
            )

    def _recover_first_round(self) -> None:
        pairings = list(self.format.next_round([]))
        if sum(pairing.games for pairing in pairings) != self._run.games:
            raise ArenaError(
                f"The schedule '{self._config.schedule}' has changed. Start a new run."
            )
        placed = in_logged_order(pairings, GameLog(self._folder))
        self.matches.add_round(self.matches.plan_round(placed))

    def _hear(self, game: GameRecord) -> None:
        self.matches.add_game(game)
        self.format.hear(game)
        self._last_game = game
