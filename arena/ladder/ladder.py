"""Plays a ladder. It has no rounds: each free worker goes to whoever has had the least time."""

import dataclasses
from collections.abc import Sequence
from time import monotonic, sleep

from arena.context import Context
from arena.formats.base import MatchPlan
from arena.ladder.matchmaking import Matchmaker
from arena.ladder.run import LadderRun
from arena.ladder.time_shares import TimeShares
from arena.log.config import BotSpec
from arena.log.journal import SetAside
from arena.sandbox import machine
from arena.tournament.batches import Batches, OpenBatch
from arena.tournament.matches import BatchPlan, MatchTally, evening_out
from arena.tournament.playing import Field, RunOptions, pool_for

BATCH_SECONDS = 1
"""How long a batch should take. It has at least one game."""
_SLOW_SECONDS = 2 * BATCH_SECONDS
_OVERRUN_SECONDS = 5 * BATCH_SECONDS
_UNKNOWN_PACE = 0.5
# Until a version has had its minimum of games, it gets up to four shares of the time.
_OWED_DISCOUNT = 0.25
_IDLE_SECONDS = 3
_PLANNING_SHARE = 0.1


class Ladder:
    """Keeps a pool busy with a ladder's games, until each version has had at most `cap` chosen.

    A match is chosen for its first player. The pool has one worker more than was asked for. That
    one takes only quick games, and only while all the others are held by slow ones.
    """

    def __init__(self, run: LadderRun, cap: int, options: RunOptions, context: Context) -> None:
        self._run, self._cap, self._options, self._context = run, cap, options, context
        self._matches, self._set_aside = run.state.matches, run.state.journal.set_aside
        self._set_aside_before = set(self._set_aside)
        self._shares = TimeShares()
        self._slow_starters: set[str] = set()
        """The bots whose first game has run long. They count as slow until their pace is known."""
        self._counted: list[MatchTally] = []
        self._unfinished: list[MatchTally] = []
        self._batches: Batches | None = None
        self._matchmaker: Matchmaker | None = None
        self._games_known = 0
        self._next_estimate = self._last_busy = 0.0

    @property
    def playing(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys(work.match.players for work in self._running()))

    @property
    def has_workers(self) -> bool:
        return self._batches is not None

    @property
    def due(self) -> list[str]:
        """The bots for which games are under way or still to be chosen."""
        matchmaker, sponsors = self._estimate(), {one.match.players[0] for one in self._unfinished}
        return [
            name
            for name in self._run.entrants
            if name in sponsors or (matchmaker and matchmaker.games_due(name))
        ]

    def set_field(self, bots: Sequence[BotSpec]) -> None:
        changed = self._run.set_field(bots)
        if not changed:
            return
        if batches := self._batches:
            involved = [
                task for task, one in batches.open.items() if changed & {*one.match.players}
            ]
            batches.cancel(involved)
        for name in changed:
            self._shares.paces.pop(name, None)
            self._slow_starters.discard(name)
        dropped = self._matches.dropped
        self._counted = [one for one in self._matches.tallies if one.match.number not in dropped]
        if lacking := evening_out(self._counted, self._run.config.variants):  # one has been added
            self._add_round(lacking)
        self._unfinished, self._matchmaker = self._matches.unfinished(self._set_aside), None

    def play(self, seconds: float) -> None:
        """Start what is due, and log what ends within that time.

        Raises `ArenaError` if the machine fails. The ladder must then be opened again.
        """
        self._note_slow_starters()
        while self._start_batch():
            self._last_busy = monotonic()
        if (batches := self._batches) is None or not batches.open:
            if monotonic() - self._last_busy > _IDLE_SECONDS:
                self.rest()
            sleep(seconds)
            return
        for outcome in batches.outcomes(seconds):
            if isinstance(outcome, SetAside):
                self._matchmaker = None
                continue
            batches.record(outcome)
            times = dict(zip(outcome.game.players, outcome.seconds, strict=True))
            self._shares.charge(times, outcome.match.players[0])
            self._context.plugins.game_finished(outcome.game)
            self._end_if_overrun(batches, outcome.game.id)
        self._last_busy, aside = monotonic(), self._set_aside
        unfinished = self._unfinished
        self._unfinished = [
            one for one in unfinished if one.unplayed and one.match.number not in aside
        ]

    def rest(self) -> None:
        """End the workers and their bots. The games under way are played again later."""
        batches, self._batches = self._batches, None
        if batches:
            batches.pool.close()
            self._run.log.flush()

    def _running(self) -> list[OpenBatch]:
        return list(self._batches.open.values()) if self._batches else []

    def _estimate(self) -> Matchmaker | None:
        """Return the matchmaker, made anew whenever that is cheap and always before a rest."""
        began, played = monotonic(), self._matches.games_played
        is_time = began > self._next_estimate or not self._unfinished
        is_stale = self._matchmaker is None or (played != self._games_known and is_time)
        if is_stale and len(self._run.entrants) > 1:
            names, budget = list(self._run.entrants), self._run.config.budget
            cap = min(self._cap, max(2, 2 * budget // len(names))) if budget else self._cap
            aside = self._set_aside.keys() - self._set_aside_before  # a new start tries again
            self._matchmaker = Matchmaker(
                names, self._counted, aside, cap, self._run.config.evidence
            )
            self._games_known = played
            self._next_estimate = began + (monotonic() - began) / _PLANNING_SHARE
        return self._matchmaker

    def _pace(self, *names: str) -> float:
        """Return the seconds that a game between those bots is expected to take."""
        known, slow = self._shares.paces, self._slow_starters
        guesses = (2 * _SLOW_SECONDS if name in slow else _UNKNOWN_PACE for name in names)
        return sum(map(known.get, names, guesses)) + 1e-4

    def _note_slow_starters(self) -> None:
        """Mark the bots whose first game runs long, and take the spare worker from them."""
        running, known = self._running(), self._shares.paces.keys() | self._slow_starters
        for work in running:
            unknown = set(work.match.players) - known
            if self._batches and unknown and monotonic() - work.started > _SLOW_SECONDS:
                self._slow_starters |= unknown  # so this happens to a version only once
                if work is running[-1] and len(running) >= self._batches.pool.size > 1:
                    self._batches.cancel([work.batch.id])

    def _start_batch(self) -> bool:
        running = self._running()
        size = self._batches.pool.size if self._batches else 0
        is_spare = len(running) >= max(1, size - 1)
        if is_spare and (len(running) >= size or not all(map(self._is_slow, running))):
            return False
        slowest = _SLOW_SECONDS if is_spare else float("inf")
        for name in sorted(self.due, key=self._turn):
            if plan := self._left_over(name, slowest) or self._new_match(name, slowest):
                (self._batches or self._open_pool()).start(plan)
                return True
        return False

    def _is_slow(self, work: OpenBatch) -> bool:
        return max(monotonic() - work.started, self._pace(*work.match.players)) > _SLOW_SECONDS

    def _turn(self, name: str) -> tuple[bool, float]:
        """Return a bot's key in the queue: new versions first, then whoever has had least time."""
        matchmaker, used = self._matchmaker, self._shares.used(name)
        for work in self._running():
            if name in work.match.players:
                used += (len(work.batch.games) - work.reported) * self._pace(*work.match.players)
        is_new = matchmaker and matchmaker.games[name] <= 2 * len(self._run.config.variants)
        return not is_new, used * (_OWED_DISCOUNT if matchmaker and matchmaker.is_owed(name) else 1)

    def _left_over(self, name: str, slowest: float) -> BatchPlan | None:
        """Return a batch from the unfinished matches that were chosen for that bot."""
        taken = {game_id for work in self._running() for game_id, _ in work.batch.games}
        for match in (one.match for one in self._unfinished if one.match.players[0] == name):
            ids = [one for one in match.ids if one not in self._matches.played and one not in taken]
            if ids and (pace := self._pace(*match.players)) <= slowest:
                same_seats = [one for one in ids if (one - ids[0]) % 2 == 0]
                return BatchPlan(match, same_seats[: max(1, int(BATCH_SECONDS / pace))])
        return None

    def _new_match(self, name: str, slowest: float) -> BatchPlan | None:
        matchmaker, config = self._matchmaker, self._run.config
        if matchmaker is None or not (games := matchmaker.games_due(name)):
            return None
        busy = {one for tally in self._unfinished for one in tally.match.players}
        untried = busy - self._shares.paces.keys()  # until its pace is known, it gets no more
        paces = {one: self._pace(name, one) for one in self._run.entrants if one not in untried}
        if name not in self._shares.paces and paces.keys() & self._shares.paces.keys():
            # Against another unknown, it could not be told which of them is the slow one.
            paces = {one: pace for one, pace in paces.items() if one in self._shares.paces}
        paces = {one: pace for one, pace in paces.items() if pace <= slowest}
        if name in untried or not (opponent := matchmaker.opponent(name, games, paces)):
            return None
        most = min(config.games, games / len(config.variants)) / 2
        pairs = max(1, int(min(most, BATCH_SECONDS / paces[opponent])))
        plans = [
            MatchPlan((name, opponent), variant, 2 * pairs, own_cards=True, batch_pairs=pairs)
            for variant in config.variants
        ]
        self._add_round(plans)
        matchmaker.expect(name, opponent, 2 * pairs * len(plans))
        return self._left_over(name, slowest)

    def _add_round(self, plans: Sequence[MatchPlan]) -> None:
        records = self._matches.plan_round(plans)
        self._run.journal.add_round(records)
        self._matches.add_round(records)
        self._counted += self._matches.rounds[-1]
        self._unfinished += self._matches.rounds[-1]

    def _end_if_overrun(self, batches: Batches, game_id: int) -> None:
        """Cancel a long batch. It ends only between games, so no bot can stall out of a loss."""
        for task, work in list(batches.open.items()):
            ids = [one for one, _ in work.batch.games]
            if game_id in ids[:-1] and monotonic() - work.started > _OVERRUN_SECONDS:
                batches.cancel([task])

    def _open_pool(self) -> Batches:
        run = self._run
        workers = self._options.workers or run.config.workers or machine.available_cores()
        options = dataclasses.replace(self._options, workers=workers + 1)
        field = Field(list(run.entrants.values()), run.config.sandbox)
        self._batches = Batches(
            matches=self._matches,
            entrants=run.entrants,
            versions=run.versions,
            seed_at=run.state.seed_at,
            limits=run.config.limits,
            pool=pool_for(field, run.config, options),
            log=run.log,
            journal=run.journal,
        )
        return self._batches
