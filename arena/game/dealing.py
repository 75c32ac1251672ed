"""Shuffling: every deal of a game follows from one seed."""

import hashlib
import struct
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain, permutations
from operator import itemgetter

from msgspec import Struct
from msgspec.structs import force_setattr

from arena.game.cards import PACK, Card, Cards, Suit, in_order
from arena.game.rules import Rules

PILES = 4
PILE_SIZE = 6

_SUITS = tuple(Suit)
_CUTS = [slice(top, top + PILE_SIZE) for top in range(0, len(PACK), PILE_SIZE)]
# Cards are singletons, and `id` is many times faster than their hash.
_PACK_IDS = frozenset(map(id, PACK))
_TRUMPS = {suits: suits for number in (1, 2) for suits in permutations(Suit, number)}
_SORT_KEYS = struct.Struct(f"<{len(PACK) + len(_SUITS)}Q")


class _CheckedPiles(tuple[tuple[Cards, ...], ...]):
    """Piles that are known to hold the whole pack. Checking costs as much as several moves."""

    __slots__ = ()


def _checked(by_seat: Sequence[Sequence[Cards]]) -> _CheckedPiles:
    piles = [tuple(pile) for own in by_seat for pile in own]
    if list(map(len, by_seat)) != [PILES] * 2 or set(map(len, piles)) != {PILE_SIZE}:
        raise ValueError(f"each of two seats must have {PILES} piles of {PILE_SIZE} cards")
    if set(map(id, chain(*piles))) != _PACK_IDS:
        raise ValueError(f"the piles must hold each of the {len(PACK)} Cards once")
    return _CheckedPiles((tuple(piles[:PILES]), tuple(piles[PILES:])))


class Deal(Struct, frozen=True, gc=False):
    """All that chance decides about a deal. Raises `ValueError` if it cannot have been dealt."""

    dealer: int
    trumps: tuple[Suit, ...]
    """The trump suit, or two under `trump_change`."""
    piles: tuple[tuple[Cards, ...], ...]
    """The cards of each pile, by seat and then by position."""

    def __post_init__(self) -> None:
        if self.dealer not in (0, 1):
            raise ValueError("dealer must be 0 or 1")
        if type(self.dealer) is not int:
            force_setattr(self, "dealer", int(self.dealer))
        if (trumps := _TRUMPS.get(tuple(self.trumps))) is None:
            raise ValueError("trumps must be one suit, or two that differ")
        force_setattr(self, "trumps", trumps)
        if type(self.piles) is not _CheckedPiles:
            force_setattr(self, "piles", _checked(self.piles))

    @classmethod
    def from_pack(cls, dealer: int, trumps: Sequence[Suit], pack: Sequence[Card]) -> "Deal":
        """Cut a shuffled pack into the eight piles."""
        if len(pack) != len(PACK):
            raise ValueError(f"a pack must have {len(PACK)} cards")
        piles = [in_order(pack[cut]) for cut in _CUTS]
        return cls(dealer, tuple(trumps), (tuple(piles[:PILES]), tuple(piles[PILES:])))


Deals = Callable[[int], Deal]
"""A function that gives the deal of a number, counted from 0."""


def derive_seed(*parts: object) -> int:
    """Return a 128-bit one-way hash of `parts`."""
    text = "\0".join(map(str, parts))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:16])


@lru_cache(maxsize=16, typed=True)
def _first_dealer(seed: int) -> int:
    return derive_seed("dealer", seed) % 2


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
        dealer = (_first_dealer(self.seed) + number) % 2
        trumps = tuple(twos[: 1 + self.rules.trump_change])
        return Deal(dealer, trumps, _CheckedPiles((tuple(piles[:PILES]), tuple(piles[PILES:]))))
