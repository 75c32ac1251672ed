"""The games behind a leaderboard, read again from their logs for what a page shows of them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from arena.errors import ArenaError
from arena.log.reading import GameLog
from arena.log.records import BadGame, GameRecord
from arena.ranking.results import NOBODY, Results
from arena.report.faults import FaultPlace, locate_fault
from arena.report.packing import PackedGame, pack_game
from arena.report.selection import Rows, fair_order, losers_of, mirrors_of
from arena.text import printable_lines

Taken = TypeVar("Taken")

# So few games are quicker to look up than to read the log for.
_FEW = 2


class Cause(NamedTuple):
    bot: str
    place: FaultPlace
    detail: str


class ShownGames:
    """The games that were ranked, and no others even while a run goes on.

    A game is known by its row in `rows`, which are in order of run and id.
    """

    def __init__(self, results: Results, folders: Sequence[Path]) -> None:
        self.results, self.folders = results, folders
        self.rows = results.games[np.lexsort((results.games["id"], results.games["run"]))]
        self.mirrors, self.losers = mirrors_of(self.rows), losers_of(self.rows)
        self._packed: dict[int, PackedGame] = {}

    @cached_property
    def fair_order(self) -> Rows:
        return fair_order(self.rows, self.mirrors)

    @cached_property
    def causes(self) -> dict[int, Cause]:
        seen: dict[Any, Any] = {}  # many forfeits have the same, which is then stored once

        def cause(game: GameRecord) -> tuple[FaultPlace, str]:
            assert game.fault
            place, detail = locate_fault(game), printable_lines(game.fault.message)
            return seen.setdefault(place, place), seen.setdefault(detail, detail)

        forfeits = self.read(np.flatnonzero(self.rows["fault"] != NOBODY), cause)
        return {row: Cause(self.results.names[self.losers[row]], *own) for row, own in forfeits}

    def packed(self, rows: Rows) -> dict[int, PackedGame]:
        """Return these games packed, by row. They are kept for other pages of the same games."""
        wanted = rows.tolist()
        lacking = np.array([row for row in wanted if row not in self._packed], np.int64)
        self._packed.update(self.read(lacking, pack_game))
        return {row: self._packed[row] for row in wanted}

    def read(self, rows: Rows, take: Callable[[GameRecord], Taken]) -> Iterator[tuple[int, Taken]]:
        """Yield each of these rows with what `take` makes of its record, in the order logged."""
        for run, folder in enumerate(self.folders):
            own = rows[self.rows["run"][rows] == run]
            lacking = dict(zip(self.rows["id"][own].tolist(), own.tolist(), strict=True))
            log = GameLog(folder)
            for game in map(log.game, list(lacking)) if len(lacking) <= _FEW else log:
                if game.id in lacking:
                    try:
                        yield lacking.pop(game.id), take(game)
                    except BadGame as error:
                        raise log.damage(f"game {game.id}: {error}") from None
                if not lacking:
                    break
            if lacking:
                raise ArenaError(f"{log.path} has lost games since it was ranked. Try again.")
