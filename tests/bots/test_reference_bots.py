import pytest
from msgspec.structs import replace
from padan_bots.champion import Champion
from padan_bots.counter import Counter
from padan_bots.greedy import Greedy

from arena import PACK, Card, Deal, Rules, State, Suit, new_game
from arena.game import parse_cards
from tests.support.games import EVERY_COMBINATION, random_walk


def position(hand, legal=None, led=None, unseen=""):
    """Hearts are trump."""
    return replace(
        new_game(seed=0).view(0),
        trump=Suit.HEARTS,
        hand=parse_cards(hand),
        legal=parse_cards(legal or hand),
        led=led and Card(led),
        unseen=parse_cards(unseen),
    )


@pytest.mark.parametrize(
    ("view", "card"),
    [
        (position("AC 3H 5H KS"), "5H"),
        (position("4C AD KS"), "AD"),
        (position("4C TC AC 3H", "4C TC AC", "9C"), "TC"),
        (position("4C TC 3H", "4C TC", "KC"), "4C"),
        (position("4D 3H AH", led="KC"), "3H"),
        (position("9D 3H 4S", led="KH"), "4S"),
    ],
)
def test_greedy(view, card):
    assert Greedy().play_card(view) is Card(card)


def test_counter_leads_the_card_least_likely_to_be_beaten():
    assert Counter().play_card(position("9C 5H", unseen="3C 4C 5C 8H AH")) is Card("9C")
    assert Counter().play_card(position("AC 5H", unseen="3D 4D 3H 4H")) is Card("5H")


@pytest.mark.slow
def test_champion_plays_legally_from_any_position_of_any_variant():
    for seed, rules in enumerate(EVERY_COMBINATION[::5]):
        bots = [Champion(effort=0.02), Champion(effort=0.02)]
        for state in random_walk(rules, seed):
            if not state.over:
                bot, view = bots[state.turn], state.view(state.turn)
                assert (bot.choose_pile if state.choosing else bot.play_card)(view) in state.moves


def test_champion_leads_with_the_pile_that_needs_the_lead():
    """Its spades win only if they are led, and it leads the first and third rounds."""
    own = parse_cards("3C 4C 5C 3D 4D 5D  9H TH JH QH KH AH  9S TS JS QS KS AS  3H 4H 5H 6H 7H 8H")
    state = State(Rules(pile_lead="alternate"))
    state.start_deal(Deal.from_pack(1, [Suit.HEARTS], [*own, *(c for c in PACK if c not in own)]))
    bots = [Champion(), Greedy()]
    while state.moves:
        bot, view = bots[state.turn], state.view(state.turn)
        state.play(bot.choose_pile(view) if state.choosing else bot.play_card(view))
    assert state.history[0].picks[0].index(2) in (0, 2)


@pytest.mark.slow
def test_champion_repeats_itself_in_the_sandbox(arena):
    assert "ok    repeats itself" in arena("check", "champion", "--set", "effort=0.1").stdout


@pytest.mark.parametrize("effort", [0, -1, "high", True, 1000])
def test_champion_refuses_a_senseless_effort(effort):
    with pytest.raises(ValueError, match="effort must be"):
        Champion(effort)
