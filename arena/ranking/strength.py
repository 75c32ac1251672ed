"""Fits one strength to each bot, so that it is expected to score what it has scored."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from arena.ranking.graph import Floats, Graph, name_indices
from arena.ranking.ratings import Rating, Tally

ELO_PER_LOGIT = 400 / math.log(10)
_AVERAGE_ELO = 1500
# NumPy has no normal distribution, so it is read from a table.
_GAPS = np.linspace(-7, 7, 7001)
_CHANCES = np.array([math.erfc(-gap / math.sqrt(2)) / 2 for gap in _GAPS])
_PEAK = 1 / math.sqrt(2 * math.pi)

Curve = Callable[[Floats], tuple[Floats, Floats]]
"""A function that returns its values and its slopes."""


class Model(NamedTuple):
    score: Curve
    """What a bot is expected to score against one that is weaker by some gap."""
    anchor: Curve
    """How hard a strength is pulled towards zero, which keeps it finite."""


def normal(gaps: Floats) -> tuple[Floats, Floats]:
    return np.interp(gaps, _GAPS, _CHANCES), _PEAK * np.exp(-(gaps**2) / 2)


def normal_gap(chances: Floats) -> Floats:
    return np.interp(chances, _CHANCES, _GAPS)


def _logistic(gaps: Floats, less: float = 0) -> tuple[Floats, Floats]:
    chances = (1 + np.tanh(gaps / 2)) / 2
    return chances - less, chances * (1 - chances)


def _line(slope: float) -> Curve:
    return lambda values: (slope * values, np.full(values.shape, slope))


BRADLEY_TERRY = Model(_logistic, lambda strengths: _logistic(strengths, less=0.5))
"""Strengths are in logits, and each bot has one drawn game against an average one."""
TRUESKILL = Model(normal, _line(_PEAK / 2))
"""Strengths are in units of one game's luck, which has half the variance of TrueSkill's prior."""
MARGINS = Model(lambda gaps: (np.tanh(gaps), np.cosh(gaps) ** -2.0), _line(1e-4))
"""Margins are shares of a deal's tricks, so that none can be over a whole deal."""


def fit(model: Model, graph: Graph, games: Floats, scored: Floats) -> tuple[Floats, Floats]:
    """Return the strengths, and how each would move with what each bot has scored.

    `games` are by edge, and `scored` is the `net` of what the edges' first bots have scored.
    For `BRADLEY_TERRY`, the second result is the strengths' covariance.
    """
    strengths = np.zeros(graph.size)
    for _ in range(200):
        (scores, slopes), (pull, stiffness) = (
            model.score(graph.gaps(strengths)),
            model.anchor(strengths),
        )
        curvature = graph.laplacian(games * slopes) + np.diag(stiffness + 1e-9)
        step = np.linalg.solve(curvature, scored - graph.net(games * scores) - pull)
        strengths += step / max(1, abs(step).max())
        if np.ptp(step) < 1e-7 and abs(step).max() < 1e-3:
            break
    return strengths, np.linalg.inv(curvature).astype(float)


def elo_difference(score: float | None) -> float | None:
    """Turn a share of points into an Elo gap, or None for a sweep, which has no finite one."""
    return ELO_PER_LOGIT * math.log(score / (1 - score)) if score and score < 1 else None


def elo_ratings(tallies: Sequence[Tally]) -> dict[str, Rating]:
    index = name_indices(tallies)
    rows = [
        (index[a], index[b], won + drawn / 2, won + lost + drawn)
        for a, b, won, lost, drawn in tallies
    ]
    first, second, points, games = np.array(rows).T
    graph = Graph(first.astype(int), second.astype(int), len(index))
    return dict(zip(index, fit_elo(graph, games, graph.net(points)), strict=True))


def fit_elo(graph: Graph, games: Floats, scored: Floats) -> list[Rating]:
    strengths, covariance = fit(BRADLEY_TERRY, graph, games, scored)
    centring = np.eye(graph.size) - 1 / graph.size
    mus = _AVERAGE_ELO + ELO_PER_LOGIT * centring @ strengths
    sigmas = ELO_PER_LOGIT * np.sqrt(np.diag(centring @ covariance @ centring))
    return list(map(Rating, mus.tolist(), sigmas.tolist()))
