"""The results of a run that is still being played, from one reading of its log."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from arena.log.journal import read_journal
from arena.log.records import GameRecord
from arena.log.run_record import BotRecord
from arena.ranking.results import Collector, Results, described
from arena.ranking.stored_games import StoredGames

_GAMES_AT_ONCE = 5000


class FollowedRun:
    """Reads a growing log. It keeps every version's games, since an earlier one may come back."""

    def __init__(self, folder: Path) -> None:
        self._stored, self._collector = StoredGames(folder, all_versions=False), Collector()
        assert self._stored.season
        self._season, self.log = self._stored.season, self._stored.log
        self._versions: dict[tuple[str, BotRecord | None], str] = {}
        """The number, as text, that stands for each version in the collector."""

    def read_on(self, each_game: Callable[[GameRecord], object]) -> bool:
        """Take in some of what has been added, and return whether there may be more."""
        self._follow_journal()
        before = self.log.games
        self._collector.add(self._by_version(each_game), {})
        return self.log.games - before == _GAMES_AT_ONCE

    def results(self) -> Results:
        """Return the results of the games taken in, as `read_results` would."""
        everything, season = self._collector.results(), self._season
        versions = list(self._versions)
        bots = [versions[int(number)] for number in everything.names]
        is_current = np.array([season.is_current(*bot) for bot in bots], bool)
        is_played = np.array([name in season.variants for name in everything.variants], bool)
        rows = everything.games
        counts = is_current[rows["bot0"]] & is_current[rows["bot1"]] & is_played[rows["variant"]]
        for ids in season.under_earlier_limits():
            counts &= (rows["id"] < ids.start) | (rows["id"] >= ids.stop)
        games = rows[counts]
        present, variants = np.union1d(games["bot0"], games["bot1"]), np.unique(games["variant"])
        for column, kept in (("bot0", present), ("bot1", present), ("variant", variants)):
            games[column] = np.searchsorted(kept, games[column])
        results = Results(
            [bots[at][0] for at in present],
            [everything.variants[at] for at in variants],
            games,
            rules=[everything.rules[at] for at in variants],
        )
        self._stored.shown = len(games)
        return described(results, [self._stored], [{}])

    def _follow_journal(self) -> None:
        read_journal(self._stored.folder, self._stored.journal)
        self._season.follow_journal()

    def _by_version(self, each_game: Callable[[GameRecord], object]) -> Iterator[GameRecord]:
        versions = self._versions
        for game in islice(self.log.read_on(), _GAMES_AT_ONCE):
            if game.id >= self._stored.journal.games:  # planned since the journal was read
                self._follow_journal()
            each_game(game)
            first, second = (
                versions.setdefault((name, self._season.bot_at(name, game.id)), str(len(versions)))
                for name in game.players
            )
            yield replace(game, players=(first, second))
