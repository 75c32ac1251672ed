"""Facts about cards, as arrays over the pack."""

from collections.abc import Iterable
from functools import cache
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena import PACK, Card, Suit, beats

Array = NDArray[Any]

SUITS = list(Suit)
SUIT_OF = np.array([SUITS.index(card.suit) for card in PACK])
SAME_SUIT = SUIT_OF[:, None] == SUIT_OF

_COMB = np.array([[comb(n, k) for n in range(len(PACK))] for k in range(7)], float)


def indices(cards: Iterable[Card]) -> Array:
    return np.array([card.index for card in cards], int)


@cache
def beaters(trump: Suit) -> Array:
    """Return a table that says, for each card led, which cards would take it."""
    return np.array([[beats(card, led, trump) for card in PACK] for led in PACK])


@cache
def worth(trump: Suit) -> Array:
    """Return how much a player would like to keep each card: trumps most, and then by rank."""
    return np.array([card.rank + 20 * (card.suit is trump) for card in PACK])


def safety(possible: Array, held: int, trump: Suit) -> Array:
    """Return each card's chance to win as a lead against `held` cards drawn from `possible`."""
    suited = SAME_SUIT[:, possible].sum(axis=1)
    winning = beaters(trump)[:, possible]
    higher = (winning & SAME_SUIT[:, possible]).sum(axis=1)
    ruffs, others, ways = winning.sum(axis=1) - higher, len(possible) - suited, _COMB[held]
    safe_hands = ways[len(possible) - higher] - ways[others] + ways[others - ruffs]
    chances: Array = safe_hands / max(ways[len(possible)], 1)
    return chances
