"""Reads one run's games for a leaderboard or a report."""

import logging
import sys
from collections.abc import Iterator
from pathlib import Path

from arena.errors import ArenaError
from arena.log.files import RUN_FILE
from arena.log.journal import SetAside, lost_journal, read_journal
from arena.log.reading import GameLog, read_run
from arena.log.records import GameRecord
from arena.log.season import Season, apart_by_version
from arena.text import count

logger = logging.getLogger(__name__)


class StoredGames:
    """The games of one run that are to be ranked.

    Without a whole journal that is known only of a run that was never updated. Reading any other
    raises, unless `all_versions` are wanted.
    """

    def __init__(self, folder: Path, all_versions: bool) -> None:
        self.folder, self.all_versions = folder, all_versions
        run = read_run(folder)
        self.journal, self.log = read_journal(folder), GameLog(folder)
        if run and self.journal.updates < run.updates:
            self._do_without_journal()
        if not run and self.journal.fields and not all_versions:
            raise ArenaError(
                f"{folder / RUN_FILE} is missing, so it is not known which games count. Restore "
                "it, or rank every version with --all-versions."
            )
        self.season = Season(run, self.journal) if run else None
        self.shown = 0
        self._later = 0

    def __iter__(self) -> Iterator[GameRecord]:
        self.shown = self._later = 0
        if self.season:
            games = self.season.games(self._planned_games(self.season), self.all_versions)
        else:
            games = apart_by_version(self.log) if self.all_versions else self._of_one_field()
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

    def _planned_games(self, season: Season) -> Iterator[GameRecord]:
        """Yield the log's games, but not those planned since the journal was read."""
        planned = journalled = self.journal.games or season.current.games
        for game in self.log:
            if game.id >= journalled and game.id >= (journalled := read_journal(self.folder).games):
                self._do_without_journal()
                planned = journalled = sys.maxsize
            if game.id < planned:
                yield game
            else:
                self._later += 1

    def _of_one_field(self) -> Iterator[GameRecord]:
        """Yield the games of a log without `run.json`. Raises if a name has several versions."""
        known: dict[str, str | None] = {}
        for game in self.log:
            for name, version in zip(game.players, game.versions or (None, None), strict=True):
                if known.setdefault(name, version) != version:
                    raise ArenaError(
                        f"{self.log.path} has several versions of {name}, and alone does not say "
                        "which counts. Name the run's whole folder, or add --all-versions."
                    )
            yield game

    def _do_without_journal(self) -> None:
        if not self.all_versions:
            raise lost_journal(self.folder)

    def warn_of_gaps(self) -> None:
        """Warn of a torn line or of missing games. Call it once the games have been read."""
        log = self.log
        if log.torn:
            logger.warning("%s, line %d, is cut short and was skipped.", log.path, log.line)
        if self.shown < (games := self.planned):
            planned = count(games, "game")
            logger.warning("%s has %s of its %s so far.", self.folder, f"{self.shown:,}", planned)
