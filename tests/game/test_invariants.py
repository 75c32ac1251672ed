"""What must hold in every game, under every combination of options."""

import copy
import pickle
import random
from collections import Counter
from itertools import chain

import pytest

from arena import PACK, Deal, Rules, State, Suit, new_game
from arena.game import ShuffledDeals
from arena.game.rounds import rounds_of
from tests.support.games import EVERY_COMBINATION, random_walk


def check_position(state):
    views = state.view(0), state.view(1)
    for view, other in (views, views[::-1]):
        own = [*view.hand, *view.put_back, *sum(view.piles.values(), ())]
        assert sorted(own) == list(other.unseen)
        table = [card for trick in view.tricks for card in (trick.led, trick.followed)]
        assert sorted([*own, *view.unseen, *table, *filter(None, [view.led])]) == list(PACK)
    view = views[state.turn]
    if view.legal:
        suited = [card for card in view.hand if view.led and card.suit == view.led.suit]
        assert list(view.legal) == (suited or list(view.hand))
    assert not views[1 - state.turn].legal


def test_the_quick_walk_through_a_deals_rounds_agrees_with_the_state():
    for seed, rules in enumerate(EVERY_COMBINATION):
        for state in random_walk(rules, seed):
            deal, cards = state.deal, state.history[-1].cards
            rounds = list(rounds_of(rules, deal.dealer, deal.trumps, cards))
            assert [trick for one in rounds for trick in one.tricks] == list(state.tricks)
            if state.moves:
                assert (rounds[-1].trump, rounds[-1].next_leader) == (state.trump, state.leader)
            if state.deal_number:
                break


@pytest.mark.slow
def test_every_combination_of_options():
    for seed, rules in enumerate(EVERY_COMBINATION):
        for state in random_walk(rules, seed):
            check_position(state)
        history, (low, high) = state.history, sorted(state.scores)
        assert sum(len(deal.tricks) for deal in history) == low + high
        assert all(len(deal.tricks) == rules.tricks_per_deal for deal in history[:-1])
        dealers = [deal.deal.dealer for deal in history]
        assert dealers == [(dealers[0] + number) % 2 for number in range(len(dealers))]
        assert all(deal.tricks[0].leader != deal.deal.dealer for deal in history)
        if rules.finish == "trick":
            assert low < high == rules.target
        else:
            assert high >= rules.target
            assert len(history[-1].tricks) == rules.tricks_per_deal
        if low == high:
            assert (state.winner, rules.tie) == (None, "draw")
        else:
            assert state.scores[state.winner] == high


def with_other_secrets(state, seat, rng):
    """The same public play, with the other side's hidden cards and choices of pile redealt."""
    (played,) = state.history
    other, view = 1 - seat, state.view(seat)
    shown = set(sum(played.deal.piles[other], ())) - set(view.unseen)
    order = [*played.picks[other], *(at for at in range(4) if at not in played.picks[other])]
    piles = [list(played.deal.piles[other][position]) for position in order]
    for _ in range(60):
        first, second = rng.sample(range(4), 2)
        i, j = rng.randrange(6), rng.randrange(6)
        a, b = piles[first][i], piles[second][j]
        if (
            not {a, b} & shown
            and a.suit not in view.voids(second)
            and b.suit not in view.voids(first)
        ):
            piles[first][i], piles[second][j] = b, a
    by_seat = {seat: sum(played.deal.piles[seat], ()), other: list(chain(*piles))}
    trumps = list(view.trumps)
    if len(trumps) < len(played.deal.trumps):
        trumps.append(rng.choice([suit for suit in Suit if suit is not view.trump]))
    twin = State(state.rules)
    twin.start_deal(Deal.from_pack(view.dealer, trumps, [*by_seat[0], *by_seat[1]]))
    picks = {seat: list(played.picks[seat]), other: list(range(len(played.picks[other])))}
    cards = played.cards
    while moves := (picks[twin.turn] if twin.choosing else cards):
        twin.play(moves.pop(0))
    return twin


def test_redealing_the_hidden_cards_never_changes_a_view():
    rng = random.Random(0)
    redealt = 0
    for seed, rules in enumerate(EVERY_COMBINATION[144::7]):
        for state in random_walk(rules, seed):
            if state.deal_number == 0:
                for seat in (0, 1):
                    twin = with_other_secrets(state, seat, rng)
                    assert twin.view(seat) == state.view(seat)
                    redealt += twin.deal != state.deal
    assert redealt > 1000


def test_a_view_is_an_immutable_value():
    state = new_game(seed=1)
    view = state.view(0)
    with pytest.raises(AttributeError):
        view.trump = Suit.CLUBS
    with pytest.raises(TypeError):
        view.piles[0] = ()
    assert {view, copy.deepcopy(view), pickle.loads(pickle.dumps(view))} == {view}
    for _ in range(10):
        state.play(state.moves[0])
    assert view == new_game(seed=1).view(0) != state.view(0)


def test_a_copy_plays_on_without_touching_the_original():
    for state in random_walk(Rules(target=8), 3):
        before, twin = (state.view(0), state.view(1), state.history), state.copy()
        while not twin.over:
            twin.play(twin.moves[-1])
        assert (state.view(0), state.view(1), state.history) == before


def test_the_shuffle_is_even():
    deals = [ShuffledDeals(Rules(trump_change=True), seed)(0) for seed in range(2400)]
    places = Counter(
        (card, seat, at)
        for deal in deals
        for seat in (0, 1)
        for at, pile in enumerate(deal.piles[seat])
        for card in pile
    )
    for counts, cells in (
        (places, 48 * 8),
        (Counter(deal.trumps for deal in deals), 12),
        (Counter(deal.dealer for deal in deals), 2),
    ):
        expected = counts.total() / cells
        assert len(counts) == cells
        assert all(abs(seen - expected) < 4.5 * expected**0.5 for seen in counts.values())


def test_a_set_of_cards_has_the_same_order_in_every_process():
    assert [hash(card) for card in PACK] == list(range(48))
