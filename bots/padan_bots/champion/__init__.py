"""The strongest reference bot. See docs/improving.md."""

import numpy as np

from arena import Bot, Card, Suit, View
from padan_bots.champion.beliefs import Beliefs, own_unplayed
from padan_bots.champion.odds import SUIT_OF, SUITS, Array, indices, safety, worth
from padan_bots.champion.planning import Planner, Prospects
from padan_bots.champion.rollouts import NO_CARD, Rollouts

_HANDS_PER_PILE = 256
_HANDS_PER_CARD = 384


class Champion(Bot):
    """Plans its piles around the lead, and reads the other hand."""

    def __init__(self, effort: float = 1) -> None:
        """Set `effort`, which scales the number of hands that it imagines for each decision."""
        if isinstance(effort, bool) or not isinstance(effort, int | float) or not 0 < effort <= 100:
            raise ValueError(f"effort must be a number above 0 and up to 100, not {effort!r}")
        self._effort = effort
        self._generator = np.random.default_rng(self.rng.getrandbits(64))
        self._beliefs: Beliefs | None = None
        self._planned: tuple[tuple[int, int], Planner] | None = None

    def choose_pile(self, view: View) -> int:
        return min(view.piles) if len(view.piles) == 1 else self._planner(view).best_pile()

    def play_card(self, view: View) -> Card:
        if len(view.legal) == 1:
            return view.legal[0]
        tricks_left = view.rules.tricks_per_pile - len(view.round_tricks())
        keepable = indices(view.hand).tolist() if tricks_left > 1 else []
        first, kept = np.array(
            [
                (card.index, kept)
                for card in view.legal
                for kept in (NO_CARD, *keepable)
                if kept != card.index
            ]
        ).T
        tricks, last = self._rollouts(view, view.trump, len(view.hand)).play(
            own=np.tile(indices(view.hand), (len(first), 1)),
            kept=kept,
            leading=np.full(len(first), view.led is None),
            others=self._hands(view, view.round_index, _HANDS_PER_CARD),
            tricks=tricks_left,
            first=first,
            led=view.led.index if view.led else None,
        )
        values = tricks + last * self._planner(view).worth_of_last_trick(frozenset(view.piles))
        best = first[np.argmax(values - 1e-6 * worth(view.trump)[first])]
        return next(card for card in view.legal if card.index == best)

    def _planner(self, view: View) -> Planner:
        """Return this round's planner, which is made on first use."""
        when = view.deal_number, view.round_index
        if self._planned is None or self._planned[0] != when:
            self._planned = when, Planner(view, lambda trump: self._prospects(view, trump))
        return self._planned[1]

    def _prospects(self, view: View, trump: Suit) -> Prospects:
        cases = [(pile, leading) for pile in view.piles for leading in (False, True)]
        piles = np.array([indices(view.piles[pile]) for pile, _ in cases])
        kept = np.column_stack([np.full(len(cases), NO_CARD), piles])
        ways = kept.shape[1]
        hands = _HANDS_PER_PILE if trump is view.trump else _HANDS_PER_PILE // 2
        tricks, last = self._rollouts(view, trump, piles.shape[1]).play(
            own=piles.repeat(ways, axis=0),
            kept=kept.ravel(),
            leading=np.repeat([leading for _, leading in cases], ways),
            others=self._hands(view, -1, hands),
            tricks=view.rules.tricks_per_pile,
        )
        outcomes = zip(tricks.reshape(-1, ways), last.reshape(-1, ways), strict=True)
        return dict(zip(cases, outcomes, strict=True))

    def _hands(self, view: View, round_index: int, count: int) -> Array:
        if self._beliefs is None or self._beliefs.deal_number != view.deal_number:
            self._beliefs = Beliefs(view)
        self._beliefs.update(view)
        count = max(4, round(count * self._effort))
        return self._beliefs.hands(view, round_index, count, self._generator)

    def _rollouts(self, view: View, trump: Suit, held: int) -> Rollouts:
        """Return rollouts in which each side judges its leads by the cards the other may hold."""
        own, unseen = own_unplayed(view), indices(view.unseen)

        def possible(cards: Array, seat: int) -> Array:
            for suit in view.voids(seat=seat):
                cards = cards[SUIT_OF[cards] != SUITS.index(suit)]
            return cards

        held = max(held - 1, 1)
        chances = safety(possible(own, view.seat), held, trump)
        chances[own] = safety(possible(unseen, 1 - view.seat), held, trump)[own]
        return Rollouts(trump, chances)
