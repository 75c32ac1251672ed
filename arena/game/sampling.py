"""Draws a full state that agrees with a view."""

import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from math import comb, prod

from msgspec import Struct

from arena.game.cards import Card, Cards, Suit, in_order
from arena.game.dealing import PILE_SIZE, PILES, Deal, ShuffledDeals
from arena.game.state import State
from arena.game.view import View

_SUITS = tuple(Suit)

BySuit = tuple[int, ...]
Gap = tuple[int, frozenset[Suit]]
"""How many cards of a pile are hidden, and the suits that they cannot be."""


class _SampledDeals(Struct, frozen=True):
    """The deal under way, and shuffled ones after it. A closure could not be pickled."""

    number: int
    current: Deal
    later: ShuffledDeals

    def __call__(self, wanted: int) -> Deal:
        if wanted == self.number:
            return self.current
        deal = self.later(wanted)
        return Deal((self.current.dealer + wanted - self.number) % 2, deal.trumps, deal.piles)


def sample_state(view: View, rng: random.Random) -> State:
    """Draw one of the states that `view` could have come from, each as likely as any other.

    It respects the cards played and the voids shown in every round of the deal. The second
    trump, if not yet turned, and all later deals are drawn afresh. Its history starts with the
    current deal. The view must be of a game that is not over.
    """
    rules, seat = view.rules, view.seat
    trumps = view.trumps
    if rules.trump_change and len(trumps) == 1:
        trumps += (rng.choice([suit for suit in _SUITS if suit != view.trump]),)

    own_picks = [position for position in range(PILES) if position not in view.piles]
    own = dict(view.piles) | dict(zip(own_picks, _own_taken_piles(view), strict=True))
    other_picks = rng.sample(range(PILES), PILES)
    other = dict(zip(other_picks, _other_piles(view, rng), strict=True))
    piles = {seat: own, 1 - seat: other}
    picks = {seat: own_picks, 1 - seat: other_picks}

    later = ShuffledDeals(rules, rng.getrandbits(64))
    current = Deal(
        view.dealer, trumps, tuple(tuple(piles[s][p] for p in range(PILES)) for s in (0, 1))
    )

    deals = _SampledDeals(view.deal_number, current, later)
    won = sum(trick.winner for trick in view.tricks)
    state = State(rules, deals, (view.scores[0] - len(view.tricks) + won, view.scores[1] - won))
    _catch_up(state, view, picks)
    return state


def _catch_up(state: State, view: View, picks: dict[int, list[int]]) -> None:
    """Replay the deal up to `view`, so that the rules alone decide what the state holds."""

    def take_pile() -> None:
        state.play(picks[state.turn].pop(0))

    for trick in view.tricks:
        while state.choosing:
            take_pile()
        state.play(trick.led)
        state.play(trick.followed)
    waiting_for_other = (
        bool(view.hand) and view.leader == view.seat and not (view.legal or view.led)
    )
    while state.choosing:
        if state.turn == view.seat and not (view.hand or view.led):
            break
        if state.turn != view.seat and waiting_for_other:
            break
        take_pile()
    if view.led:
        state.play(view.led)


def _played(view: View, seat: int, round_index: int) -> list[Card]:
    cards = [trick.card_of(seat) for trick in view.round_tricks(round_index)]
    if view.led and view.leader == seat and round_index == view.round_index:
        cards.append(view.led)
    return cards


def _own_taken_piles(view: View) -> list[Cards]:
    """Rebuild the own piles in the order taken, with leftovers that fit the voids shown."""
    rounds = range(PILES - len(view.piles))
    played = [_played(view, view.seat, index) for index in rounds]
    finished = rounds[:-1] if view.hand or view.led else rounds
    gaps = [(PILE_SIZE - len(played[index]), view.voids(index, view.seat)) for index in finished]
    # A view does not say which pile a put-back card came from, and play never depends on it.
    rest = [*_fill(view.put_back, gaps, random.Random(0)), list(view.hand)]
    return [in_order(played[index] + rest[index]) for index in rounds]


def _other_piles(view: View, rng: random.Random) -> list[Cards]:
    played = [_played(view, 1 - view.seat, index) for index in range(PILES)]
    gaps = [(PILE_SIZE - len(cards), view.voids(index)) for index, cards in enumerate(played)]
    hidden = _fill(view.unseen, gaps, rng)
    return [in_order(shown + rest) for shown, rest in zip(played, hidden, strict=True)]


def _fill(cards: Cards, gaps: list[Gap], rng: random.Random) -> list[list[Card]]:
    """Share out `cards` among the gaps, uniformly over the ways that respect their voids.

    Rejection would be slow when voids are many. Instead each gap with a void draws how many
    cards of each suit it gets, weighted by the exact number of ways to complete the deal.
    """
    by_suit = [[card for card in cards if card.suit is suit] for suit in _SUITS]
    for stack in by_suit:
        rng.shuffle(stack)
    filled: list[list[Card]] = [[] for _ in gaps]
    bound = [index for index, (_, voids) in enumerate(gaps) if voids]
    for step, index in enumerate(bound):
        left = tuple(map(len, by_suit))
        shapes, weights = _shapes(left, tuple(gaps[later] for later in bound[step:]))
        (shape,) = rng.choices(shapes, weights)
        for stack, number in zip(by_suit, shape, strict=True):
            filled[index] += [stack.pop() for _ in range(number)]
    free = [card for stack in by_suit for card in stack]
    rng.shuffle(free)
    for index, (size, voids) in enumerate(gaps):
        if not voids:
            filled[index] = [free.pop() for _ in range(size)]
    return filled


@lru_cache(maxsize=4096)
def _shapes(left: BySuit, gaps: tuple[Gap, ...]) -> tuple[list[BySuit], list[int]]:
    """List the first gap's possible suit counts, each with its number of ways to fill all gaps."""
    shapes = list(_suit_counts(left, gaps[0]))
    weights = []
    for shape in shapes:
        rest = tuple(have - take for have, take in zip(left, shape, strict=True))
        later = sum(_shapes(rest, gaps[1:])[1]) if gaps[1:] else 1
        weights.append(prod(map(comb, left, shape)) * later)
    return shapes, weights


def _suit_counts(left: BySuit, gap: Gap) -> Iterator[BySuit]:
    size, voids = gap
    ranges = [
        range(1 if suit in voids else min(size, have) + 1)
        for suit, have in zip(_SUITS, left, strict=True)
    ]
    return (shape for shape in product(*ranges) if sum(shape) == size)
