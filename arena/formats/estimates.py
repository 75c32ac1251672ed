"""Estimates bots' strengths from a format's results."""

from collections.abc import Sequence

import numpy as np

from arena.formats.results import MatchResult
from arena.ranking.evidence import by_tricks, weights_of
from arena.ranking.graph import Floats, Graph
from arena.ranking.strength import BRADLEY_TERRY, fit


class Totals:
    """The results added up, as matrices by bot and opponent. Bots go by their places in `names`."""

    def __init__(self, names: Sequence[str], results: Sequence[MatchResult]) -> None:
        index, size = {name: at for at, name in enumerate(names)}, len(names)
        rows = [
            (
                index[one.first] * size + index[one.second],
                one.games,
                not one.mirrored,
                (one.wins - one.losses) / 2,
                (one.credit or 0) - one.games / 2,
            )
            for one in results
        ]
        cells, *columns = np.array(rows, float).reshape(-1, 5).T
        games, differing, points, credit = (
            np.bincount(cells.astype(int), column, size**2).reshape(size, size)
            for column in columns
        )
        self.games, self.differing = np.add(games, games.T, dtype=float), differing + differing.T
        """The games of each two bots, and how many of their matches were not `mirrored`."""
        self._points, self._credit = (one - one.T + self.games / 2 for one in (points, credit))
        self.has_credit = bool(results) and all(one.credit is not None for one in results)

    def strengths(self, with_tricks: bool = False) -> tuple[Floats, Floats]:
        """Return the strengths, in logits, and their covariance."""
        first, second = met = np.nonzero(np.triu(self.games))
        graph, games, points = (
            Graph(first, second, len(self.games)),
            self.games[met],
            self._points[met],
        )
        if not with_tricks:
            return fit(BRADLEY_TERRY, graph, games, graph.net(points))
        scored = by_tricks(graph, games, points / games, self._credit[met] / games)
        return fit(BRADLEY_TERRY, graph, weights_of(games), scored.by_bot)
