"""Closing the contest at its deadline, and playing the final."""

import itertools
import json
from contextlib import suppress

from django.db import transaction
from msgspec.structs import replace

from arena.config.model import Config
from arena.errors import UsageError
from arena.server import final
from arena.server.background.publishing import publish_whole
from arena.server.background.shared import Shared, Stopped
from arena.server.home import Served
from arena.server.models import WAITING, State, Upload
from arena.text import count
from arena.tournament import runs
from arena.tournament.playing import RunOptions
from arena.tournament.stored_run import CodeChanged

_GOING = {"discarded": "", "replaced": "due"}
"""The states of a final that is to be moved aside, each with the state that follows."""


class Final:
    def __init__(self, shared: Shared) -> None:
        self._shared, self._setup, self._folder = shared, shared.setup, shared.setup.home.final
        self._impossible_at = -1
        self.games = 0, 0
        """Played and planned."""

    @property
    def is_due(self) -> bool:
        state = self._shared.state
        return state.final in ("due", *_GOING) and state.revision != self._impossible_at

    def close_if_late(self) -> None:
        """An upload is accepted in a transaction too, so none can slip in after this one."""
        if not self._shared.state.final and not self._shared.state.is_open:
            _advance("", "due")
            self._shared.refresh()

    def step(self) -> bool:
        state = State.now()
        if state.final in _GOING:
            self._put_aside(state.final)
        elif state.final == "due":
            if self._shared.may_play and not Upload.objects.filter(status__in=WAITING).exists():
                self._play(state)
        elif state.final and not Served(self._folder).board.exists():
            publish_whole(self._folder)
        return False

    def _play(self, state: State) -> None:
        options = RunOptions(
            scheduler=self._setup.scheduler, keep_going=True, watch=self._watch, is_on_a_server=True
        )
        self._folder.mkdir(0o700, exist_ok=True)
        try:
            runs.start_or_resume(self._config, self._folder, options, self._setup.context)
        except (UsageError, CodeChanged) as error:
            if self._impossible_at != state.revision:
                self._impossible_at = state.revision
                self._shared.wake_all()  # the ladder may go on
            if isinstance(error, CodeChanged):
                raise
            raise UsageError(f"{error} A change to the config needs a restart.") from None
        publish_whole(self._folder)
        _advance("due", "played", final_run=final.identity())
        self.games = 0, 0

    def _watch(self, played: int, planned: int) -> None:
        self.games = played, planned
        if not self._shared.may_play or self._shared.state.final in _GOING:
            raise Stopped

    def _config(self) -> Config:
        contest = self._setup.contest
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
        return replace(contest.final(bots, self._setup.context.plugins), unseeded=unranked)

    def _put_aside(self, state: str) -> None:
        self.games = 0, 0
        names = (self._folder.with_name(f"final-discarded-{n}") for n in itertools.count(1))
        with suppress(FileNotFoundError):
            self._folder.rename(next(name for name in names if not name.exists()))
        _advance(state, _GOING[state], final_run="")


def _advance(before: str, after: str, **values: str) -> None:
    """Unless the organiser has done something else meanwhile."""
    with transaction.atomic():
        if State.now().final == before:
            State.change(final=after, **values)
