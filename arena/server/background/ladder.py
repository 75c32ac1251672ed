"""Keeping the ladder's field, its games and its pages up to date."""

from time import monotonic
from typing import NamedTuple

from arena.ladder.ladder import Ladder
from arena.ladder.run import LadderRun
from arena.log.files import GAMES_FILE, JOURNAL_FILE
from arena.server import field
from arena.server.background.final import Final
from arena.server.background.publishing import Publisher
from arena.server.background.shared import Shared
from arena.server.history import RatingRecorder
from arena.tournament.playing import RunOptions

_FIELD_SECONDS = 20
"""How often the store is read unasked, since `arena withdraw` tells the server nothing."""
_PLAY_SECONDS, _READ_SECONDS, _PUBLISH_SECONDS = 0.1, 0.3, 1
_PUBLISHING_SHARE = 0.25


class LadderActivity(NamedTuple):
    is_ready: bool = False
    revision: int = -1
    playing: tuple[tuple[str, str], ...] = ()
    due: tuple[str, ...] = ()
    games: int = 0
    left_out: tuple[str, ...] = ()


class LadderPlay:
    def __init__(self, shared: Shared, final: Final) -> None:
        self._shared, self._final = shared, final
        self._open: tuple[LadderRun, Ladder] | None = None
        self._field_read = 0.0
        self.activity = LadderActivity()

    def step(self) -> bool:
        try:
            return self._step()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        opened, self._open = self._open, None
        self.activity = LadderActivity(self.activity.is_ready, games=self.activity.games)
        if opened:
            opened[1].rest()
            opened[0].close()

    def _step(self) -> bool:
        shared = self._shared
        run, ladder = self._open = self._open or self._opened()
        revision = shared.status.revision
        if revision != self.activity.revision or monotonic() - self._field_read > _FIELD_SECONDS:
            ladder.set_field([*field.house_bots(), *field.entered_bots()])
            self._field_read = monotonic()
        if may_play := shared.may_play and not self._final.is_due:
            ladder.play(_PLAY_SECONDS)
        else:
            ladder.rest()
        left_out = tuple(f"{name} is left out: {why}" for name, why in run.failures.items())
        games, due = run.state.matches.games_played, tuple(ladder.due)
        self.activity = LadderActivity(True, revision, tuple(ladder.playing), due, games, left_out)
        return may_play and (bool(due) or ladder.has_workers)

    def _opened(self) -> tuple[LadderRun, Ladder]:
        setup = self._shared.setup
        run = LadderRun(setup.home.ladder, setup.config.ladder, setup.context)
        options = RunOptions(scheduler=setup.scheduler)
        return run, Ladder(run, setup.contest.games_per_bot, options, setup.context)


class LadderPages:
    def __init__(self, shared: Shared) -> None:
        self._shared, self._folder = shared, shared.setup.home.ladder
        self._publisher: Publisher | None = None
        self._read: tuple[int, ...] = ()
        self._published: tuple[int, ...] = ()
        self._next_time = 0.0
        self._ratings: RatingRecorder | None = None

    @property
    def has_begun(self) -> bool:
        return bool(self._published)

    @property
    def is_up_to_date(self) -> bool:
        return self.has_begun and self._published == self._stamp()

    def step(self) -> bool:
        try:
            if (self._folder / JOURNAL_FILE).exists():
                self._follow()
        except BaseException:
            if self._publisher:
                self._publisher.close()
            self._publisher, self._read = None, ()
            raise
        self._shared.stopping.wait(_READ_SECONDS if self.has_begun else 0.02)
        return True

    def _stamp(self) -> tuple[int, ...]:
        """Return what changes with the run. Packing can bring the log's file back to one size."""
        games, journal = ((self._folder / name).stat() for name in (GAMES_FILE, JOURNAL_FILE))
        return games.st_size, games.st_mtime_ns, journal.st_size

    def _follow(self) -> None:
        if self._publisher is None:
            self._publisher = Publisher(self._folder)
        if (stamp := self._stamp()) != self._read:
            while self._publisher.read_on():
                if self._shared.stopping.is_set():
                    return
            self._read = stamp
        if stamp != self._published and (began := monotonic()) >= self._next_time:
            self._ratings = self._ratings or RatingRecorder()
            self._ratings.note(self._publisher.publish())
            self._published = stamp
            self._next_time = began + max(
                _PUBLISH_SECONDS, (monotonic() - began) / _PUBLISHING_SHARE
            )
