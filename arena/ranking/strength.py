"""A Bradley–Terry fit: Elo ratings, and whether the games separate two bots."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from arena.ranking.graph import Floats, Indices, components, laplacian, name_indices, net
from arena.ranking.intervals import Estimate, Ratio, t_quantile
from arena.ranking.ratings import Rating, Tally

ELO_PER_LOGIT = 400 / math.log(10)
_AVERAGE_ELO = 1500
_MODEL_WEIGHT = 2
"""How many clusters' worth of trust the model's own variance gets. It guards small samples."""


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
    strengths, covariance = fit(first.astype(int), second.astype(int), points, games, len(index))
    centring = np.eye(len(index)) - 1 / len(index)
    mus = _AVERAGE_ELO + ELO_PER_LOGIT * centring @ strengths
    sigmas = ELO_PER_LOGIT * np.sqrt(np.diag(centring @ covariance @ centring))
    return {name: Rating(float(mus[at]), float(sigmas[at])) for name, at in index.items()}


class Strengths:
    """Bots' fitted strengths, from arrays by game.

    Variances are sandwich estimates over clusters of the same cards.
    """

    def __init__(
        self, first: Indices, second: Indices, points: Floats, cluster: Indices, draws: float = 1
    ) -> None:
        self._first, self._second = first, second
        size = int(max(first.max(), second.max())) + 1
        games, won = (np.bincount(first * size + second, one, size**2) for one in (None, points))
        met = np.flatnonzero(games)
        self._values, self._covariance = fit(
            met // size, met % size, won[met].astype(float), games[met], size, draws
        )
        # A clean sweep shows no spread, and neither do the drawn games that anchor the fit.
        swept = met[_is_sweep(games, won, size)[met]]
        chance = _chance(self._values[swept // size] - self._values[swept % size])
        anchor = _chance(self._values)
        weights = games[swept] * chance * (1 - chance)
        sweeps = laplacian(swept // size, swept % size, weights, size)
        self._unseen = sweeps + np.diag(draws * anchor * (1 - anchor))
        self._surprise = points - _chance(self._values[first] - self._values[second])
        self._cluster = np.searchsorted(np.unique(cluster), cluster)
        self._group = components(met // size, met % size, size)
        self._played = [
            int(np.count_nonzero(np.bincount(self._cluster[(first == bot) | (second == bot)])))
            for bot in range(size)
        ]

    def separated(self, order: Sequence[int]) -> list[bool]:
        answers = []
        for upper, lower in pairwise(order):
            contrast = np.zeros(len(self._values))
            contrast[[upper, lower]] = 1, -1
            clusters = min(self._played[upper], self._played[lower])
            if clusters < 2 or self._group[upper] != self._group[lower]:
                answers.append(False)
                continue
            doubt = t_quantile(clusters - 1) * math.sqrt(self._variance(contrast, clusters))
            answers.append(bool(self._values[upper] - self._values[lower] > doubt))
        return answers

    def field_score(self, bot: int) -> Estimate:
        """Estimate the share of games that it would win against all others equally often."""
        others = np.arange(len(self._values)) != bot
        chances = _chance(self._values[bot] - self._values) * others
        share = float(chances.sum() / others.sum())
        if self._played[bot] < 2 or self._group.any() or not 0 < share < 1:
            return Estimate.of(share)
        slopes = -chances * (1 - chances) / others.sum()
        slopes[bot] = -slopes.sum()
        leverage, clusters = self._covariance @ slopes, self._played[bot]
        variance = self._variance(slopes, clusters) + float(leverage @ self._unseen @ leverage)
        return Ratio(share, variance, clusters).proportion()

    def _variance(self, contrast: Floats, clusters: int) -> float:
        leverage = self._covariance @ contrast
        by_game = self._surprise * (leverage[self._first] - leverage[self._second])
        influence = np.bincount(self._cluster, by_game)
        robust = influence.var() * len(influence) * clusters / (clusters - 1)
        modelled = contrast @ leverage
        return float(clusters * robust + _MODEL_WEIGHT * modelled) / (clusters + _MODEL_WEIGHT)


def _is_sweep(games: Indices, won: Indices, size: int) -> Indices:
    """Tell, by first and second seat, whether one of the two bots won every game."""
    lost = (games - won).reshape(size, size)
    points = won.reshape(size, size) + lost.T
    sweeps: Indices = ((points == 0) | (points.T == 0)).ravel()
    return sweeps


def _chance(gap: Floats) -> Floats:
    chance: Floats = (1 + np.tanh(gap / 2)) / 2
    return chance


def fit(
    first: Indices, second: Indices, points: Floats, games: Indices, size: int, draws: float = 1
) -> tuple[Floats, Floats]:
    """Fit the strengths and their covariance. `draws` each with an average bot keep them finite."""
    strengths = np.zeros(size)
    for _ in range(200):
        chance, anchor = _chance(strengths[first] - strengths[second]), _chance(strengths)
        slope = net(first, second, points - games * chance, size) + draws * (0.5 - anchor)
        curvature = laplacian(first, second, games * chance * (1 - chance), size)
        curvature += np.diag(draws * anchor * (1 - anchor) + 1e-9)
        step = np.linalg.solve(curvature, slope)
        strengths += step / max(1, abs(step).max())
        if abs(step).max() < 1e-7:
            break
    return strengths, np.linalg.inv(curvature).astype(float)
