"""TrueSkill with static skills, over all games at once.

Rating game by game depends on the order of the games. Here expectation propagation runs to its
fixed point, where all games with the same players and outcome send the same message.
"""

import math
import statistics
from collections.abc import Sequence

import numpy as np
import trueskill

from arena.ranking.graph import Floats, Graph, name_indices
from arena.ranking.ratings import Rating, Tally

# The library's own approximation of the normal distribution is too coarse for the tails.
_NORMAL = statistics.NormalDist()
_MODEL = trueskill.TrueSkill(
    tau=0,
    backend=(
        lambda x: math.erfc(-x / math.sqrt(2)) / 2,
        lambda x: math.exp(-x * x / 2) / math.sqrt(2 * math.pi),
        _NORMAL.inv_cdf,
    ),
)
# In standard deviations. Past about 37 the library's functions underflow and raise.
_WIDEST_GAP = 25.0
_TOLERANCE, _MOST_STEPS = 1e-6, 500


def on_trueskill_scale(strengths: Floats, information: Floats) -> list[Rating]:
    """Turn strengths and what is known of them, in units of one game's luck, into mu and sigma."""
    luck = math.sqrt(2) * _MODEL.beta
    sigmas = (_MODEL.sigma**-2 + information / luck**2) ** -0.5
    return list(map(Rating, (_MODEL.mu + luck * strengths).tolist(), sigmas.tolist()))


def rate(tallies: Sequence[Tally]) -> dict[str, Rating]:
    """Rate the bots by who won."""
    index = name_indices(tallies)
    outcomes = sorted(
        (index[ahead], index[behind], drawn, games)
        for first, second, wins, losses, draws in tallies
        for ahead, behind, drawn, games in (
            (first, second, 0, wins),
            (second, first, 0, losses),
            (first, second, 1, draws),
        )
        if games
    )
    ahead, behind, drawn, games = np.array(outcomes).T
    size, prior = len(index), _MODEL.sigma**-2
    graph = Graph(ahead, behind, size)
    draw_rate = games @ drawn / (games.sum() + 1)
    draw_margin = trueskill.calc_draw_margin(draw_rate, 2, _MODEL) if draw_rate else 0.0

    means = np.zeros(size)
    precisions = np.full(size, prior)
    # One game's message: how it pulls the two means apart, and the precision that it gives each.
    pull, gifts = np.zeros(len(games)), np.zeros((2, len(games)))
    for step in range(_MOST_STEPS):
        variances = 1 / (precisions[[ahead, behind],] - gifts)  # as known without this one game
        both = variances.sum(axis=0)
        total = both + 2 * _MODEL.beta**2
        spread = np.sqrt(total)
        gap = (means[ahead] - means[behind] - both * pull) / spread
        v, w = _corrections(gap, draw_margin / spread, drawn)

        # Passing messages one by one crawls on lopsided counts, so all means take a Newton step.
        feedback = w * both / total
        settled = (v / spread - feedback * pull) / (1 - feedback)
        stiffness = w / total / (1 - feedback)
        shift = np.linalg.solve(
            graph.laplacian(games * stiffness) + prior * np.eye(size),
            graph.net(games * settled) - prior * means,
        )
        means += shift
        pull = settled - stiffness * (shift[ahead] - shift[behind])
        gifts += (w / (total - variances * w) - gifts) * (1 if step < 10 else 0.7)
        before = precisions
        precisions = prior + np.bincount(np.r_[ahead, behind], (games * gifts).ravel(), size)
        if max(abs(shift).max(), abs(precisions**-0.5 - before**-0.5).max()) < _TOLERANCE:
            break
    return {
        name: Rating(float(_MODEL.mu + means[at]), float(precisions[at] ** -0.5))
        for name, at in index.items()
    }


def _corrections(gaps: Floats, margins: Floats, drawn: Floats) -> tuple[Floats, Floats]:
    gaps = np.clip(gaps, -_WIDEST_GAP, _WIDEST_GAP)
    functions = (_MODEL.v_win, _MODEL.w_win), (_MODEL.v_draw, _MODEL.w_draw)
    cases = list(zip(gaps.tolist(), margins.tolist(), drawn.tolist(), strict=True))
    v = np.array([functions[draw][0](gap, margin) for gap, margin, draw in cases])
    w = np.array([functions[draw][1](gap, margin) for gap, margin, draw in cases])
    return v, np.clip(w, 0, 1)
