"""Views sent as what is new since the last, which is far cheaper to encode and decode.

Only the arena's own Python host asks for these, so the shape is private and may change. An update
is a JSON array, where every other request is an object, and its answer is the bare move.
"""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import force_setattr

from arena.game import PACK, PILES, Card, Cards, Move, Piles, Suit, Trick, View


class Update(Struct, array_like=True, omit_defaults=True, gc=False):
    """Asks for a seat's next move in a game. Of the fields after `led`, only a prefix is sent."""

    id: int
    leader: int
    hand: Cards
    legal: Cards | None
    """The cards that may be played. None stands for the whole hand."""
    led: Card | None
    trick: tuple[int, Card, Card, int] | None = None
    scores: tuple[int, int] | None = None
    between_rounds: tuple[Cards, tuple[Suit, ...]] | None = None
    deal: tuple[int, tuple[Cards, ...], Cards] | None = None
    """The dealer, the own piles and the other side's cards, if a deal has begun."""


decode_update = msgspec.json.Decoder(Update).decode
CARD_ANSWERS = [f"{card}\n".encode() for card in PACK]
PILE_ANSWERS = {position: b"%d\n" % position for position in range(PILES)}
HAS_PRINTED = b" "
"""What goes before the answers of a bot that has printed. A silent bot's output is not read."""
MOVES_BY_ANSWER: dict[bytes, Move] = {
    **dict(zip(CARD_ANSWERS, PACK, strict=True)),
    **{answer: position for position, answer in PILE_ANSWERS.items()},
}


def update_for(request_id: int, view: View, last: View) -> Update:
    """Return what is new in `view` since `last`, the view of that seat's previous move."""
    hand = view.hand
    legal = None if view.legal is hand else view.legal
    if len(view.piles) == PILES:
        deal = view.dealer, tuple(view.piles.values()), view.unseen
        return Update(
            request_id, view.leader, (), None, None, None, view.scores, ((), view.trumps), deal
        )
    if not last.legal:  # it took a pile, so no trick has ended since
        return Update(request_id, view.leader, hand, legal, view.led)
    done = view.tricks[-1]
    trick = done.leader, done.led, done.followed, done.winner
    between_rounds = None if hand else (view.put_back, view.trumps)
    return Update(
        request_id, view.leader, hand, legal, view.led, trick, view.scores, between_rounds
    )


class ViewKeeper:
    """Holds the last view in the bot's process, from the whole one that starts a game."""

    __slots__ = ("_piles", "_unseen", "view")

    def __init__(self, view: View) -> None:
        self._piles = Piles(view.piles)
        force_setattr(view, "piles", self._piles)
        self.view = view
        self._unseen = {card.index: card for card in view.unseen}

    def apply(self, update: Update, last_move: Any) -> View:
        last, unseen, led, hand = self.view, self._unseen, update.led, update.hand
        tricks, put_back, trumps = last.tricks, last.put_back, last.trumps
        dealer = last.dealer
        if update.trick:
            trick = Trick(*update.trick)
            tricks += (trick,)
            if last.led is None:
                del unseen[trick.followed.index]
        elif update.deal:
            dealer, piles, others = update.deal
            self._piles, tricks = Piles(enumerate(piles)), ()
            self._unseen = unseen = {card.index: card for card in others}
        else:
            self._piles = self._piles.without(last_move)
        if update.between_rounds:
            put_back, trumps = update.between_rounds
        if led is not None:
            del unseen[led.index]
        self.view = view = View(
            last.seat,
            dealer,
            update.leader,
            last.rules,
            update.scores or last.scores,
            trumps[-1],
            self._piles,
            hand,
            update.legal or hand,
            led,
            tricks,
            tuple(unseen.values()),
            put_back,
            trumps,
        )
        return view
