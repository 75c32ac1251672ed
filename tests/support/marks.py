"""Marks decided on made-up pairs of games, whose true chances are known."""

import numpy as np

from arena.ranking.beating import pairs_in_next_round, verdict


def decide(chances, rng, attempt=1):
    """Return the verdict and the games, for the chances of scoring 0, ½, 1, 1½ and 2 in a pair."""
    pairs, passed = np.zeros(5, int), None
    while passed is None:
        pairs += rng.multinomial(pairs_in_next_round(pairs.sum()), chances)
        passed = verdict(pairs.tolist(), attempt)
    return passed, 2 * int(pairs.sum())


def independent(share):
    return [(1 - share) ** 2, 0, 2 * share * (1 - share), 0, share**2]


def rarely_losing(share, sweeps):
    """Most pairs are split. It wins both games of `sweeps` of them, and crashes in a few."""
    lost = sweeps - (2 * share - 1)
    return [lost, 0, 1 - sweeps - lost, 0, sweeps]
