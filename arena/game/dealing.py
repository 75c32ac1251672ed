"""Shuffling: every deal of a game follows from one seed."""

import hashlib
import struct
from collections.abc import Callable, Sequence
from operator import itemgetter

from msgspec import Struct

from arena.game.cards import PACK, Card, Cards, Suit, in_order
from arena.game.rules import Rules

PILES = 4
PILE_SIZE = 6

_SUITS = tuple(Suit)
_CUTS = [slice(top, top + PILE_SIZE) for top in range(0, len(PACK), PILE_SIZE)]
_SORT_KEYS = struct.Struct(f"<{len(PACK) + len(_SUITS)}Q")


class Deal(Struct, frozen=True, gc=False):
    """All that chance decides about a deal."""

    dealer: int
    trumps: tuple[Suit, ...]
    """One suit, or two under `trump_change`."""
    piles: tuple[tuple[Cards, ...], ...]
    """By seat, then by position."""

    @classmethod
    def from_pack(cls, dealer: int, trumps: Sequence[Suit], pack: Sequence[Card]) -> "Deal":
        """Cut a shuffled pack into the eight piles."""
        piles = [in_order(pack[cut]) for cut in _CUTS]
        return cls(dealer, tuple(trumps), (tuple(piles[:PILES]), tuple(piles[PILES:])))


Deals = Callable[[int], Deal]
"""The deal of a given number, counted from 0."""


def derive_seed(*parts: object) -> int:
    """A 128-bit one-way hash of `parts`."""
    text = "\0".join(map(str, parts))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:16])


class ShuffledDeals(Struct, frozen=True):
    """Deals shuffled by a cryptographic hash.

    A bot sees many cards, and the output of `random.Random` would give away those to come.
    """

    rules: Rules
    seed: int

    def __call__(self, number: int) -> Deal:
        stream = hashlib.shake_256(f"deal {self.seed} {number}".encode())
        keys = _SORT_KEYS.unpack(stream.digest(_SORT_KEYS.size))
        order = sorted(range(len(PACK)), key=keys.__getitem__)
        piles = [itemgetter(*sorted(order[cut]))(PACK) for cut in _CUTS]
        twos = [suit for _, suit in sorted(zip(keys[len(PACK) :], _SUITS, strict=True))]
        dealer = (derive_seed("dealer", self.seed) + number) % 2
        trumps = tuple(twos[: 1 + self.rules.trump_change])
        return Deal(dealer, trumps, (tuple(piles[:PILES]), tuple(piles[PILES:])))
