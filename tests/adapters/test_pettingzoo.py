import random

import numpy as np
import pytest

from arena import IllegalMove, Rules, new_game, parse_position
from arena.adapters.encoding import PolicyBot, action_of, encode, features
from tests.game.test_invariants import with_other_secrets
from tests.support.games import EVERY_COMBINATION, random_walk

checks = pytest.importorskip("pettingzoo.test")
env = pytest.importorskip("arena.adapters.pettingzoo").env


# Its advice against dict observations is waived for its own card games, which use them too.
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("reward", ["win", "tricks"])
@pytest.mark.parametrize("rules", [Rules(), Rules(3, True, "alternate", "trick", "draw", 6)])
def test_pettingzoos_own_checks(rules, reward):
    checks.api_test(env(rules, reward=reward), num_cycles=300)
    checks.seed_test(lambda: env(rules, reward=reward), num_cycles=100)


class Recorder(PolicyBot):
    def act(self, observation):
        self.seen = observation
        return self.rng.choice(np.flatnonzero(observation["action_mask"]))


@pytest.mark.parametrize("reward", ["win", "tricks"])
def test_a_bot_sees_what_the_agent_saw_and_rewards_add_up(reward):
    table, bot, earned = env(reward=reward), Recorder(), {"player_0": 0, "player_1": 0}
    table.reset(seed=1)
    state = table.unwrapped.game
    for agent in table.agent_iter():
        observation, gain, over, *_ = table.last()
        earned[agent] += gain
        if over:
            table.step(None)
            continue
        move = (bot.choose_pile if state.choosing else bot.play_card)(state.view(state.turn))
        np.testing.assert_equal(bot.seen, observation)
        table.step(action_of(move))
    lead = state.scores[0] - state.scores[1]
    assert (
        earned["player_0"] == -earned["player_1"] == (lead if reward == "tricks" else np.sign(lead))
    )


def test_an_illegal_action_raises():
    table = env()
    table.reset(seed=0)
    with pytest.raises(IllegalMove):
        table.step(0)


def test_the_encoding_holds_each_card_once_and_no_secret():
    for seed, rules in enumerate(EVERY_COMBINATION[::17]):
        for state in random_walk(rules, seed):
            vector = encode(state.view(0))
            places = ("hand", "piles", "put_back", "unseen", "led", "played")
            assert (
                sum(features(vector)[name].reshape(-1, 48).sum(0) for name in places) == 1
            ).all()
            assert 0 <= vector.min() <= vector.max() <= 1
            if state.deal_number == 0:
                twin = with_other_secrets(state, 0, random.Random(seed))
                assert (encode(twin.view(0)) == vector).all()


@pytest.mark.parametrize("take", [env, new_game, lambda name: parse_position("trump=H", name)])
def test_a_variants_name_is_not_taken_for_its_rules(take):
    with pytest.raises(ValueError, match=r"rules is an arena\.Rules"):
        take("one-deal")


@pytest.mark.parametrize("action", [0, 52, -1])
def test_an_illegal_action_is_refused_in_terms_of_actions(action):
    table = env()
    table.reset(seed=0)
    with pytest.raises(IllegalMove, match=rf"\[48, 49, 50, 51\], and not {action}$"):
        table.step(action)


@pytest.mark.parametrize("answer", [None, np.array([48, 49]), 52])
def test_a_policy_is_told_what_it_returned(answer):
    bot = PolicyBot()
    bot.act = lambda observation: answer
    with pytest.raises(ValueError, match=r"act returned .* one whole number"):
        bot.choose_pile(new_game().view(0))
