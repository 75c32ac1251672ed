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
        pairs, self.meeting_of_game = _numbered(
            np.minimum(first, second).astype(np.int64) * size + np.maximum(first, second)
        )
        self.meetings = Graph(pairs // size, pairs % size, size)
        known, cards = _numbered(cards)
        keys, self._of_game = _numbered(self.meeting_of_game * len(known) + cards)
        self.meeting, self.cards = keys // len(known), keys % len(known)
        self._graph = self.meetings.part(self.meeting)
        self.games = self.sums(np.ones(len(cards)))

        variants = np.zeros(len(keys), np.int64)
        variants[self._of_game] = variant
        self._match = _numbered(self.meeting * (variants.max() + 1) + variants)[1]
        self._peers = np.bincount(self._match)[self._match]
        """By observation, how many there are of those two bots under that variant."""

        bots = np.concatenate(self._graph[:2])
        owners, self._own = _numbered(bots * len(known) + np.tile(self.cards, 2))
        self._owner = owners // len(known)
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
        scale = np.sqrt(self._peers / np.maximum(self._peers - 1, 1))
        return np.where(self._peers > 1, deviations * scale, unexpected)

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
    known, places = np.unique(keys, return_inverse=True)
    return known, places
