"""The 48 cards, and which of two takes a trick."""

from collections.abc import Iterable
from enum import Enum, StrEnum
from functools import total_ordering
from operator import attrgetter

RANKS = "3456789TJQKA"


class Suit(StrEnum):
    CLUBS = "C"
    DIAMONDS = "D"
    HEARTS = "H"
    SPADES = "S"

    @property
    def symbol(self) -> str:
        return "♣♦♥♠"["CDHS".index(self)]


@total_ordering
class Card(Enum):
    """A card. Cards sort by suit and then by rank.

    >>> card = Card("TH")
    >>> str(card), card.rank, str(card.suit), card.index
    ('TH', 10, 'H', 31)
    """

    _ignore_ = ["text"]

    rank: int
    """The card's number, from 3 to 14; the ace is 14."""
    suit: Suit
    index: int
    """Position in `PACK`, 0 to 47."""

    def __init__(self, text: str) -> None:
        self.rank = RANKS.index(text[0]) + 3
        self.suit = Suit(text[1])
        self.index = "CDHS".index(text[1]) * len(RANKS) + self.rank - 3

    # Names such as 3C are no identifiers, so the members are made in a loop.
    for text in [rank + suit for suit in "CDHS" for rank in RANKS]:
        vars()[text] = text

    def __str__(self) -> str:
        return self._name_

    def __repr__(self) -> str:
        return f"Card({self._name_!r})"

    def __lt__(self, other: "Card") -> bool:
        return self.index < other.index if type(other) is Card else NotImplemented

    def __hash__(self) -> int:
        # The same in every process, so that a bot that walks a set of cards repeats itself.
        return self.index


Cards = tuple[Card, ...]
PACK: Cards = tuple(Card)

_INDEX = attrgetter("index")
_TEXT = attrgetter("_name_")
_BY_TEXT = dict(Card.__members__)  # several times faster than calling the enum


def beats(card: Card, led: Card, trump: Suit) -> bool:
    """Tell whether `card`, played second, takes the trick.

    >>> beats(Card("3H"), led=Card("AS"), trump=Suit.HEARTS)
    True
    """
    if card.suit is led.suit:
        return card.rank > led.rank
    return card.suit == trump


def in_order(cards: Iterable[Card]) -> Cards:
    return tuple(sorted(cards, key=_INDEX))


def format_cards(cards: Iterable[Card]) -> str:
    return " ".join(map(_TEXT, cards))


def parse_cards(text: str) -> Cards:
    return tuple(_BY_TEXT.get(word) or Card(word) for word in text.split())
