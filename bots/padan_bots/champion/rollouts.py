"""Thousands of rounds played out at once, with each hand as the bits of one integer.

Both sides lead their safest card, win as cheaply as they can and otherwise throw their lowest.
The champion may also keep one card back for the round's last trick, which wins the next lead.
"""

import numpy as np

from arena import PACK, Suit
from padan_bots.champion.odds import SAME_SUIT, Array, beaters, worth

NO_CARD = len(PACK)


def _bits(keys: Array) -> Array:
    """Return a bit for each card, the lowest for the smallest key, and none for `NO_CARD`."""
    return np.append(1 << np.argsort(np.argsort(keys, kind="stable")), 0)


def _lowest(cards: Array) -> Array:
    below: Array = np.bitwise_count((cards & -cards) - 1)
    return below.astype(np.intp)


def _or_else(cards: Array, fallback: Array) -> Array:
    chosen: Array = cards | fallback * (cards == 0)
    return chosen


class Rollouts:
    """Plays a round out against many hands at once.

    Each hand is held twice: with the cheapest card lowest, and with the safest lead lowest.
    """

    def __init__(self, trump: Suit, safety: Array) -> None:
        self._cheap = _bits(worth(trump))
        self._safe = _bits(-safety - 1e-6 * worth(trump))
        self._card_of_cheap = np.argsort(self._cheap[:-1])
        self._card_of_safe = np.argsort(self._safe[:-1])
        self._suited = SAME_SUIT @ self._cheap[:-1]
        self._beaters = beaters(trump) @ self._cheap[:-1]

    def play(
        self,
        own: Array,
        kept: Array,
        leading: Array,
        others: Array,
        tricks: int,
        first: Array | None = None,
        led: int | None = None,
    ) -> tuple[Array, Array]:
        """Return each plan's mean tricks won, and its chance of winning the last trick.

        A plan is a row of `own` cards, the card `kept`, whether it is `leading`, and perhaps the
        card to play `first`, to the card `led` if there is one. Each meets every hand of `others`.
        """
        cheap, safe = self._cheap, self._safe
        own_cheap, own_safe = (bits[own].sum(axis=1, keepdims=True) for bits in (cheap, safe))
        other_cheap, other_safe = cheap[others].sum(axis=1), safe[others].sum(axis=1)
        all_cheap, all_safe = own_cheap | other_cheap, own_safe | other_safe
        ours = np.broadcast_to(leading[:, None], all_cheap.shape)
        won = np.zeros(all_cheap.shape, np.int8)
        for left in range(tricks, 0, -1):
            keep = kept[:, None] if left > 1 else NO_CARD
            if first is not None and left == tricks and led is not None:
                lead, reply = np.array(led), first[:, None]
                taken = self._beaters[lead] & cheap[reply] != 0
            else:
                if first is not None and left == tricks:
                    lead = first[:, None]
                else:
                    leads = all_safe & np.where(ours, own_safe & ~safe[keep], other_safe)
                    lead = self._card_of_safe[_lowest(leads)]
                hand = all_cheap & np.where(ours, other_cheap, own_cheap)
                legal = _or_else(hand & self._suited[lead], hand)
                if left > 1:
                    legal = _or_else(legal & ~cheap[keep], legal)
                winners = legal & self._beaters[lead]
                taken = winners != 0
                if left > 1:
                    reply = self._card_of_cheap[_lowest(_or_else(winners, legal))]
            ours = ours ^ taken
            won += ours
            if left > 1:
                all_cheap = all_cheap & ~(cheap[lead] | cheap[reply])
                all_safe = all_safe & ~(safe[lead] | safe[reply])
        return won.mean(axis=1), ours.mean(axis=1)
