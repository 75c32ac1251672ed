"""Chooses the order of the piles. Some need the lead, and each can win the next lead."""

from collections.abc import Callable
from functools import cache

import numpy as np

from arena import Suit, View
from padan_bots.champion.odds import SUITS, Array

_ROUNDS = 4
Prospects = dict[tuple[int, bool], tuple[Array, Array]]
"""The tricks and the chance of the last trick for each way to play a pile, by pile and lead."""


class Planner:
    def __init__(self, view: View, prospects: Callable[[Suit], Prospects]) -> None:
        self._view = view
        self._prospects = cache(prospects)
        self._future = cache(self._best_future)
        self._horizon = _horizon(view)

    def best_pile(self) -> int:
        view = self._view
        piles, leading = frozenset(view.piles), view.leader == view.seat
        return max(view.piles, key=lambda pile: self._with_pile(pile, piles, leading, view.trump))

    def worth_of_last_trick(self, piles: frozenset[int]) -> float:
        """Return how many later tricks this round's last trick is worth, with `piles` left."""
        lost, won = self._after_round(piles, self._view.trump)
        return won - lost

    def _with_pile(self, pile: int, piles: frozenset[int], leading: bool, trump: Suit) -> float:
        tricks, last = self._prospects(trump)[pile, leading]
        lost, won = self._after_round(piles - {pile}, trump)
        return float(np.max(tricks + last * (won - lost))) + lost

    def _after_round(self, piles: frozenset[int], trump: Suit) -> tuple[float, float]:
        """Return the tricks to come if this round's last trick is lost, and if it is won."""
        view, next_round = self._view, _ROUNDS - len(piles)
        if next_round >= self._horizon:
            return 0.0, 0.0
        trumps = [trump]
        if view.rules.changes_trump_before(next_round):
            trumps = [suit for suit in SUITS if suit is not trump]

        def tricks(last_winner: int) -> float:
            leading = view.rules.round_leader(next_round, view.dealer, last_winner) == view.seat
            return sum(self._future(piles, leading, suit) for suit in trumps) / len(trumps)

        return tricks(1 - view.seat), tricks(view.seat)

    def _best_future(self, piles: frozenset[int], leading: bool, trump: Suit) -> float:
        return max(self._with_pile(pile, piles, leading, trump) for pile in piles)


def _horizon(view: View) -> int:
    """Return the first round that is unlikely to be played. A pile saved for it would be wasted."""
    rules = view.rules
    if rules.finish != "trick":
        return _ROUNDS
    # The other side's winning is the case to guard against, and it takes it this long at best.
    needed = rules.target - view.scores[1 - view.seat]
    return min(_ROUNDS, view.round_index + 1 + (2 * needed - 1) // rules.tricks_per_pile)
