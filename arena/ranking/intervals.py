"""95% intervals that treat all games on the same cards as one observation."""

import math
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from arena.ranking.graph import Floats, Indices

_Z = 1.959964
_UNSEEN_TRICKS = 1.0
_T_FEW = (12.706, 4.303, 3.182, 2.776)


class Estimate(Struct, frozen=True):
    """A figure with its 95% interval. The bounds are None until there are two pairs of games."""

    value: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, value: float, *bounds: float) -> "Estimate":
        """Make a rounded estimate, since a sum's last digits depend on the order of its terms."""
        low, high = (round(bound, 6) + 0.0 for bound in bounds) if bounds else (None, None)
        return cls(round(value, 6) + 0.0, low, high)


class Ratio(NamedTuple):
    value: float
    variance: float
    clusters: int

    def interval(self, share: float = 1) -> Estimate | None:
        """Return Student's interval for a margin in tricks a deal, with room for what was not seen.

        A few observations may agree by chance. So it is never narrower than if the largest share
        that could have been missed lay `_UNSEEN_TRICKS` away. If only a `share` of the deals can
        add to the margin, that room shrinks with it.
        """
        if self.clusters < 2:
            return Estimate.of(self.value) if self.clusters else None
        unseen = 1 - 0.05 ** (1 / self.clusters)
        half = t_quantile(self.clusters - 1) * math.sqrt(self.variance)
        half = max(half, share * unseen * _UNSEEN_TRICKS)
        return Estimate.of(self.value, self.value - half, self.value + half)

    def proportion(self) -> Estimate:
        """Return Wilson's interval, for as many independent games as would tell as much."""
        share = self.value
        if self.clusters < 2:
            return Estimate.of(share)
        games = share * (1 - share) / self.variance if self.variance > 1e-18 else self.clusters
        pad = t_quantile(self.clusters - 1) ** 2 / games
        centre = (share + pad / 2) / (1 + pad)
        half = math.sqrt(pad * share * (1 - share) + pad * pad / 4) / (1 + pad)
        return Estimate.of(share, centre - half, centre + half)


def t_quantile(freedom: int) -> float:
    """Return Student's 97.5% point, to three decimals, by the Cornish–Fisher expansion.

    >>> round(t_quantile(5), 2), round(t_quantile(30), 3)
    (2.57, 2.042)
    """
    if freedom <= len(_T_FEW):
        return _T_FEW[freedom - 1]
    z = _Z
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / float(freedom) ** power for power, term in enumerate(terms, 1))


def ratios(
    group: Indices, cluster: Indices, top: Floats, bottom: Floats, groups: int
) -> list[Ratio]:
    """Return sum(top) / sum(bottom) for each group of games, with its cluster-robust variance."""
    order = np.lexsort((cluster, group))
    starts = np.flatnonzero(_changes(group[order]) | _changes(cluster[order]))
    owner = group[order[starts]]
    tops, bottoms = (
        np.add.reduceat(column[order], starts, dtype=float) for column in (top, bottom)
    )
    clusters = np.bincount(owner[bottoms > 0], minlength=groups)
    totals = np.maximum(np.bincount(owner, bottoms, groups), 1e-12)
    values = np.bincount(owner, tops, groups) / totals
    squares = np.bincount(owner, (tops - values[owner] * bottoms) ** 2, groups)
    variances = squares / totals**2 * clusters / np.maximum(clusters - 1, 1)
    return list(map(Ratio, values.tolist(), variances.tolist(), clusters.tolist()))


def _changes(values: Indices) -> Indices:
    return np.concatenate([[True], values[1:] != values[:-1]])
