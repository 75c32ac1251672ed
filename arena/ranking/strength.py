"""A Bradley–Terry fit: Elo ratings, and whether the games separate two bots."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from arena.ranking.graph import Floats, Indices, components, laplacian, name_indices, net
from arena.ranking.intervals import t_quantile
from arena.ranking.ratings import Rating, Tally

ELO_PER_LOGIT = 400 / math.log(10)
_AVERAGE_ELO = 1500
_MODEL_WEIGHT = 2
"""How many clusters' worth of trust the model's own variance gets. It guards small samples."""


def elo_difference(score: float | None) -> float | None:
    """None for a clean sweep, which no finite difference explains."""
    return ELO_PER_LOGIT * math.log(score / (1 - score)) if score and score < 1 else None


def elo_ratings(tallies: Sequence[Tally]) -> dict[str, Rating]:
    index = name_indices(tallies)
    rows = [
        (index[a], index[b], won + drawn / 2, won + lost + drawn)
        for a, b, won, lost, drawn in tallies
    ]
    first, second, points, games = np.array(rows).T
    strengths, covariance = _fit(first.astype(int), second.astype(int), points, games, len(index))
    centring = np.eye(len(index)) - 1 / len(index)
    mus = _AVERAGE_ELO + ELO_PER_LOGIT * centring @ strengths
    sigmas = ELO_PER_LOGIT * np.sqrt(np.diag(centring @ covariance @ centring))
    return {name: Rating(float(mus[at]), float(sigmas[at])) for name, at in index.items()}


def separated(
    first: Indices, second: Indices, points: Floats, cluster: Indices, order: Sequence[int]
) -> list[bool]:
    """For each bot in `order` but the last, whether it is stronger than the next, at 95%.

    The arrays are by game. The variance is a sandwich estimate over clusters of the same cards.
    """
    size = int(max(first.max(), second.max())) + 1
    games, won = np.bincount(first * size + second), np.bincount(first * size + second, points)
    met = np.flatnonzero(games)
    strengths, covariance = _fit(met // size, met % size, won[met].astype(float), games[met], size)
    surprise = points - _chance(strengths[first] - strengths[second])
    cluster = np.searchsorted(np.unique(cluster), cluster)
    group = components(met // size, met % size, size)
    played = [
        np.count_nonzero(np.bincount(cluster[(first == bot) | (second == bot)]))
        for bot in range(size)
    ]
    answers = []
    for upper, lower in pairwise(order):
        leverage = covariance[upper] - covariance[lower]
        influence = np.bincount(cluster, surprise * (leverage[first] - leverage[second]))
        clusters = int(min(played[upper], played[lower]))
        if clusters < 2 or group[upper] != group[lower]:
            answers.append(False)
            continue
        robust = influence.var() * len(influence) * clusters / (clusters - 1)
        modelled = leverage[upper] - leverage[lower]
        variance = (clusters * robust + _MODEL_WEIGHT * modelled) / (clusters + _MODEL_WEIGHT)
        gap = strengths[upper] - strengths[lower]
        answers.append(bool(gap > t_quantile(clusters - 1) * math.sqrt(variance)))
    return answers


def _chance(gap: Floats) -> Floats:
    chance: Floats = (1 + np.tanh(gap / 2)) / 2
    return chance


def _fit(
    first: Indices, second: Indices, points: Floats, games: Indices, size: int
) -> tuple[Floats, Floats]:
    """Strengths and their covariance. One draw each with an average bot keeps them finite."""
    strengths = np.zeros(size)
    for _ in range(200):
        chance, anchor = _chance(strengths[first] - strengths[second]), _chance(strengths)
        slope = net(first, second, points - games * chance, size) + 0.5 - anchor
        curvature = laplacian(first, second, games * chance * (1 - chance), size)
        curvature += np.diag(anchor * (1 - anchor) + 1e-9)
        step = np.linalg.solve(curvature, slope)
        strengths += step / max(1, abs(step).max())
        if abs(step).max() < 1e-7:
            break
    return strengths, np.linalg.inv(curvature).astype(float)
