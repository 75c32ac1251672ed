"""Closing the contest at its deadline, and playing the final."""

import dataclasses
import itertools
import json
from contextlib import suppress
from functools import partial

import msgspec
from django.db import transaction
from msgspec.structs import replace

from arena.config.marks import marking_config
from arena.errors import ArenaError, UsageError
from arena.files import write_private
from arena.log.config import Config
from arena.log.writing import has_begun
from arena.marking.runs import mark
from arena.server import final, marks
from arena.server.background.publishing import publish_whole
from arena.server.background.shared import Shared, Stopped
from arena.server.home import Served
from arena.server.models import WAITING, ContestStatus, Upload
from arena.server.status import Progress
from arena.text import count
from arena.tournament import runs
from arena.tournament.playing import RunOptions
from arena.tournament.stored_run import CodeChanged

_AFTER_DISCARDING = {"discarded": "", "replaced": "due"}


class Final:
    def __init__(self, shared: Shared) -> None:
        self._shared, self._setup, self._folder = shared, shared.setup, shared.setup.home.final
        self._impossible_at = -1
        self.progress = Progress()

    @property
    def is_due(self) -> bool:
        status = self._shared.status
        is_wanted = status.final == "due" or status.final in _AFTER_DISCARDING
        return is_wanted and status.revision != self._impossible_at

    def close_if_late(self) -> None:
        """Close uploads after the deadline. Each is accepted in a transaction, so none slips in."""
        if not self._shared.status.final and self._shared.status.is_over:
            with transaction.atomic():
                if ContestStatus.now().is_over:  # unless an extension has just been given
                    _advance("", "due")
            self._shared.refresh()

    def step(self) -> bool:
        status = ContestStatus.now()
        if status.final in _AFTER_DISCARDING:
            self._put_aside(status.final)
        elif status.final == "due":
            if self._shared.may_play and not Upload.objects.filter(status__in=WAITING).exists():
                self._play(status)
        elif status.final and not Served(self._folder).exist():
            publish_whole(self._folder)
        return False

    def _play(self, status: ContestStatus) -> None:
        options = RunOptions(
            scheduler=self._setup.scheduler, keep_going=True, watch=self._watch, is_on_a_server=True
        )
        self._folder.mkdir(0o700, exist_ok=True)
        try:
            runs.start_or_resume(self._config, self._folder, options, self._setup.context)
            self._decide_marks(options)
        except (UsageError, CodeChanged) as error:
            if self._impossible_at != status.revision:
                self._impossible_at = status.revision
                self._shared.wake_all()  # the ladder may go on
            if isinstance(error, CodeChanged):
                raise
            raise UsageError(f"{error} A change to the config needs a restart.") from None
        publish_whole(self._folder)
        _advance("due", "played", final_run=final.identity())
        self.progress = Progress()

    def _decide_marks(self, options: RunOptions) -> None:
        """Mark the participants' versions that played the final, as `arena mark` would."""
        config, run, folder = self._setup.config, final.stored_run(), marks.final_folder()
        labels = set(Upload.objects.filter(status="entered").values_list("label", flat=True))
        entered = [bot for bot in (run.config.bots if run else ()) if bot.bot in labels]
        if not config.targets or not entered:
            return
        has_begun(folder)  # which clears away a start that was killed
        wanted = marking_config(config.ladder, entered, config.targets)
        options = dataclasses.replace(options, watch=partial(self._watch, is_marking=True))
        decided = mark(wanted, folder, options, self._setup.context)
        if not decided.is_decided:
            raise ArenaError("The machine's failures have left some marks undecided.")
        write_private(marks.final_file(), msgspec.json.encode(decided))

    def _watch(self, played: int, planned: int, is_marking: bool = False) -> None:
        self.progress = Progress(played, planned, is_marking)
        if not self._shared.may_play or self._shared.status.final in _AFTER_DISCARDING:
            raise Stopped

    def _config(self) -> Config:
        self._setup.context.store.require_readable()
        bots = final.present_field()
        if len(bots) < 2:
            raise UsageError(f"It needs two bots, and there would be {count(len(bots), 'bot')}.")
        ranks = {}
        with suppress(OSError, ValueError):
            board = json.loads(Served(self._setup.home.ladder).leaderboard.read_bytes())
            ranks = {row["name"]: row["rank"] for row in board["standings"]}
        bots.sort(key=lambda bot: ranks.get(bot.name, len(ranks) + 1))
        unranked = tuple(bot.name for bot in bots if bot.name not in ranks)
        config = self._setup.config.final(bots, self._setup.context.plugins)
        return replace(config, unseeded=unranked)

    def _put_aside(self, phase: str) -> None:
        self.progress = Progress()
        names = (self._folder.with_name(f"final-discarded-{n}") for n in itertools.count(1))
        with suppress(FileNotFoundError):
            self._folder.rename(next(name for name in names if not name.exists()))
        _advance(phase, _AFTER_DISCARDING[phase], final_run="")


def _advance(before: str, after: str, **values: str) -> None:
    """Move the final from one phase to the next, unless the organiser has changed it meanwhile."""
    with transaction.atomic():
        if ContestStatus.now().final == before:
            ContestStatus.change(final=after, **values)
