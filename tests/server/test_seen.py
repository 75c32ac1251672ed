"""What a person is shown does not depend on anything that they may not know."""

import random

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.game import Deal, Rules, State, Suit, new_game
from arena.server.play.seen import deals_in_play, deals_to_replay

RULES = st.builds(
    Rules,
    target=st.integers(1, 14),
    trump_change=st.booleans(),
    pile_lead=st.sampled_from(["last_trick", "non_dealer", "alternate"]),
    finish=st.sampled_from(["deal", "trick"]),
    tie=st.sampled_from(["extra_deal", "draw"]),
    tricks_per_pile=st.integers(1, 6),
)


def with_other_secrets(state, rng, knows_own_piles):
    """Return a state with the same cards on the table, and every secret drawn anew."""
    twin = State(state.rules)
    for played in state.history:
        is_last = played == state.history[-1]
        known = {*played.cards, *(state.view(0).hand if is_last else ())}
        if knows_own_piles(is_last):
            known |= set(sum(played.deal.piles[0], ()))
        piles = [list(pile) for own in played.deal.piles for pile in own]
        places = [(at, n) for at, pile in enumerate(piles) for n, card in enumerate(pile)]
        places = [(at, n) for at, n in places if piles[at][n] not in known]
        # Cards change places within their suit, so that every move stays legal.
        for suit in Suit:
            own = [(at, n) for at, n in places if piles[at][n].suit is suit]
            cards = rng.sample([piles[at][n] for at, n in own], len(own))
            for (at, n), card in zip(own, cards, strict=True):
                piles[at][n] = card
        order = rng.sample(range(4), 4)
        trumps = list(played.deal.trumps)
        if is_last and len(state.trumps) < len(trumps):
            trumps[1] = rng.choice([suit for suit in Suit if suit is not trumps[0]])
        pack = [card for pile in (*piles[:4], *(piles[4 + at] for at in order)) for card in pile]
        twin.start_deal(Deal.from_pack(played.deal.dealer, trumps, pack))
        picks = [list(played.picks[0]), [order.index(at) for at in played.picks[1]]]
        cards = played.cards
        while twin.moves and (source := picks[twin.turn] if twin.choosing else cards):
            twin.play(source.pop(0))
    return twin


@settings(max_examples=25)
@given(RULES, st.integers(0, 10**6))
def test_secrets_change_nothing_that_is_sent(rules, seed):
    state, rng, encode = new_game(rules, seed), random.Random(seed), msgspec.json.encode
    while True:
        twin, looked = with_other_secrets(state, rng, lambda _: False), state.deal_number + 1
        assert encode(deals_in_play(state, looked, False)) == encode(
            deals_in_play(twin, looked, False)
        )
        if not state.history[-1].picks[0]:
            twin = with_other_secrets(state, rng, lambda is_last: is_last)
            look = deals_in_play(state, looked - 1, True)
            assert encode(look) == encode(deals_in_play(twin, looked - 1, True))
            assert look[-1]["piles"][0] == list(state.deal.piles[0])
            assert [step["trump"] for step in look[-1]["steps"]] == [None]
        if state.over:
            break
        state.play(rng.choice(state.moves))
    twin, replay = with_other_secrets(state, rng, lambda _: True), deals_to_replay(state)
    assert encode(replay) == encode(deals_to_replay(twin))
    assert replay[-1]["steps"][-1]["score"] == state.scores
    for seen, played in zip(replay, state.history, strict=True):
        assert [step["card"] for step in seen["steps"] if "card" in step] == played.cards
