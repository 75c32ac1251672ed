"""Tricks and endings worked out by hand."""

import pytest

from arena import PACK, Card, Deal, IllegalMove, Rules, State, Suit, beats
from arena.game import parse_cards

# Seat 0 holds every spade and heart, seat 1 every club and diamond.
BY_SUIT = [*PACK[24:], *PACK[:24]]


def dealt(rules, trumps="S", dealer=1, scores=(0, 0), pack=BY_SUIT):
    state = State(rules, scores=scores)
    state.start_deal(Deal.from_pack(dealer, list(map(Suit, trumps)), pack))
    return state


def finish_deal(state):
    while state.moves:
        state.play(state.moves[0])
    return state


def first_hands(zero, one, trump):
    zero, one = parse_cards(zero), parse_cards(one)
    rest = [card for card in PACK if card not in zero + one]
    state = dealt(Rules(), trump, pack=[*zero, *rest[:18], *one, *rest[18:]])
    state.play(0)
    state.play(0)
    return state


@pytest.mark.parametrize(
    ("led", "card", "taken"),
    [
        ("9C", "TC", True),
        ("TC", "9C", False),
        ("3C", "AD", False),
        ("AC", "3H", True),
        ("3H", "AC", False),
        ("KH", "AH", True),
        ("4H", "3H", False),
    ],
)
def test_who_takes_a_trick_with_hearts_as_trump(led, card, taken):
    assert beats(Card(card), Card(led), Suit.HEARTS) is taken


def test_a_worked_round():
    state = first_hands("3C 9C TD 5H KS AS", "4C QC 3H JH 3S 4S", "H")
    state.play(Card("AS"))
    assert state.moves == parse_cards("3S 4S")
    state.play(Card("3S"))
    state.play(Card("TD"))
    assert state.moves == parse_cards("4C QC 3H JH 4S"), "no duty to trump"
    state.play(Card("3H"))
    assert (state.turn, state.scores) == (1, (1, 1))
    state.play(Card("4C"))
    assert state.moves == parse_cards("3C 9C"), "no duty to win"
    state.play(Card("3C"))
    view = state.view(0)
    assert (state.choosing, view.leader, view.scores, view.hand) == (True, 1, (1, 2), ())
    assert view.put_back == parse_cards("9C 5H KS")
    assert set(parse_cards("QC JH 4S")) < set(view.unseen)
    assert view.voids(0) == {Suit.DIAMONDS}


@pytest.mark.parametrize(
    ("move", "objection"),
    [
        (Card("QC"), "must follow suit to AS; the legal cards are 3S 4S"),
        (Card("KS"), "not in the hand"),
        ("3S", "not a card"),
        (1, "not a card"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(move, objection):
    state = first_hands("3C 9C TD 5H KS AS", "4C QC 3H JH 3S 4S", "H")
    state.play(Card("AS"))
    before = state.view(1)
    with pytest.raises(IllegalMove, match=objection):
        state.play(move)
    assert state.view(1) == before


@pytest.mark.parametrize(
    ("rules", "before", "after", "over", "winner"),
    [
        (Rules(), (37, 47), (49, 47), False, None),
        (Rules(), (38, 46), (50, 46), True, 0),
        (Rules(), (54, 54), (66, 54), True, 0),
        (Rules(finish="trick"), (47, 49), (50, 49), True, 0),
    ],
)
def test_endings_when_seat_0_takes_every_trick(rules, before, after, over, winner):
    state = finish_deal(dealt(rules, scores=before))
    assert (state.scores, state.over, state.winner) == (after, over, winner)


@pytest.mark.parametrize(
    ("tie", "before", "after", "over", "winner"),
    [
        ("extra_deal", (47, 49), (53, 55), True, 1),
        ("extra_deal", (48, 48), (54, 54), False, None),
        ("draw", (48, 48), (54, 54), True, None),
        ("draw", (42, 42), (48, 48), False, None),
    ],
)
def test_endings_when_the_tricks_split(tie, before, after, over, winner):
    # Seat 0 plays its hearts while they are trump, and then seat 1 its diamonds.
    state = finish_deal(dealt(Rules(tie=tie, trump_change=True), "HD", scores=before))
    assert [trick.winner for trick in state.tricks] == [0] * 6 + [1] * 6
    assert (state.scores, state.over, state.winner) == (after, over, winner)


def test_the_second_trump_is_turned_before_the_third_piles_and_not_sooner():
    state = dealt(Rules(trump_change=True), "HD")
    while len(state.tricks) < 6:
        assert state.view(0).trumps == state.view(1).trumps == (Suit.HEARTS,)
        state.play(state.moves[0])
    assert state.choosing
    assert state.view(1).trump is Suit.DIAMONDS


@pytest.mark.parametrize(
    ("pile_lead", "leaders"),
    [("last_trick", [1, 0, 0, 0]), ("non_dealer", [1, 1, 1, 1]), ("alternate", [1, 0, 1, 0])],
)
def test_who_leads_each_round(pile_lead, leaders):
    state = finish_deal(dealt(Rules(pile_lead=pile_lead), "H", dealer=0))
    assert [trick.leader for trick in state.tricks[::3]] == leaders


@pytest.mark.parametrize(
    "options", [{"target": 0}, {"target": 10_001}, {"tricks_per_pile": 7}, {"tie": "coin"}]
)
def test_rules_outside_the_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Rules(**options)
