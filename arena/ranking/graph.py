"""Sums over the graph whose points are bots and whose edges are their games."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.ranking.ratings import Tally

Floats = NDArray[np.float64]
Indices = NDArray[Any]


class Graph(NamedTuple):
    """Edges from `first` to `second`, among `size` bots. Values are given by edge."""

    first: Indices
    second: Indices
    size: int

    def gaps(self, by_bot: Floats) -> Floats:
        return np.subtract(by_bot[self.first], by_bot[self.second])

    def net(self, values: Floats) -> Floats:
        """Sum for each bot the values of the edges that it starts, less those that it ends."""
        return np.subtract(*self._sums(values), dtype=float)

    def total(self, values: Floats) -> Floats:
        """Sum for each bot the values of all its edges."""
        return np.add(*self._sums(values), dtype=float)

    def laplacian(self, weights: Floats) -> Floats:
        size = self.size
        links = np.bincount(self.first * size + self.second, weights, size**2).reshape(size, size)
        links = np.add(links, links.T, dtype=float)  # with no edges, the counts are integers
        matrix: Floats = np.diag(links.sum(axis=1)) - links
        return matrix

    def components(self) -> Indices:
        """Label the bots, so that those that a chain of edges connects share a label."""
        first, second, labels = self.first, self.second, np.arange(self.size)
        while (labels[first] != labels[second]).any():
            lower = np.minimum(labels[first], labels[second])
            np.minimum.at(labels, first, lower)
            np.minimum.at(labels, second, lower)
        return labels

    def part(self, edges: Indices) -> "Graph":
        return Graph(self.first[edges], self.second[edges], self.size)

    def _sums(self, values: Floats) -> tuple[Indices, Indices]:
        return np.bincount(self.first, values, self.size), np.bincount(
            self.second, values, self.size
        )


def name_indices(tallies: Sequence[Tally]) -> dict[str, int]:
    names = sorted({name for tally in tallies for name in tally[:2]})
    return {name: index for index, name in enumerate(names)}


def of_gaps(covariance: Floats) -> Floats:
    """Turn a covariance into the variance of each two bots' difference."""
    own = np.diag(covariance)
    gaps: Floats = own[:, None] + own - 2 * covariance
    return gaps
