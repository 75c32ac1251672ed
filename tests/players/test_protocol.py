import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena import new_game
from arena.players import protocol
from arena.players.faults import Forfeit
from arena.players.updates import ViewKeeper, decode_update, update_for
from tests.support.games import EVERY_COMBINATION, random_walk
from tests.support.strategies import json_values


def test_every_view_survives_the_wire():
    for seed, rules in enumerate(EVERY_COMBINATION[::13]):
        for state in random_walk(rules, seed):
            request = protocol.PlayCard(seed, state.view(state.turn))
            assert protocol.decode_request(protocol.encode(request)) == request


def test_updates_rebuild_every_view_of_a_game():
    rebuilt = 0
    for seed, rules in enumerate(EVERY_COMBINATION):
        state, rng, keepers, moves = new_game(rules, seed), random.Random(seed), {}, {}
        while not state.over:
            seat, view = state.turn, state.view(state.turn)
            if seat not in keepers:
                keepers[seat] = ViewKeeper(view)
            else:
                line = protocol.encode(update_for(0, view, keepers[seat].view))
                assert keepers[seat].apply(decode_update(line), moves[seat]) == view
                rebuilt += 1
            moves[seat] = rng.choice(state.moves)
            state.play(moves[seat])
    assert rebuilt > 10_000


replies = st.fixed_dictionaries(
    {"id": st.just(7) | json_values},
    optional={
        "move": json_values,
        "protocol": json_values,
        "error": json_values
        | st.fixed_dictionaries({"detail": st.text(), "kind": st.just("crash")}),
    },
)


@given(st.binary() | (replies | json_values).map(lambda reply: json.dumps(reply).encode()))
def test_any_bytes_are_a_reply_or_a_forfeit_in_plain_text(data):
    try:
        outcome = protocol.read_reply(data + b"\n", 7)
    except Forfeit as forfeit:
        outcome = forfeit
    if isinstance(outcome, Forfeit):
        assert outcome.kind in ("protocol", "crash")
        assert not set(outcome.detail) & set("\x1b\x07\r\x9b")
    else:
        assert (outcome.id, outcome.move) == (7, json.loads(data).get("move"))


@pytest.mark.parametrize(
    "data",
    [
        b'{"id":7,"extra":' + b"[" * 30_000 + b"]" * 30_000 + b"}",
        b'{"id":' + b"9" * 9000 + b"}",
        b'{"id":7,"move":"\xff"}',
        b'{"id":7,"error":{"kind":"victory","detail":""}}',
    ],
    ids=["deep", "long number", "not UTF-8", "unknown kind"],
)
def test_odd_replies_are_protocol_faults(data):
    with pytest.raises(Forfeit) as raised:
        protocol.read_reply(data + b"\n", 7)
    assert raised.value.kind == "protocol"
