import copy
import pickle
import random

import numpy as np
import pytest

from arena import Rules
from arena.adapters.encoding import action_of
from tests.support.games import random_walk

pyspiel = pytest.importorskip("pyspiel")
pytest.importorskip("arena.adapters.openspiel")
ismcts = pytest.importorskip("open_spiel.python.algorithms.ismcts")
mcts = pytest.importorskip("open_spiel.python.algorithms.mcts")


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"target": 9, "trump_change": True, "pile_lead": "alternate", "returns": "margin"},
        {"target": 5, "finish": "trick", "tricks_per_pile": 1},
    ],
)
def test_openspiels_own_check(parameters):
    game = pyspiel.load_game("python_padan", parameters)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


def states(game, rng, choose):
    state = game.new_initial_state()
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(rng.choice(state.legal_actions()))
        else:
            yield state
            state.apply_action(choose(state))
    yield state


def test_resampling_keeps_what_the_player_knows_and_redeals_the_rest():
    game, rng = (
        pyspiel.load_game("python_padan", {"target": 13, "trump_change": True}),
        random.Random(0),
    )
    for state in states(game, rng, lambda state: rng.choice(state.legal_actions())):
        for player in () if state.is_terminal() else (0, 1):
            other = state.resample_from_infostate(player, rng.random)
            assert other.current_player() == state.current_player()
            assert other.information_state_string(player) == state.information_state_string(player)
            assert other.observation_tensor(player) == state.observation_tensor(player)
            assert other.information_state_string(1 - player) != state.information_state_string(
                1 - player
            )


def test_ismcts_plays_a_game():
    game, generator = pyspiel.load_game("python_padan", {"target": 7}), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(
        game, mcts.RandomRolloutEvaluator(1, generator), 2, 8, random_state=generator
    )
    *_, end = states(game, random.Random(0), bot.step)
    assert end.returns()[end.padan.winner] == 1 == -end.returns()[1 - end.padan.winner]


def test_a_state_from_an_arena_view_has_the_same_moves():
    game = pyspiel.load_game("python_padan", {"target": 1, "tie": "draw"})
    for state in random_walk(Rules(target=14), 0):
        if not state.over:
            twin = game.state_from_view(state.view(state.turn), random.Random(0))
            assert twin.current_player() == state.turn
            assert twin.legal_actions() == list(map(action_of, state.moves))


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_copy_of_a_game_keeps_its_rules(copied):
    game = pyspiel.load_game(
        "python_padan", {"target": 7, "tricks_per_pile": 2, "returns": "margin"}
    )
    twin = copied(game)
    assert (twin.rules, twin.by_margin) == (game.rules, True)
    assert twin.max_game_length() == game.max_game_length()
    state = twin.new_initial_state()
    for _ in range(70):
        state.apply_action(state.legal_actions()[0])
    state = copied(state)
    while not state.is_terminal():
        state.apply_action(state.legal_actions()[0])
    assert (state.padan.rules, state.get_game().rules) == (game.rules, game.rules)
