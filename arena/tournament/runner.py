"""The one loop of every run: ask the planner, journal its matches, play them, log the games."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from arena.catalog.entrants import Entrant
from arena.errors import ArenaError
from arena.execution.events import BotPrinted, Event, GamePlayed, TaskBlocked, TaskEnded, TaskLost
from arena.execution.pool import Pool
from arena.execution.tasks import Batch
from arena.execution.trials import ATTEMPTS, LOST_WORKER_ADVICE
from arena.game import Variant
from arena.limits import Limits
from arena.log.journal import JournalWriter, MatchRecord, Replay, SetAside
from arena.log.placings import StageResult
from arena.log.reading import decode_game
from arena.log.records import GameRecord
from arena.log.writing import RunWriter
from arena.progress import Progress
from arena.sandbox.failures import SandboxFailure
from arena.text import shell_word
from arena.tournament.matches import BatchPlan, Matches
from arena.tournament.planners import Planner

logger = logging.getLogger(__name__)


@dataclass
class _OpenBatch:
    batch: Batch
    match: MatchRecord
    attempt: int = 1
    """At its first game."""
    reported: int = 0


@dataclass(kw_only=True)
class Runner:
    """Only this writes the log. `matches` holds what the journal and the log hold so far."""

    planner: Planner
    matches: Matches
    entrants: Mapping[str, Entrant]
    versions: Mapping[str, str | None]
    """What the log is to say of each entrant."""
    seed: int
    limits: Limits
    pool: Pool
    log: RunWriter
    journal: JournalWriter
    progress: Progress
    listener: Callable[[GameRecord], None]

    def __post_init__(self) -> None:
        self._open: dict[int, _OpenBatch] = {}
        self._early: dict[int, tuple[GameRecord, bytes]] = {}
        """Games that wait for those before them, if the planner may stop early."""
        self._next_id = 0

    def play(self) -> None:
        """Until the planner names no more matches, or is decided."""
        if self.matches.rounds:
            self._play_round()
        while not self.planner.decided and (step := self.planner.next_step(self.matches)):
            if isinstance(step, StageResult):
                self.journal.add(step)
                continue
            matches = self.matches.plan_round(step)
            self.journal.add_round(matches)
            self.matches.add_round(matches)
            self._play_round()

    def _play_round(self) -> None:
        unfinished = self.matches.unfinished(self.journal.journal.set_aside)
        more = None if self.planner.summary else sum(one.unplayed for one in unfinished)
        self.progress.expect(more, self.planner.title(self.matches))
        plans = self._plans()
        while not self.planner.decided:
            while (self.pool.has_room or not self._open) and (plan := next(plans, None)):
                self._add(_OpenBatch(self._batch(plan), plan.match))
            if not self._open:
                return
            for event in self.pool.events():
                if event.task in self._open and not self.planner.decided:
                    self._handle(event, self._open[event.task])
        self._cancel(list(self._open))

    def _plans(self) -> Iterator[BatchPlan]:
        set_aside = self.journal.journal.set_aside
        return (
            plan for plan in self.matches.batches(set_aside) if plan.match.number not in set_aside
        )

    def _batch(self, plan: BatchPlan) -> Batch:
        match, ids = plan
        first, second = match.players_of(ids[0])
        return Batch(
            entrants=(self.entrants[first], self.entrants[second]),
            versions=(self.versions[first], self.versions[second]),
            keeps_players=match.own_cards,
            limits=self.limits,
            variant=Variant(match.variant, match.rules),
            seed=self.seed,
            games=tuple((game_id, match.pair_of(game_id)) for game_id in ids),
        )

    def _add(self, work: _OpenBatch) -> None:
        self._open[work.batch.id] = work
        self.pool.add(work.batch)

    def _cancel(self, tasks: list[int]) -> None:
        for task in tasks:
            del self._open[task]
            self.pool.cancel(task)

    def _handle(self, event: Event, work: _OpenBatch) -> None:
        if isinstance(event, TaskEnded):
            del self._open[event.task]
        match event:
            case GamePlayed():
                work.reported += 1
                self._accept(decode_game(event.line), event.line)
            case BotPrinted():
                self.log.keep_output(event.bot, event.output, event.game_id)
            case TaskLost() if work.reported < len(work.batch.games):
                self._retry(work, event.reason)
            case TaskBlocked():
                with suppress(ArenaError, IndexError):  # the run's own disk may be the full one
                    self._note_replay(work, event.reason)
                raise SandboxFailure(
                    f"{event.reason} No bot has forfeited for it. To finish the run: "
                    f"arena resume {shell_word(self.log.folder)}",
                    event.detail,
                )

    def _accept(self, game: GameRecord, line: bytes) -> None:
        if not self.planner.may_stop_early:
            self._log(game, line)
            return
        self._early[game.id] = game, line
        self._log_in_order()

    def _log_in_order(self) -> None:
        """So the log ends exactly where the planner is decided, on any number of workers."""
        while not self.planner.decided:
            if self._next_id in self._early:
                self._log(*self._early.pop(self._next_id))
            elif self._next_id not in self.matches.played and not self._is_set_aside(self._next_id):
                return
            self._next_id += 1

    def _is_set_aside(self, game_id: int) -> bool:
        tallies = self.matches.tallies
        return any(game_id in tallies[n].match.ids for n in self.journal.journal.set_aside)

    def _log(self, game: GameRecord, line: bytes) -> None:
        self.matches.add_game(game)
        self.log.append(line, game.id)
        self.planner.hear(game)
        self.listener(game)
        self.progress.advance(self.planner.summary)

    def _retry(self, work: _OpenBatch, reason: str) -> None:
        failures = 1 if work.reported else work.attempt
        if failures >= ATTEMPTS:
            self._set_aside(work.match, f"its worker was lost {failures} times ({reason})")
            return
        logger.warning("A worker playing %s was lost (%s); another takes over.", work.batch, reason)
        self._note_replay(work, f"The worker was lost: {reason}.")
        self._add(_OpenBatch(work.batch.after(work.reported), work.match, failures + 1))

    def _note_replay(self, work: _OpenBatch, reason: str) -> None:
        self.journal.add(Replay(work.match.number, work.batch.games[work.reported][0], reason))

    def _set_aside(self, match: MatchRecord, reason: str) -> None:
        self._cancel([task for task, work in self._open.items() if work.match is match])
        self._early = {key: one for key, one in self._early.items() if key not in match.ids}
        unplayed = self.matches.tallies[match.number].unplayed
        self.journal.add(SetAside(match.number, match.players, match.variant, unplayed, reason))
        players = " against ".join(match.players)
        logger.warning("%s is set aside: %s. %s", players, reason, LOST_WORKER_ADVICE)
        if self._early:
            self._log_in_order()
