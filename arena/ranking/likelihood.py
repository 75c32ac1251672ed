"""Log-likelihood ratios for the sequential tests."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

EloModel = Literal["logistic", "normalized"]

_PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
_UNSEEN_COUNT = 1e-3
"""What stands in for a count of zero: an outcome not yet seen is not impossible."""
_PRIOR_SQUARES = 2.0
"""A prior sum of squares, so that a few equal margins are not taken for a variance of zero."""
STAKES = {0.99: 0.6, 0.5: 0.15, 0.2: 0.1, 0.08: 0.1, 0.03: 0.05}
"""Shares of the capital that the worst outcome would take, each with its weight."""
BOLD_STAKES = {0.99: 0.85, 0.5: 0.06, 0.2: 0.04, 0.08: 0.03, 0.03: 0.02}
"""Stakes that show a difference sooner, since without forfeits the boldest does best."""


class BoundedEvidence:
    """Evidence that some gains have a mean above zero, which assumes only that they are bounded.

    It is the capital of someone who bets on each gain. If the mean is not above zero, that ever
    grows n-fold with a chance of at most 1/n, however rare the large losses are.
    """

    def __init__(self, stakes: Mapping[float, float]) -> None:
        self._stakes, self._capitals = stakes, list(map(math.log, stakes.values()))
        self.most = 0.0
        """The logarithm of the most that it has been."""

    def add(self, gain: float) -> None:
        """Bet on one gain, given as a share of the worst possible loss and so at least -1."""
        self._capitals = [
            capital + math.log1p(stake * max(gain, -1))
            for capital, stake in zip(self._capitals, self._stakes, strict=True)
        ]
        self.most = max(self.most, log_sum(self._capitals))


def log_sum(logs: Sequence[float]) -> float:
    most = max(logs)
    return most + math.log(sum(math.exp(one - most) for one in logs))


def margin_llr(pairs: int, mean: float, squares: float, other: float) -> float:
    """Return the LLR of the true margin `other` against zero, with the variance integrated out.

    `squares` is the sum of the pairs' squared deviations from their `mean`.
    """

    def misfit(margin: float) -> float:
        return math.log(_PRIOR_SQUARES + squares + pairs * (mean - margin) ** 2)

    return pairs / 2 * (misfit(0) - misfit(other))


def pentanomial_llr(counts: Sequence[float], elo0: float, elo1: float, model: EloModel) -> float:
    """Return the generalised SPRT's statistic, from counts of pairs from two losses to two wins.

    >>> round(pentanomial_llr([365, 16618, 36229, 16974, 390], 0, 2, "normalized"), 2)
    2.25
    >>> round(pentanomial_llr([223, 9863, 21279, 10037, 246], 0.5, 2.5, "logistic"), 2)
    -3.07
    """
    counts = [number or _UNSEEN_COUNT for number in counts]
    seen = [number / sum(counts) for number in counts]
    null, other = (_likeliest(seen, elo, model) for elo in (elo0, elo1))
    return sum(n * math.log(p1 / p0) for n, p0, p1 in zip(counts, null, other, strict=True))


def _likeliest(seen: list[float], elo: float, model: EloModel) -> list[float]:
    """Find the distribution with that Elo difference under which `seen` is most likely."""
    if model == "logistic":
        expected = 1 / (1 + 10 ** (-elo / 400))
        return _tilt(seen, [score - expected for score in _PAIR_SCORES])
    # Normalised Elo fixes (mean - 1/2) / deviation. That is not linear, so linearise and repeat.
    ratio = elo * math.log(10) / 800 * math.sqrt(2)
    fitted = [1 / len(seen)] * len(seen)
    for _ in range(30):
        mean = _dot(fitted, _PAIR_SCORES)
        squares = [(score - mean) ** 2 for score in _PAIR_SCORES]
        deviation = math.sqrt(_dot(fitted, squares))
        gaps = [
            score - 0.5 - ratio * (deviation + square / deviation) / 2
            for score, square in zip(_PAIR_SCORES, squares, strict=True)
        ]
        if not min(gaps) < 0 < max(gaps):
            break
        before, fitted = fitted, _tilt(seen, gaps)
        if max(abs(new - old) for new, old in zip(fitted, before, strict=True)) < 1e-10:
            break
    return fitted


def _tilt(seen: list[float], gaps: list[float]) -> list[float]:
    """Find the likeliest distribution under which `gaps` average zero, by Newton's method."""
    low, high, multiplier = -1 / max(gaps), -1 / min(gaps), 0.0
    for _ in range(100):
        terms = [gap / (1 + multiplier * gap) for gap in gaps]
        excess = _dot(seen, terms)
        if abs(excess) < 1e-12:
            break
        low, high = (multiplier, high) if excess > 0 else (low, multiplier)
        multiplier += excess / _dot(seen, [term * term for term in terms])
        if not low < multiplier < high:
            multiplier = (low + high) / 2
    return [share / (1 + multiplier * gap) for share, gap in zip(seen, gaps, strict=True)]


def _dot(first: Sequence[float], second: Sequence[float]) -> float:
    return sum(a * b for a, b in zip(first, second, strict=True))
