"""Says whose place is in doubt, and whom each bot should meet next. See docs/formats.md."""

import random
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from arena.formats.estimates import Totals
from arena.formats.results import MatchResult
from arena.ranking.graph import Floats, Graph, of_gaps

SETTLED_Z = 3.0
"""A gap of this many standard errors is in no doubt."""
CLOSE_ENOUGH = 0.04
"""By wins alone, a gap known to this standard error in logits is left alone."""
_PAIR_SHARE = 0.2
"""The most of the budget that any two bots get to settle their order, in a field of over three."""
_TWIN_GAMES = 20
_REACH = 0.1
"""How far a gap may yet move, as a share of its variance in the fit, which overstates luck."""
_LEAST_DOUBT = 0.01
"""The share of the mean doubt that every bot keeps, so that all go on meeting all."""


class Doubt:
    """What is not yet known of the order. Bots go by their places in `names`.

    Only doubt about one of the bots that are `served` is played for.
    """

    def __init__(
        self,
        names: Sequence[str],
        results: Sequence[MatchResult],
        served: Collection[str],
        budget: int,
    ) -> None:
        totals, size = Totals(names, results), len(names)
        strengths, covariance = totals.strengths(totals.has_credit)
        gaps, variances = strengths[:, None] - strengths, np.maximum(of_gaps(covariance), 1e-12)
        self._games, z_squared = totals.games, gaps**2 / variances
        self._is_served = np.array([name in served for name in names])
        first, second = np.nonzero((totals.games >= _TWIN_GAMES) & (totals.differing == 0))
        family = Graph(first, second, size).components()
        differ = family[:, None] != family
        self.in_doubt = (
            differ & (z_squared < SETTLED_Z**2) & (self._is_served[:, None] | self._is_served)
        )
        self.in_doubt &= (totals.games < _PAIR_SHARE * budget) | (size <= 3)
        if not totals.has_credit:
            self.in_doubt &= variances > CLOSE_ENOUGH**2
        # How fast the chance of ending on the wrong side of another bot falls with the variance.
        doubts = (self.in_doubt * np.exp(-z_squared / (2 * _REACH)) / variances).sum(axis=1)
        doubts += _LEAST_DOUBT * doubts.mean() + 1e-9
        # A match that one side nearly always wins has little luck, and so needs fewer games.
        slopes = np.cosh(gaps / 2) ** -1.5
        self._shares = (differ + 1e-6) * slopes * np.sqrt(doubts[:, None] + doubts)
        """How the games should be shared out among each two bots."""
        np.fill_diagonal(self._shares, 0)

    def opponent(self, bot: int, games: int, rng: random.Random, liking: Floats | float = 1) -> int:
        """Choose for a match of `games` the bot that it has met least, for that meeting's share.

        Among those that it has met about as little, lots are drawn. `liking` scales the shares.
        """
        lots = np.frombuffer(rng.randbytes(2 * len(self._games)), "<u2") / 2**16
        return _largest(liking * self._shares[bot] / (self._games[bot] + games * lots + 1e-9))

    def expect(self, a: int, b: int, games: int) -> None:
        self._games[[a, b], [b, a]] += games

    def matches(self, owed: Sequence[int], games: int, seed: int) -> Iterator[tuple[int, int]]:
        """Yield matches of that many `games`, for as long as any is worth playing.

        `owed` is how many games each bot must still have, whatever they show. Those come first.
        """
        due, rng, has_doubt = np.array(owed), random.Random(seed), self.in_doubt.any()
        wanted, had = self._shares.sum(axis=1) * self._is_served, self._games.sum(axis=1)
        while (needy := due > 0).any() or has_doubt:
            a = _largest(due if needy.any() else wanted / (had + games))
            b = self.opponent(a, games, rng)
            yield min(a, b), max(a, b)
            due[[a, b]] -= games
            had[[a, b]] += games
            self.expect(a, b, games)


def _largest(values: Floats) -> int:
    # In single precision, so that the last digits of a sum cannot decide between equals.
    return int(values.astype(np.float32).argmax())
