"""Gives each playing version a trial for its marks, on other cards than the final's."""

from time import monotonic

import msgspec

from arena.config.marks import marking_config
from arena.log.config import BotSpec
from arena.marking import runs
from arena.marking.results import marks_in
from arena.server import field, marks
from arena.server.background.shared import OutOfTime, Shared
from arena.server.models import Upload
from arena.temporary import TemporaryFolder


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
        due = _untried() if self._setup.config.targets and not status.final else []
        self.due = tuple(bot.name for bot in due)
        if not due or not self._shared.may_play:
            self._rested_at = status.revision
            return False
        bot = min(due, key=lambda one: self._last_turns.get(one.name, 0))
        self._last_turns[bot.name] = monotonic()
        result = msgspec.to_builtins(self._try(bot))
        own = Upload.objects.filter(status="entered", label=bot.bot)
        own.update(marks=result, marks_for=marks.question())
        return True

    def _try(self, bot: BotSpec) -> object:
        setup = self._setup
        config = marking_config(setup.config.ladder, [bot], setup.config.targets)
        options = self._shared.side_run(marks.TRIAL_SECONDS, yields_to_final=True)
        with TemporaryFolder(".trial-", setup.home.path) as work:
            folder = work.path / "marks"
            try:
                return runs.mark(config, folder, options, setup.context, counts=False).bots[0]
            except OutOfTime:
                return marks_in(folder, setup.context.plugins).bots[0]


def _untried() -> list[BotSpec]:
    lacking = Upload.objects.filter(status="entered").exclude(marks_for=marks.question())
    labels = set(lacking.values_list("label", flat=True))
    return [bot for bot in field.entered_bots() if bot.bot in labels] if labels else []
