import random
from collections import Counter
from itertools import combinations

import pytest

from arena import Rules, Suit, sample_state
from tests.game.test_invariants import with_other_secrets
from tests.support.games import EVERY_COMBINATION, random_walk


@pytest.mark.slow
def test_a_sample_agrees_with_the_view_and_can_be_played_to_the_end():
    rng = random.Random(1)
    for seed, rules in enumerate(EVERY_COMBINATION[::11]):
        for number, state in enumerate(random_walk(rules, seed)):
            for seat in () if state.over else (0, 1):
                view = state.view(seat)
                sample = sample_state(view, rng)
                assert sample.view(seat) == view
                if seat == state.turn:
                    assert (sample.turn, sample.moves) == (seat, state.moves)
                while number % 10 == 0 and not sample.over:
                    sample.play(sample.moves[0])


def shares(cards, sizes, voids):
    """Every way to share out the cards, by brute force."""
    if not sizes:
        yield ()
        return
    allowed = [card for card in cards if card.suit not in voids[0]]
    for hand in combinations(allowed, sizes[0]):
        rest = [card for card in cards if card not in hand]
        for later in shares(rest, sizes[1:], voids[1:]):
            yield (frozenset(hand), *later)


def last_round_with_voids():
    for seed in range(1000):
        for state in random_walk(Rules(target=1, tie="draw", tricks_per_pile=4), seed):
            view = state.view(0)
            if len(view.tricks) == 15 and view.led is None:
                voids = [view.voids(index) for index in range(4)]
                if all(voids):
                    worlds = set(shares(view.unseen, [2, 2, 2, 3], voids))
                    if 80 < len(worlds) < 200:
                        return view, worlds
    raise AssertionError("no such position")


@pytest.mark.slow
def test_samples_are_uniform_over_all_the_states_that_fit():
    view, worlds = last_round_with_voids()
    rng, seen = random.Random(2), Counter()
    for _ in range(50 * len(worlds)):
        (played,) = sample_state(view, rng).history
        piles = [played.deal.piles[1][position] for position in played.picks[1]]
        seen[tuple(frozenset(pile).intersection(view.unseen) for pile in piles)] += 1
    assert set(seen) == worlds
    chi_square, freedom = sum((n - 50) ** 2 / 50 for n in seen.values()), len(worlds) - 1
    assert abs(chi_square - freedom) < 4 * (2 * freedom) ** 0.5


def test_the_true_hidden_cards_have_no_influence():
    rng = random.Random(3)
    for state in random_walk(Rules(target=1, tie="draw", trump_change=True), 4):
        if not state.over:
            views = state.view(0), with_other_secrets(state, 0, rng).view(0)
            first, second = (sample_state(view, random.Random(5)).history for view in views)
            assert first == second


def test_the_second_trump_is_any_of_the_other_three():
    view = next(random_walk(Rules(trump_change=True), 0)).view(0)
    rng = random.Random(4)
    seen = Counter(sample_state(view, rng).deal.trumps[1] for _ in range(600))
    assert set(seen) == set(Suit) - {view.trump}
    assert min(seen.values()) > 160
