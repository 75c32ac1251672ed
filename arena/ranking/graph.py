"""Sums over the graph whose points are bots and whose edges are their games."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.ranking.ratings import Tally

Floats = NDArray[np.float64]
Indices = NDArray[Any]


def name_indices(tallies: Sequence[Tally]) -> dict[str, int]:
    names = sorted({name for tally in tallies for name in tally[:2]})
    return {name: index for index, name in enumerate(names)}


def net(first: Indices, second: Indices, values: Floats, size: int) -> Floats:
    """Sum for each bot the values of the edges that it starts, less those that it ends."""
    return np.subtract(np.bincount(first, values, size), np.bincount(second, values, size))


def laplacian(first: Indices, second: Indices, weights: Floats, size: int) -> Floats:
    links = np.bincount(first * size + second, weights, size * size).reshape(size, size)
    links = np.add(links, links.T, dtype=float)  # with no edges, the counts are integers
    matrix: Floats = np.diag(links.sum(axis=1)) - links
    return matrix


def components(first: Indices, second: Indices, size: int) -> Indices:
    """Label the bots, so that those that a chain of games connects share a label."""
    labels = np.arange(size)
    while (labels[first] != labels[second]).any():
        lower = np.minimum(labels[first], labels[second])
        np.minimum.at(labels, first, lower)
        np.minimum.at(labels, second, lower)
    return labels
