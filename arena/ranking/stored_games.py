"""Reading one run for a leaderboard or a report."""

import logging
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from arena.errors import ArenaError
from arena.log.journal import EntrantRecord, Journal, SetAside, read_journal
from arena.log.reading import GameLog, read_run
from arena.log.records import GameRecord
from arena.log.season import Season, apart_by_version
from arena.text import count

logger = logging.getLogger(__name__)


class StoredGames:
    """The games of one run that are to be ranked."""

    def __init__(self, folder: Path, all_versions: bool) -> None:
        self.folder, self.all_versions = folder, all_versions
        run = read_run(folder)
        self.journal, self.log = _journal(folder), GameLog(folder)
        self.season = Season(run, self.journal) if run else None
        self.shown = 0
        """How many of the games read count."""
        self._later = 0

    def __iter__(self) -> Iterator[GameRecord]:
        return self._counted(self.log)

    def read_all(self, take: Callable[[GameRecord], None]) -> None:
        """Give every game of the log to `take`, also those that do not count."""

        def taken() -> Iterator[GameRecord]:
            for game in self.log:
                take(game)
                yield game

        for _ in self._counted(taken()):
            pass

    def _counted(self, logged: Iterable[GameRecord]) -> Iterator[GameRecord]:
        log, season = self._known_games(logged), self.season
        games = season.games(log, self.all_versions) if season else apart_by_version(log)
        self.shown = self._later = 0
        for game in games:
            self.shown += 1
            yield game

    @property
    def hidden(self) -> int:
        """How many of the games read do not count."""
        return self.log.games - self.shown - self._later

    @property
    def planned(self) -> int:
        """How many games will count, once they have been read. A comparison has no such plan."""
        season = self.season
        return season.planned_games() if season and not season.current.comparison else self.shown

    @property
    def set_aside(self) -> list[SetAside]:
        aside, season = self.journal.set_aside, self.season
        matches = (match for match in self.journal.matches if match.number in aside)
        return [aside[match.number] for match in matches if not season or season.counts(match)]

    def _known_games(self, logged: Iterable[GameRecord]) -> Iterator[GameRecord]:
        """A ladder may have taken in a version since its journal was read, and played it too."""
        is_ladder = any(isinstance(change, EntrantRecord) for change in self.journal.fields)
        planned = self.journal.games
        for game in logged:
            if is_ladder and game.id >= planned:
                self._later += 1
            else:
                yield game

    def warn_of_gaps(self) -> None:
        """Once the games have been read."""
        log = self.log
        if log.torn:
            logger.warning("%s, line %d, is cut short and was skipped.", log.path, log.line)
        if self.shown < (games := self.planned):
            planned = count(games, "game")
            logger.warning("%s has %s of its %s so far.", self.folder, f"{self.shown:,}", planned)


def _journal(folder: Path) -> Journal:
    try:
        return read_journal(folder)
    except ArenaError as error:  # the games can be ranked without it
        logger.warning("%s", error)
        return Journal()
