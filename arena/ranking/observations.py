"""Groups games so that their luck can be measured. Games on the same cards share their luck."""

import numpy as np

from arena.ranking.graph import Floats, Graph, Indices


class Observations:
    """Games in *meetings*, which are all those of two bots, and in *observations*.

    An observation is the games of a meeting on the same cards: usually one mirrored pair. All
    figures are from the side of a meeting's first bot, which has the lower number.
    """

    def __init__(self, seats: Graph, cards: Indices, variant: Indices) -> None:
        first, second, size = seats
        self.seat = first > second
        """By game, the seat of its meeting's first bot."""
        *pairs, self.meeting_of_game = _pairs(np.minimum(first, second), np.maximum(first, second))
        self.meetings = Graph(pairs[0], pairs[1], size)
        self.meeting, self.cards, self._of_game = _pairs(self.meeting_of_game, _numbered(cards)[1])
        self._graph = self.meetings.part(self.meeting)
        self.games = np.bincount(self._of_game).astype(float)

        variants = np.zeros(len(self.games), np.int32)
        variants[self._of_game] = variant
        self._match = _pairs(self.meeting, variants)[2]
        self._owner, _, self._own = _pairs(np.concatenate(self._graph[:2]), np.tile(self.cards, 2))
        self.deals_seen = np.bincount(self._owner).tolist()
        """By bot, on how many different cards it has played."""

    def sums(self, by_game: Floats) -> Floats:
        return np.bincount(self._of_game, by_game).astype(float)

    def by_meeting(self, values: Floats) -> Floats:
        return np.bincount(self.meeting, values).astype(float)

    def luck(self, values: Floats, unexpected: Floats | float = 0) -> Floats:
        """Return how far each value lies from its match's mean, scaled to have the right variance.

        An observation that is alone in its match has no mean, and gets what is `unexpected` of it.
        """
        means = np.bincount(self._match, values) / np.bincount(self._match, self.games)
        deviations = values - means[self._match] * self.games
        peers = np.bincount(self._match)
        deviations *= np.sqrt(peers / np.maximum(peers - 1, 1))[self._match]
        return np.where((peers > 1)[self._match], deviations, unexpected)

    def variances(self, firsts_luck: Floats, seconds_luck: Floats) -> Floats:
        """Return the variance of each bot's total, from each side's luck in each observation."""
        by_cards = np.bincount(self._own, np.concatenate([firsts_luck, seconds_luck]))
        return np.bincount(self._owner, by_cards**2).astype(float)

    def covariance(self, luck: Floats) -> Floats:
        """Return the covariance of the bots' totals, where one side's luck is the other's loss."""
        is_shared = np.bincount(self.cards)[self.cards] > 1
        (first, second, size), shared = self._graph.part(is_shared), luck[is_shared]
        known, row = _numbered(self.cards[is_shared])
        rows = Graph(row * size + first, row * size + second, len(known) * size)
        by_cards = rows.net(shared).reshape(-1, size)
        alone = self._graph.part(~is_shared).laplacian(luck[~is_shared] ** 2)
        covariance: Floats = by_cards.T @ by_cards + alone
        return covariance


def _numbered(keys: Indices) -> tuple[Indices, Indices]:
    """Return the different keys in order, and each key's place among them."""
    known = np.unique(keys, return_counts=True)[0]  # with counts it sorts, which is far faster
    return known, np.searchsorted(known, keys).astype(np.int32)


def _pairs(firsts: Indices, seconds: Indices) -> tuple[Indices, Indices, Indices]:
    """Return both halves of the different pairs in order, and each pair's place among them."""
    known, places = _numbered(firsts.astype(np.int64) << 32 | seconds)
    return (known >> 32).astype(np.int32), known.astype(np.int32), places
