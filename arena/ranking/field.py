"""What each bot would score against all the others, had it met them equally often."""

from typing import NamedTuple

import numpy as np

from arena.ranking.evidence import weights_of
from arena.ranking.graph import Floats, of_gaps
from arena.ranking.observations import Observations
from arena.ranking.strength import Model, fit


class Scores(NamedTuple):
    """Each bot's mean score against the field, with the covariance of their errors."""

    values: Floats
    covariance: Floats


class Field:
    """A fit of one figure, such as the share of games won, by a `model`.

    Args:
        seen: the games.
        top, bottom: by observation. A meeting's figure is the ratio of their sums.
        scored: by bot, as `fit` takes it; by default what those figures add up to.
    """

    def __init__(
        self,
        seen: Observations,
        model: Model,
        top: Floats,
        bottom: Floats,
        scored: Floats | None = None,
    ) -> None:
        self._seen, self._model = seen, model
        meetings, self._bottoms = seen.meetings, seen.by_meeting(bottom)
        self.weights = weights_of(seen.by_meeting(seen.games))
        self.figures = seen.by_meeting(top) / self._bottoms
        if scored is None:
            scored = meetings.net(self.weights * self.figures)
        self.strengths, self._response = fit(model, meetings, self.weights, scored)
        expected, self.slopes = model.score(meetings.gaps(self.strengths))
        # A fit leans towards each result, and so hides some of its luck.
        leaning = self.weights * self.slopes * of_gaps(self._response)[meetings[:2]]
        hidden = np.minimum(leaning[seen.meeting] * bottom / self._bottoms[seen.meeting], 0.9)
        self.unexpected = (top - expected[seen.meeting] * bottom) / np.sqrt(1 - hidden)
        """By observation, how far `top` lies from what the fit expects."""

    def scores(self, luck: Floats, style: float) -> Scores:
        """Estimate the scores, from each observation's `luck` in `top`.

        `style` is how far two bots' true gap usually lies from the one that their strengths give.
        It adds doubt where a bot has met some opponents more than others.
        """
        seen, model, weights = self._seen, self._model, self.weights
        meetings, others = seen.meetings, 1 - np.eye(seen.meetings.size)
        expected, slopes = (
            others * one for one in model.score(self.strengths[:, None] - self.strengths)
        )
        # With the anchor's pull given back, even games give the plain mean.
        heaviest = np.zeros(meetings.size)
        for bots in meetings[:2]:
            np.maximum.at(heaviest, bots, weights)
        pull, stiffness = (one / heaviest for one in model.anchor(self.strengths))
        values = expected.sum(axis=1) + pull - pull.mean()
        gradient = _laplacian(slopes) + np.diag(stiffness)
        response = (gradient - gradient.mean(axis=0)) @ self._response

        by_luck = seen.covariance(luck * (weights / self._bottoms)[seen.meeting])
        bent = (style * self.slopes) ** 2
        counted = response @ meetings.laplacian(weights * bent)
        covariance = response @ (by_luck + meetings.laplacian(weights**2 * bent)) @ response.T
        covariance += _laplacian((style * slopes) ** 2) - counted - counted.T
        return Scores(values / (meetings.size - 1), covariance / (meetings.size - 1) ** 2)


def _laplacian(weights: Floats) -> Floats:
    matrix: Floats = np.diag(weights.sum(axis=1)) - weights
    return matrix
