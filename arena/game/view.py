"""What one player may know."""

from collections.abc import Mapping
from typing import Any, NoReturn

from msgspec import Struct

from arena.game.cards import Card, Cards, Suit
from arena.game.rules import Rules


class Trick(Struct, frozen=True, gc=False):
    """A finished trick. `leader` and `winner` are seats."""

    leader: int
    led: Card
    followed: Card
    winner: int

    def card_of(self, seat: int) -> Card:
        return self.led if seat == self.leader else self.followed


class Piles(dict[int, Cards]):
    """Each pile's cards by position, in a dict that cannot be changed."""

    __slots__ = ()

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("a view cannot be changed; copy its piles with dict(view.piles)")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def without(self, position: int) -> "Piles":
        rest = Piles(self)
        dict.__delitem__(rest, position)
        return rest

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Piles, (dict(self),)


class View(Struct, frozen=True, gc=False):
    """What one seat may know of a game.

    It cannot be changed, and its groups of cards are sorted.
    """

    seat: int
    dealer: int
    leader: int
    """The seat that leads the trick now under way or about to start."""
    rules: Rules
    scores: tuple[int, int]
    """Game points by seat, this deal's tricks included."""
    trump: Suit
    piles: Mapping[int, Cards]
    """Own piles not yet taken, by position."""
    hand: Cards
    legal: Cards
    """The cards that may be played; empty unless a card is due from this seat."""
    led: Card | None
    tricks: tuple[Trick, ...]
    """This deal's finished tricks."""
    unseen: Cards
    """The other side's cards not yet played in this deal, put-back ones included."""
    put_back: Cards
    """Own cards left over from this deal's finished rounds."""
    trumps: tuple[Suit, ...]
    """The trumps turned so far in this deal; the last is `trump`."""

    @property
    def deal_number(self) -> int:
        """The number of the current deal, counted from 0."""
        return (sum(self.scores) - len(self.tricks)) // self.rules.tricks_per_deal

    @property
    def round_index(self) -> int:
        """The round under way or about to start, 0 to 3."""
        return len(self.tricks) // self.rules.tricks_per_pile

    def round_tricks(self, round_index: int | None = None) -> tuple[Trick, ...]:
        """Return the finished tricks of a round of this deal, by default the current one."""
        size = self.rules.tricks_per_pile
        start = size * (self.round_index if round_index is None else round_index)
        return self.tricks[start : start + size]

    def voids(self, round_index: int | None = None, seat: int | None = None) -> frozenset[Suit]:
        """Return the suits that a seat failed to follow: by default the other's, this round."""
        leader = self.seat if seat is None else 1 - seat
        return frozenset(
            trick.led.suit
            for trick in self.round_tricks(round_index)
            if trick.leader == leader and trick.followed.suit is not trick.led.suit
        )
