"""Numbers and games as short text, which web/parts/packing.js reads.

The engine works out who moves and who takes each trick, so a page needs no rules.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from arena.game import PACK, PILE_SIZE, PILES, Card, Deal, Suit
from arena.log.records import GameRecord, replay

_DIGITS = [chr(code) for code in range(ord("#"), ord("~") + 1) if chr(code) not in "<\\"]
"""The characters that neither JSON nor a script element needs escaped."""
_LAST, _MORE = 70, len(_DIGITS) - 70
_SUITS = list(Suit)
_FIRST_CARD = 2 * PILES
_NEW_DEAL = _FIRST_CARD + 3 * 2 * PILE_SIZE
_NEW_TRUMP, _PILES_DUE = _NEW_DEAL + 2, _NEW_DEAL + 3

DEAL_BYTES = 1 + len(PACK) // 2


@lru_cache(maxsize=2**12)
def _number(value: int) -> str:
    rest, last = divmod(value, _LAST)
    text = _DIGITS[last]
    while rest:
        rest, digit = divmod(rest, _MORE)
        text = _DIGITS[_LAST + digit] + text
    return text


def pack_numbers(values: Iterable[int]) -> str:
    """Write numbers from 0 up as text. One under 70 takes one character.

    >>> pack_numbers([0, 69, 70, 1399])
    '#jl#~j'
    """
    return "".join(map(_number, values))


class PackedGame(NamedTuple):
    cards: str
    """The cards, in `DEAL_BYTES` for each deal. Games on the same cards begin alike."""
    steps: str
    """A character for each deal, move and change of trump."""


def pack_game(game: GameRecord) -> PackedGame:
    """Write a game's cards and moves as short text. Raises `BadGame`."""
    cards: list[int] = []
    steps: list[int] = []
    places = [0] * len(PACK)
    seat = tricks = trumps = 0
    for state, move in replay(game):
        if type(move) is Card:
            taker = state.tricks[-1].winner + 1 if len(state.tricks) > tricks else 0
            steps.append(_FIRST_CARD + (2 * taker + seat) * PILE_SIZE + places[move.index])
            # After the trick, which was played under the trump before.
            if len(state.trumps) > trumps:
                steps.append(_NEW_TRUMP)
        elif type(move) is int:
            steps.append(PILES * seat + move)
        else:
            assert state.deal
            cards += _deal_numbers(state.deal, places)
            steps.append(_NEW_DEAL + state.leader)
        seat, tricks, trumps = state.turn, len(state.tricks), len(state.trumps)
    if state.choosing and state.moves:  # a forfeit, with no next move to show that a round began
        steps.append(_PILES_DUE)
    return PackedGame(pack_numbers(cards), pack_numbers(steps))


def _deal_numbers(deal: Deal, places: list[int]) -> list[int]:
    """Encode a deal: the dealer with the trumps, then each card's pile, two to a number.

    Fills `places` with each card's place in its pile.
    """
    piles = [0] * len(PACK)
    for number, pile in enumerate(deal.piles[0] + deal.piles[1]):
        for place, card in enumerate(pile):
            piles[card.index], places[card.index] = number, place
    head = 16 * deal.dealer + 4 * _SUITS.index(deal.trumps[0]) + _SUITS.index(deal.trumps[-1])
    return [head, *(8 * one + other for one, other in zip(piles[::2], piles[1::2], strict=True))]
