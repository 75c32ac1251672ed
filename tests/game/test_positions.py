import random

import pytest

from arena import Card, Rules, Suit, format_position, parse_position
from arena.game import parse_cards
from tests.support.games import EVERY_COMBINATION, random_walk


def views(every):
    rng = random.Random(every)
    for seed, rules in enumerate([Rules(), *EVERY_COMBINATION]):
        for state in random_walk(rules, seed):
            if state.moves and rng.random() < 1 / every:
                yield state.view(state.turn)


@pytest.mark.slow
def test_a_whole_position_gives_its_view_back():
    for view in views(every=8):
        assert parse_position(format_position(view)) == view


@pytest.mark.slow
@pytest.mark.parametrize(
    "left_out",
    [
        "tricks",
        "back dealer",
        "piles score",
        "tricks back piles dealer",
        "tricks back piles dealer score seat",
    ],
)
def test_what_is_left_out_is_filled_in_around_what_is_stated(left_out):
    for view in views(every=60):
        words = format_position(view).split()
        stated = [word for word in words if word.partition("=")[0] not in left_out.split()]
        filled = parse_position(" ".join(stated))
        assert set(stated) <= set(format_position(filled).split())
        assert filled.legal == view.legal


def test_a_short_hand_gets_only_cards_that_do_not_count():
    view = parse_position("trump=H hand=AS,9C led=TC")
    assert view.legal == (Card("9C"),)
    assert view.hand == parse_cards("9C 3D 3S AS")
    assert view == parse_position("trump=H hand=AS,9C led=TC")


@pytest.mark.parametrize(
    "text",
    [
        "TRUMP = hearts; hand = as kh 10c 9c 8c 7c, led = 9♥",
        "'Position: trump=♥ hand=ASKHTC9C8C7C led=9H'",
        "trump=H hand=[AS; KH; TC; 9C; 8C; 7C] led=9H",
        " led=9H\r\nhand=7C,8C,9C,TC,KH,AS,\ttrump=h ",
    ],
)
def test_as_people_type_it(text):
    assert parse_position(text) == parse_position("trump=H hand=7C,8C,9C,TC,KH,AS led=9H")


def test_the_other_keys():
    view = parse_position("piles=AH,KH/3C unseen=QH score=47-43 trump=D,C", Rules(target=60))
    assert (view.round_index, view.hand, view.scores) == (2, (), (47, 43))
    assert (view.trump, view.rules) == (Suit.CLUBS, Rules(target=60, trump_change=True))
    assert {Card("AH"), Card("KH")} < set(view.piles[0])
    assert Card("QH") in view.unseen
    assert parse_position("round=4 hand=AS").piles == {}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "KEY=VALUE"),
        ("AS KH", "KEY=VALUE"),
        ("hands=AS", "no 'hands'"),
        ("hand=2S", "'2S' is no card"),
        ("hand=AS hand=KS", "twice"),
        ("hand=AS led=AS", "AS is named twice"),
        ("hand=3S,4S,5S,6S,7S,8S,9S", "at most 6"),
        ("trump=X", "one of C, D, H and S"),
        ("trump=H,S trump_change=false", "second trump"),
        ("tricks=3H", "two cards"),
        ("round=1 score=5-2 hand=AS", "`round` needs 0, 1, 2; `score` needs 7"),
        ("score=60-0", "would have ended"),
        ("tricks=3H-4H dealer=0 hand=AS led=5C", "this seat leads"),
        ("trump=S tricks=3H-4C dealer=0 hand=AH led=5C", "must follow suit"),
        ("piles=-/-/-/-", "fits no point"),
        ("finish=soon", "finish must be one of"),
        ("seat=2", "from 0 to 1"),
    ],
)
def test_a_mistake_is_named(text, said):
    with pytest.raises(ValueError, match=said):
        parse_position(text)


@pytest.mark.slow
def test_no_mix_of_words_raises_anything_else():
    rng = random.Random(0)
    words = [word for view in views(every=300) for word in format_position(view).split()]
    parsed = 0
    for _ in range(150):
        chosen = {word.partition("=")[0]: word for word in rng.sample(words, 3)}
        try:
            view = parse_position(" ".join(chosen.values()))
        except ValueError:
            continue
        parsed += 1
        assert parse_position(format_position(view)) == view
    assert parsed > 30
