"""What each bot has scored, by who won and by the tricks. See docs/ranking.md."""

import math
from typing import NamedTuple

import numpy as np

from arena.ranking.credit import SOFTNESS
from arena.ranking.graph import Floats, Graph
from arena.ranking.strength import normal, normal_gap

_STYLE_GAMES = 60
"""After this many games of two bots, luck blurs their result less than their styles bend it."""
_HALF_TRUST_GAMES = 10_000
"""A bot with this many games is judged half by its tricks and half by its wins."""
_MOST_ERRORS = 2
"""The most that tricks can move a bot's score, in standard errors of that move."""
_SWEEP_GAMES = 10


class Scored(NamedTuple):
    by_bot: Floats
    """What each bot has scored, as `fit` takes it."""
    trust: Floats
    """By meeting, how far the tricks have been trusted, from 0 to 1."""
    stretch: Floats
    """By meeting, how fast the chance that the tricks give moves with the mean credit."""


def weights_of(games: Floats) -> Floats:
    """Weigh the meetings, so that no opponent counts for much more than any other.

    Styles are not transitive, so many games against one bot say little of the rest of the field.
    The weights add up to the games.
    """
    weights = games / (games + _STYLE_GAMES)
    scaled: Floats = weights * games.sum() / max(weights.sum(), 1e-9)
    return scaled


def by_tricks(meetings: Graph, games: Floats, won: Floats, credit: Floats) -> Scored:
    """Correct the shares `won` by what the mean `credit` says of them.

    Tricks show skill with less luck, but can be gathered without winning. So they move a bot only
    as far as luck could have, and less and less as its games grow. More credit never costs a bot.
    """
    weights = weights_of(games)
    # Undo the softness of the credit, and the pull to the middle that a few games' luck has.
    widening = math.hypot(1, SOFTNESS) / np.sqrt(1 - 0.5 / games)
    (_, soft_slope), (chance, slope) = normal(gap := normal_gap(credit)), normal(widening * gap)
    is_sweep = (games >= _SWEEP_GAMES) & ((won == 0) | (won == 1))
    moves = meetings.net(weights * np.where(is_sweep, 0, chance - won))

    usual = (won * games + 1) / (games + 2)
    variances = meetings.total(~is_sweep * weights**2 * usual * (1 - usual) / games / 4)
    trust = np.minimum(1, _MOST_ERRORS * np.sqrt(variances) / (abs(moves) + 1e-12))
    trust *= _HALF_TRUST_GAMES / (_HALF_TRUST_GAMES + meetings.total(games))
    moves *= trust
    # What one bot gains, those that are linked to it must lose.
    group = meetings.components()
    moves -= (
        variances * (np.bincount(group, moves) / (np.bincount(group, variances) + 1e-12))[group]
    )
    return Scored(
        meetings.net(weights * won) + moves,
        np.minimum(trust[meetings.first], trust[meetings.second]),
        widening * slope / soft_slope,
    )
