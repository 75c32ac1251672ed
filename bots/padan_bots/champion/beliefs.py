"""What the other side's choices say about its hidden cards.

A sensible player leads its safest card, wins as cheaply as it can, and otherwise throws its
lowest. So each card played makes some others less likely to have been in that hand. Only a failure
to follow suit makes any impossible, so an odd player costs accuracy but breaks nothing.
"""

import numpy as np

from arena import PACK, Card, Suit, View
from padan_bots.champion.odds import SAME_SUIT, Array, beaters, indices, safety, worth

_HAND = 6
_ROUNDS = 4
_MISSED_A_WIN = 0.05
_WASTED_A_CARD = 0.1
_MISSED_A_SAFER_LEAD = 0.1
_SAFER_BY = 0.07
_IMPOSSIBLE = 1e-9


class Beliefs:
    """An estimate of which cards lie in each of the other side's piles, for one deal."""

    def __init__(self, view: View) -> None:
        self.deal_number = view.deal_number
        self._fit = np.ones((_ROUNDS, len(PACK)))
        """How well each round's play fits with that hand's holding each card."""
        self._played = [0] * _ROUNDS

    def update(self, view: View) -> None:
        size = view.rules.tricks_per_pile
        for number in range(sum(self._played), len(view.tricks) + (view.led is not None)):
            round_index = number // size
            trump = view.trumps[-1 if round_index >= 2 else 0]
            if number < len(view.tricks) and (trick := view.tricks[number]).leader == view.seat:
                self._fit[round_index] *= _fit_of_reply(trick.followed, trick.led, trump)
            else:
                self._fit[round_index] *= _fit_of_lead(view, number, trump)
            self._played[round_index] += 1

    def hands(self, view: View, round_index: int, count: int, rng: np.random.Generator) -> Array:
        """Draw likely hands of the other side in a round, each as a row of card indices."""
        unseen = indices(view.unseen)
        hidden = _HAND - np.array(self._played)
        # Each card lies in one pile and each pile has so many cards: scale until both hold.
        shares = self._fit[:, unseen]
        for _ in range(8):
            shares *= (hidden / (shares.sum(axis=1) + _IMPOSSIBLE))[:, None]
            shares /= shares.sum(axis=0)
        # Pareto sampling draws a fixed number of cards, each with very nearly its own chance.
        chances = shares[round_index].clip(1e-12, 1 - 1e-12)
        draws = _stratified(count, len(unseen), rng)
        keys = draws / (1 - draws) * ((1 - chances) / chances)
        keys *= 1 + 1e-9 * np.arange(len(unseen))  # how a sort breaks ties depends on the CPU
        return unseen[np.argsort(keys, axis=1)[:, : hidden[round_index]]]


def own_unplayed(view: View, since: int | None = None) -> Array:
    """Return the own cards that the other side has not seen, or had not before trick `since`."""
    later = [] if since is None else [trick.card_of(view.seat) for trick in view.tricks[since:]]
    return indices([*sum(view.piles.values(), ()), *view.hand, *view.put_back, *later])


def _stratified(rows: int, columns: int, rng: np.random.Generator) -> Array:
    """Return uniform draws, spread evenly in each column, so that fewer hands are needed."""
    steps = np.broadcast_to((np.arange(rows)[:, None] + 0.5) / rows, (rows, columns))
    return rng.permuted(steps, axis=0)


def _fit_of_reply(reply: Card, led: Card, trump: Suit) -> Array:
    suited, wins = SAME_SUIT[led.index], beaters(trump)[led.index]
    cheaper = worth(trump) < worth(trump)[reply.index]
    if wins[reply.index]:
        fit = np.where(wins & cheaper, _WASTED_A_CARD, 1.0)
    else:
        fit = np.where(wins, _MISSED_A_WIN, np.where(cheaper, _WASTED_A_CARD, 1.0))
    if reply.suit is led.suit:
        return np.where(suited, fit, 1.0)
    return np.where(suited, _IMPOSSIBLE, fit)


def _fit_of_lead(view: View, number: int, trump: Suit) -> Array:
    led = view.tricks[number].led if number < len(view.tricks) else view.led
    assert led
    held = _HAND - number % view.rules.tricks_per_pile
    chances = safety(own_unplayed(view, since=number), held, trump)
    safer = ((chances - chances[led.index]) / _SAFER_BY).clip(0, 1)
    fit: Array = _MISSED_A_SAFER_LEAD**safer
    return fit
