"""Estimates bots' strengths from a format's results."""

from collections.abc import Sequence

import numpy as np

from arena.formats.results import MatchResult
from arena.ranking.graph import Floats
from arena.ranking.strength import fit


def estimate(names: Sequence[str], results: Sequence[MatchResult]) -> tuple[Floats, Floats]:
    """Return the strengths, in logits and in the order of `names`, and their covariance."""
    index = {name: at for at, name in enumerate(names)}
    rows = [
        (index[one.first], index[one.second], 2 * one.wins + one.draws, one.games)
        for one in results
    ]
    first, second, half_points, games = np.array(rows, int).reshape(-1, 4).T
    return fit(first, second, half_points / 2, games, len(names))
