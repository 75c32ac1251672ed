"""Gives each playing version a trial for its marks, on other cards than the final's."""

from time import monotonic

import msgspec

from arena.config.marks import marking_config
from arena.log.config import BotSpec
from arena.marking import runs
from arena.marking.results import marks_in
from arena.server import field, marks
from arena.server.background.shared import Shared, Stopped
from arena.server.models import Upload
from arena.temporary import TemporaryFolder
from arena.tournament.playing import RunOptions


class _OutOfTime(Exception):
    pass


class TrialMarks:
    def __init__(self, shared: Shared) -> None:
        self._shared, self._setup = shared, shared.setup
        self._last_turns: dict[str, float] = {}
        self._rested_at = -1
        self.due: tuple[str, ...] = ()

    @property
    def is_settled(self) -> bool:
        return not self._setup.config.targets or self._rested_at == self._shared.status.revision

    def step(self) -> bool:
        status = self._shared.status
        lacking = Upload.objects.filter(status="entered").exclude(marks_for=marks.question())
        is_wanted = self._setup.config.targets and not status.final
        labels = set(lacking.values_list("label", flat=True) if is_wanted else ())
        due = [bot for bot in (field.entered_bots() if labels else ()) if bot.bot in labels]
        self.due = tuple(bot.name for bot in due)
        if not due or not self._shared.may_play:
            self._rested_at = status.revision
            return False
        bot = min(due, key=lambda one: self._last_turns.get(one.name, 0))
        self._last_turns[bot.name] = monotonic()
        result = msgspec.to_builtins(self._try(bot))
        lacking.filter(label=bot.bot).update(marks=result, marks_for=marks.question())
        return True

    def _try(self, bot: BotSpec) -> object:
        setup, deadline = self._setup, monotonic() + marks.TRIAL_SECONDS

        def watch(played: int, planned: int) -> None:
            if not self._shared.may_play or self._shared.status.final:
                raise Stopped
            if monotonic() > deadline:
                raise _OutOfTime

        config = marking_config(setup.config.ladder, [bot], setup.config.targets)
        options = RunOptions(workers=1, scheduler=setup.scheduler, watch=watch, is_on_a_server=True)
        with TemporaryFolder(".trial-", setup.home.path) as work:
            folder = work.path / "marks"
            try:
                return runs.mark(config, folder, options, setup.context, counts=False).bots[0]
            except _OutOfTime:
                return marks_in(folder, setup.context.plugins).bots[0]
