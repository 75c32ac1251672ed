"""What the background threads share: the contest's status, and waiting for it to change."""

import logging
import threading
from collections.abc import Callable
from time import monotonic

from django.db import connection

from arena.errors import ArenaError
from arena.server.errors import MACHINE_ERRORS
from arena.server.models import ContestStatus
from arena.server.setup import Setup
from arena.server.uploads import room_bytes
from arena.submissions.check.examining import Examiner
from arena.submissions.check.games import CheckGames
from arena.text import gist
from arena.tournament.playing import RunOptions

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 30


class Stopped(Exception):
    """Ends a piece of work, which is taken up again later."""


class OutOfTime(Exception):
    """Ends a run that has had all its time."""


class Shared:
    def __init__(self, setup: Setup, stopping: threading.Event) -> None:
        self.setup, self.stopping = setup, stopping
        self.status, self.disk_is_low = ContestStatus.now(), False
        self.troubles: dict[str, str] = {}
        self._changed, self._changes = threading.Condition(), 0

    @property
    def may_play(self) -> bool:
        return not (self.status.paused or self.disk_is_low or self.stopping.is_set())

    @property
    def trouble_texts(self) -> tuple[str, ...]:
        return tuple(f"{work} is held up: {cause}" for work, cause in list(self.troubles.items()))

    def side_run(self, seconds: float, yields_to_final: bool = False) -> RunOptions:
        """Return the options for a run on one worker, which raises `OutOfTime` after so long."""
        deadline = monotonic() + seconds

        def watch(played: int, planned: int) -> None:
            if not self.may_play or (yields_to_final and self.status.final):
                raise Stopped
            if monotonic() > deadline:
                raise OutOfTime

        scheduler = self.setup.scheduler
        return RunOptions(workers=1, scheduler=scheduler, watch=watch, is_on_a_server=True)

    def examiner(self, bot: str, show: Callable[[str], None]) -> Examiner:
        """Return what installs and checks a participant's code under the contest's rules."""
        setup = self.setup
        return Examiner(
            context=setup.context,
            level=setup.config.ladder.sandbox,
            limits=setup.config.ladder.limits,
            plan=CheckGames([variant.rules for variant in setup.config.variants]),
            show=show,
            contest=setup.contest,
            may_fetch_urls=False,
            room_bytes=room_bytes(bot),
        )

    def refresh(self) -> None:
        before = self.status.revision, self.disk_is_low
        self.status, self.disk_is_low = ContestStatus.now(), self.setup.disk_is_low()
        if self.disk_is_low and not before[1]:
            logger.warning("The disk is nearly full, so play is paused until there is room.")
        if (self.status.revision, self.disk_is_low) != before:
            self.wake_all()

    def wake_all(self) -> None:
        with self._changed:
            self._changes += 1
            self._changed.notify_all()

    def repeat(self, work: str, step: Callable[[], bool]) -> None:
        """Call `step` until the server stops. When it returns False, wait for a change first."""
        while not self.stopping.is_set():
            seen = self._changes
            self.troubles.pop(work, None)
            if not self.attempt(work, step):
                with self._changed:
                    if self._changes == seen:
                        self._changed.wait(_RETRY_SECONDS)

    def attempt(self, work: str, step: Callable[[], bool]) -> bool:
        """Call `step` and return its result. If it fails, note the trouble and return False."""
        try:
            return step()
        except Stopped:
            return False
        except Exception as error:
            is_expected = isinstance(error, (ArenaError, *MACHINE_ERRORS))
            detail = gist(getattr(error, "detail", ""))
            message = error.message if isinstance(error, ArenaError) else str(error)
            self.troubles[work] = f"{message} {detail}".strip() if is_expected else repr(error)
            if not is_expected:
                logger.exception("This is a bug in the server.")
            connection.close()
            return False
