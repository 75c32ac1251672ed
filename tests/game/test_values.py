"""What the engine's values refuse, and that they survive pickling."""

import pickle
import random

import msgspec
import numpy as np
import pytest

from arena import PACK, Deal, IllegalMove, Rules, State, Suit, new_game, sample_state

DEAL = Deal.from_pack(0, [Suit.HEARTS], PACK)


@pytest.mark.parametrize(
    "option",
    [
        *({"trump_change": value} for value in (1, 0, "yes", None)),
        *({"target": value} for value in (True, 50.0, "50", 0)),
        {"tricks_per_pile": 3.0},
        {"tie": None},
    ],
    ids=str,
)
def test_rules_refuse_what_the_log_could_not_read_back(option):
    with pytest.raises(ValueError, match=f"{next(iter(option))} must be"):
        Rules(**option)


def test_rules_take_numpys_values_as_plain_ones():
    rules = Rules(target=np.int64(7), tie=np.str_("draw"))
    assert msgspec.json.decode(msgspec.json.encode(rules), type=Rules) == Rules(7, tie="draw")


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: Deal.from_pack(0, "H", [PACK[1], *PACK[1:]]), "once"),
        (lambda: Deal.from_pack(0, "H", PACK[1:]), "48 cards"),
        (lambda: Deal(0, DEAL.trumps, (DEAL.piles[0], DEAL.piles[0])), "once"),
        (lambda: Deal(0, DEAL.trumps, (DEAL.piles[0], DEAL.piles[1][:3])), "4 piles"),
        (lambda: Deal(2, DEAL.trumps, DEAL.piles), "dealer"),
        *((lambda t=trumps: Deal(0, t, DEAL.piles), "trumps") for trumps in ("", "HH", "X", "CDH")),
    ],
)
def test_a_deal_that_cannot_have_been_dealt_is_refused(make, said):
    with pytest.raises(ValueError, match=said):
        make()


def test_trump_change_needs_a_second_trump():
    with pytest.raises(IllegalMove, match="two trumps"):
        State(Rules(trump_change=True)).start_deal(DEAL)


def test_a_sampled_state_pickles_with_its_later_deals():
    state = sample_state(new_game(seed=1).view(0), random.Random(1))
    twin = pickle.loads(pickle.dumps(state))
    for one in (state, twin):
        while not one.over:
            one.play(one.moves[0])
    assert len(state.history) > 1
    assert twin.history == state.history
