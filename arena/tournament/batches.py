"""Tracks the batches that a pool is playing, and retries those whose worker is lost."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple

from arena.catalog.entrants import Entrant
from arena.errors import ArenaError
from arena.execution.events import BotPrinted, GamePlayed, TaskBlocked, TaskEnded, TaskLost
from arena.execution.pool import Pool
from arena.execution.tasks import Batch
from arena.execution.trials import ATTEMPTS, LOST_WORKER_ADVICE
from arena.game import Variant
from arena.limits import Limits
from arena.log.journal import JournalWriter, MatchRecord, Replay, SetAside
from arena.log.reading import decode_game
from arena.log.records import GameRecord
from arena.log.writing import RunWriter
from arena.sandbox.failures import SandboxFailure
from arena.text import shell_word
from arena.tournament.matches import BatchPlan, Matches

logger = logging.getLogger(__name__)


@dataclass
class OpenBatch:
    batch: Batch
    match: MatchRecord
    attempt: int = 1
    """How many times its first game has been started."""
    reported: int = 0
    started: float = field(default_factory=monotonic)


class Played(NamedTuple):
    """A game that is yet to be logged."""

    game: GameRecord
    line: bytes
    seconds: tuple[float, float]
    match: MatchRecord


@dataclass(kw_only=True)
class Batches:
    """Hands a run's batches to a pool, and logs the games that come back."""

    matches: Matches
    """What the journal and the log hold so far."""
    entrants: Mapping[str, Entrant]
    versions: Mapping[str, str | None]
    """The version that the log is to name for each entrant."""
    seed_at: Callable[[int], int]
    """Gives the seed that deals the game of an id."""
    limits: Limits
    pool: Pool
    log: RunWriter
    journal: JournalWriter
    open: dict[int, OpenBatch] = field(default_factory=dict)

    def start(self, plan: BatchPlan) -> None:
        match, ids = plan
        first, second = match.players_of(ids[0])
        batch = Batch(
            entrants=(self.entrants[first], self.entrants[second]),
            versions=(self.versions[first], self.versions[second]),
            keeps_players=match.own_cards,
            limits=self.limits,
            variant=Variant(match.variant, match.rules),
            seed=self.seed_at(match.first_id),
            games=tuple((game_id, match.pair_of(game_id)) for game_id in ids),
        )
        self._add(OpenBatch(batch, match))

    def cancel(self, tasks: list[int]) -> None:
        for task in tasks:
            del self.open[task]
            self.pool.cancel(task)

    def outcomes(self, timeout: float = 0.5) -> Iterator[Played | SetAside]:
        """Yield what has ended since the last call. Raises `ArenaError` on a shortage."""
        for event in self.pool.events(timeout):
            if (work := self.open.get(event.task)) is None:
                continue
            if isinstance(event, TaskEnded):
                del self.open[event.task]
            match event:
                case GamePlayed():
                    work.reported += 1
                    yield Played(decode_game(event.line), event.line, event.seconds, work.match)
                case BotPrinted():
                    self.log.output.add(event.bot, event.output, event.game_id)
                case TaskLost() if work.reported < len(work.batch.games):
                    yield from self._retry(work, event.reason)
                case TaskBlocked():
                    with suppress(ArenaError, IndexError):  # the run's own disk may be the full one
                        self._note_replay(work, event.reason)
                    raise SandboxFailure(
                        f"{event.reason} No bot has forfeited for it.",
                        event.detail,
                        f"To finish the run: arena resume {shell_word(self.log.folder)}",
                    )

    def record(self, played: Played) -> None:
        self.matches.add_game(played.game)
        self.log.append(played.line, played.game.id)

    def _add(self, work: OpenBatch) -> None:
        self.open[work.batch.id] = work
        self.pool.add(work.batch)

    def _retry(self, work: OpenBatch, reason: str) -> Iterator[SetAside]:
        failures = 1 if work.reported else work.attempt
        if failures >= ATTEMPTS:
            yield self._set_aside(work.match, f"its worker was lost {failures} times ({reason})")
            return
        logger.warning("A worker playing %s was lost (%s); another takes over.", work.batch, reason)
        self._note_replay(work, f"The worker was lost: {reason}.")
        self._add(OpenBatch(work.batch.after(work.reported), work.match, failures + 1))

    def _note_replay(self, work: OpenBatch, reason: str) -> None:
        self.journal.add(Replay(work.match.number, work.batch.games[work.reported][0], reason))

    def _set_aside(self, match: MatchRecord, reason: str) -> SetAside:
        self.cancel([task for task, work in self.open.items() if work.match is match])
        unplayed = self.matches.tallies[match.number].unplayed
        entry = SetAside(match.number, match.players, match.variant, unplayed, reason)
        self.journal.add(entry)
        players = " against ".join(match.players)
        logger.warning("%s is set aside: %s. %s", players, reason, LOST_WORKER_ADVICE)
        return entry
