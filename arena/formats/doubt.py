"""Finds the matches that would most reduce doubt about the order. See docs/formats.md."""

import random
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from arena.formats.estimates import estimate
from arena.formats.results import MatchResult
from arena.ranking.graph import Floats, components

SETTLED_Z = 3.0
"""A gap of this many standard errors is in no doubt."""
CLOSE_ENOUGH = 0.04
"""A gap known to this standard error in logits, one point of win rate, is left alone."""
RANDOM_SHARE = 0.2
"""The share of matches drawn by lot. If only close bots met, all gaps would look too wide."""
_RANDOM_GAPS = 0.3, 3.0
_LEAST_SHARE_LEFT = 0.2
_TWIN_GAMES = 20
# It gives a bot that is owed games a best opponent even where nothing is in doubt.
_FAINT_DOUBT = 1e-9
_PAIR_SHARE = 0.2
"""The most of the budget that any two bots get to settle their order, in a field of over three."""


class Doubt:
    """What is not yet known of the order. Bots go by their places in `names`.

    Only doubt about one of the bots that are `served` is played for.
    `share_left` is that of the budget: the less is left, the fewer gaps can still turn around.
    """

    def __init__(
        self,
        names: Sequence[str],
        results: Sequence[MatchResult],
        served: Collection[str],
        budget: int,
        share_left: float,
    ) -> None:
        strengths, self._covariance = estimate(names, results)
        gaps = strengths[:, None] - strengths
        variances = np.maximum(_of_gaps(self._covariance), 1e-12)
        z_squared = gaps**2 / variances
        is_served = np.array([name in served for name in names])
        self.open_pairs = _worth_playing(names, results, budget) & (is_served[:, None] | is_served)
        self.in_doubt = (z_squared < SETTLED_Z**2) & (variances > CLOSE_ENOUGH**2) & self.open_pairs
        self.apart = self.open_pairs & (abs(gaps) > _RANDOM_GAPS[0]) & (abs(gaps) < _RANDOM_GAPS[1])
        """The pairs from which the `RANDOM_SHARE` of the matches is drawn."""
        # How fast a gap's chance of ending the wrong way round falls with its variance.
        closeness = np.exp(-z_squared / (2 * max(share_left, _LEAST_SHARE_LEFT)))
        weights = self.in_doubt * closeness / variances + _FAINT_DOUBT
        laplacian = np.diag(weights.sum(axis=1)) - weights
        self._weighted = self._covariance @ laplacian @ self._covariance
        self._games_per_unit = 2 + 2 * np.cosh(gaps)

    def gains(self, games: int) -> Floats:
        """Return for each two bots how much a match of that many games would reduce the doubt."""
        information = games / self._games_per_unit
        shrinking = information / (1 + information * _of_gaps(self._covariance))
        gains: Floats = (self.open_pairs + _FAINT_DOUBT) * shrinking * _of_gaps(self._weighted)
        return gains

    def expect(self, a: int, b: int, games: int) -> None:
        """Make the `gains` what they will be after that match, whatever its result."""
        covariance, weighted = self._covariance, self._weighted
        pull, echo = covariance[a] - covariance[b], weighted[a] - weighted[b]
        information = games / self._games_per_unit[a, b]
        variance = covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]
        share = information / (1 + information * variance)
        self._covariance = covariance - share * np.outer(pull, pull)
        cross = np.outer(share * pull, echo - share * (echo[a] - echo[b]) / 2 * pull)
        self._weighted = weighted - cross - cross.T


def most_telling(
    doubt: Doubt, owed: Sequence[int], step: int, seed: int
) -> Iterator[tuple[int, int]]:
    """Yield matches of `step` games, the best first, for as long as any is worth playing.

    `owed` is how many games each bot must still have, whatever they show. Those come first.
    """
    due, rng, others = np.array(owed), random.Random(seed), np.argwhere(np.triu(doubt.apart))
    while (needy := due > 0).any() or doubt.in_doubt.any():
        if len(others) and not needy.any() and rng.random() < RANDOM_SHARE:
            a, b = others[int(rng.random() * len(others))]
        else:
            allowed = needy[:, None] | needy if needy.any() else 1
            # In single precision, so that the last digits of a sum cannot decide between equals.
            gains = (allowed * doubt.gains(step)).astype(np.float32)
            a, b = sorted(divmod(int(gains.argmax()), len(due)))
        yield a, b
        due[[a, b]] -= step
        doubt.expect(a, b, step)


def _of_gaps(matrix: Floats) -> Floats:
    """Turn a covariance into the variance of each two bots' difference."""
    own = np.diag(matrix)
    gaps: Floats = own[:, None] + own - 2 * matrix
    return gaps


def _worth_playing(
    names: Sequence[str], results: Sequence[MatchResult], budget: int
) -> NDArray[np.bool_]:
    """Tell which two bots may still meet: no twins, and none that have had their share."""
    index = {name: at for at, name in enumerate(names)}
    games, differing = np.zeros((2, len(names), len(names)), int)
    for result in results:
        games[index[result.first], index[result.second]] += result.games
        differing[index[result.first], index[result.second]] += not result.mirrored
    games, differing = games + games.T, differing + differing.T
    first, second = np.nonzero((games >= _TWIN_GAMES) & (differing == 0))
    family = components(first, second, len(names))
    worth: NDArray[np.bool_] = family[:, None] != family
    return worth & (games < _PAIR_SHARE * budget) if len(names) > 3 else worth
