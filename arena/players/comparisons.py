"""Catches a bot that compares a card, a rank or a suit with text that can never equal it."""

import re
import sys
from collections.abc import Callable
from typing import Any

from arena.game import PACK, Card, Suit
from arena.game.cards import RANKS

_SUITS = {
    word: suit for suit in Suit for word in (suit.value, suit.name, suit.name[:-1], suit.symbol)
}


class NeverEqual(BaseException):
    """Says how to mend the comparison. Not an `Exception`, so the bot's handlers pass it on."""


def trap_comparisons(root: str) -> None:
    """Have such a comparison in the files under `root` raise. This slows the whole process."""

    def trapping(equals: Callable[[Any, Any], Any], mend_for: Callable[[str], str]) -> Any:
        def compare(value: object, other: object) -> Any:
            mend = mend_for(other) if isinstance(other, str) else ""
            if mend and sys._getframe(1).f_code.co_filename.startswith(root):
                raise NeverEqual(mend)
            return equals(value, other)

        return compare

    class Rank(int):
        __hash__ = int.__hash__

    for kind, base, mend_for in ((Card, object, _card), (Rank, int, _rank), (Suit, str, _suit)):
        for name in ("__eq__", "__ne__"):
            setattr(kind, name, trapping(getattr(base, name), mend_for))
    # So that a card meets its text in a set or a dict too.
    Card.__hash__ = lambda card: hash(card.name)  # type: ignore[assignment]
    for card in PACK:
        card.rank = Rank(card.rank)


def _card(text: str) -> str:
    if isinstance(text, Suit):
        return "a card never equals a suit. Compare the card's own, as in card.suit == view.trump"
    parts = re.fullmatch(r"([3-9TJQKA])(.)", _plain(text))
    if not parts or parts[2] not in _SUITS:
        return ""
    card = f'Card("{parts[1]}{_SUITS[parts[2]]}")'
    return f'a card never equals the text "{text}". Write {card}, and import Card from arena'


def _rank(text: str) -> str:
    if len(letter := _plain(text)) != 1 or letter not in RANKS:
        return ""
    return (
        f'a rank is a number, and never equals the text "{text}". Write {RANKS.index(letter) + 3}'
    )


def _suit(text: str) -> str:
    suit = _SUITS.get(text.upper())
    if suit is None or str.__eq__(text, suit.value):
        return ""
    return f'a suit never equals the text "{text}". Write "{suit.value}"'


def _plain(text: str) -> str:
    return text.upper().replace("10", "T")
