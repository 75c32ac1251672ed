"""The loop of a run in rounds: ask the planner, journal its matches, play them, log the games."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from arena.log.journal import SetAside
from arena.log.placings import StageResult
from arena.log.records import GameRecord
from arena.progress import Progress
from arena.tournament.batches import Batches, Played
from arena.tournament.matches import BatchPlan
from arena.tournament.planners import Planner


@dataclass(kw_only=True)
class Runner:
    planner: Planner
    batches: Batches
    progress: Progress
    listener: Callable[[GameRecord], None]
    watch: Callable[[int, int], object]

    def __post_init__(self) -> None:
        self._matches, self._journal = self.batches.matches, self.batches.journal
        self._set_aside = self._journal.journal.set_aside
        self._early: dict[int, Played] = {}
        """Games that wait for those before them, if the planner may stop early."""
        self._next_id = 0

    def play(self) -> None:
        """Play rounds until the planner names no more matches, or is decided."""
        if self._matches.rounds:
            self._play_round()
        while not self.planner.decided and (step := self.planner.next_step(self._matches)):
            if isinstance(step, StageResult):
                self._journal.add(step)
                continue
            matches = self._matches.plan_round(step)
            self._journal.add_round(matches)
            self._matches.add_round(matches)
            self._play_round()

    def _play_round(self) -> None:
        batches, unfinished = self.batches, self._matches.unfinished(self._set_aside)
        more = None if self.planner.summary else sum(one.unplayed for one in unfinished)
        self.progress.expect(more, self.planner.title(self._matches))
        plans = self._plans()
        while not self.planner.decided:
            while (batches.pool.has_room or not batches.open) and (plan := next(plans, None)):
                batches.start(plan)
            if not batches.open:
                return
            self.watch(self._matches.games_played, self._matches.games)
            for outcome in batches.outcomes():
                self._accept(outcome)
                if self.planner.decided:
                    break
        batches.cancel(list(batches.open))

    def _plans(self) -> Iterator[BatchPlan]:
        set_aside = self._set_aside
        return (
            plan for plan in self._matches.batches(set_aside) if plan.match.number not in set_aside
        )

    def _accept(self, outcome: Played | SetAside) -> None:
        if isinstance(outcome, SetAside):
            early = self._early.items()
            self._early = {key: one for key, one in early if one.match.number != outcome.match}
        elif self.planner.may_stop_early:
            self._early[outcome.game.id] = outcome
        else:
            self._log(outcome)
        if self._early:
            self._log_in_order()

    def _log_in_order(self) -> None:
        """Log waiting games by id, so the log ends at the same game on any number of workers."""
        while not self.planner.decided:
            if self._next_id in self._early:
                self._log(self._early.pop(self._next_id))
            elif self._next_id not in self._matches.played and not self._is_set_aside(
                self._next_id
            ):
                return
            self._next_id += 1

    def _is_set_aside(self, game_id: int) -> bool:
        return any(game_id in self._matches.tallies[n].match.ids for n in self._set_aside)

    def _log(self, played: Played) -> None:
        self.batches.record(played)
        self.planner.hear(played.game)
        self.listener(played.game)
        self.progress.advance(self.planner.summary)
