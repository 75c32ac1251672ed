import numpy as np
import pytest

from arena import IllegalMove, Rules, State
from arena.adapters.batch import BatchEnv
from tests.support.games import EVERY_COMBINATION


def random_actions(step, rng):
    return (step.action_mask * (1 + rng.random(step.action_mask.shape))).argmax(axis=1)


def compare_every_step(rules, reward, games, steps):
    """PettingZoo's environment is given each deal that the batch draws. Returns final scores."""
    pettingzoo = pytest.importorskip("arena.adapters.pettingzoo")
    batch, rng, endings = BatchEnv(games, rules, reward, seed=1), np.random.default_rng(2), []

    def new_table(game):
        table = pettingzoo.PadanEnv(rules, reward)
        table.reset()
        table.game = State(rules, lambda number: batch.deal(game))
        table.agent_selection = table.agents[table.game.turn]
        return table

    step = batch.reset()
    tables = list(map(new_table, range(games)))
    for _ in range(steps):
        for game, table in enumerate(tables):
            seen = table.observe(table.agent_selection)
            assert step.seat[game] == table.game.turn, rules
            for key in ("observation", "action_mask"):
                assert getattr(step, key).dtype == seen[key].dtype
                assert np.array_equal(getattr(step, key)[game], seen[key]), (rules, key)
        actions = random_actions(step, rng)
        step = batch.step(actions)
        for game, table in enumerate(tables):
            dealer, number = table.game.deal.dealer, table.game.deal_number
            table.step(actions[game])
            assert table.game.deal.dealer == dealer ^ (table.game.deal_number - number), rules
            assert step.rewards[game].tolist() == list(table.rewards.values()), rules
            assert (step.done[game], *step.scores[game]) == (table.game.over, *table.game.scores)
            if step.done[game]:
                endings.append(table.game.scores)
                tables[game] = new_table(game)
    return endings


@pytest.mark.slow
def test_it_agrees_with_the_engine_under_every_combination_of_rules():
    for number, rules in enumerate(EVERY_COMBINATION):
        steps = 16 + 4 * rules.target + 4 * rules.tricks_per_deal
        compare_every_step(rules, ("win", "tricks")[number % 5 % 2], 2, steps)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "steps", "longest"),
    [
        (Rules(), 330, 108),
        (Rules(target=6), 130, 24),
        (Rules(target=14, finish="trick", trump_change=True), 200, 27),
    ],
)
def test_it_agrees_over_whole_games_that_end_at_different_times(rules, steps, longest):
    lengths = set(map(sum, compare_every_step(rules, "win", 16, steps)))
    assert len(lengths) > 1
    assert max(lengths) >= longest


def test_the_cards_are_fair_and_follow_the_seed():
    env = BatchEnv(4000, Rules(trump_change=True), seed=3)
    first = env.reset()
    deals = list(map(env.deal, range(env.games)))
    places = np.zeros((48, 8))
    for deal in deals:
        for place, pile in enumerate(deal.piles[0] + deal.piles[1]):
            places[[card.index for card in pile], place] += 1
    assert 400 < places.min() < places.max() < 600
    assert 1900 < sum(deal.dealer for deal in deals) < 2100
    assert len({deal.trumps for deal in deals}) == 12
    assert not np.array_equal(env.reset().observation, first.observation)
    assert np.array_equal(env.reset(seed=3).observation, first.observation)


@pytest.mark.parametrize("action", [0, -1, -2, 52, 2**40])
def test_an_illegal_action_changes_nothing(action):
    env, twin = BatchEnv(3, seed=1), BatchEnv(3, seed=1)
    env.reset(), twin.reset()
    with pytest.raises(IllegalMove, match=r"game 1 allows the actions \[48, 49, 50, 51\]"):
        env.step([49, action, 49])
    assert np.array_equal(env.step([48] * 3).observation, twin.step([48] * 3).observation)


def test_mistakes_are_named():
    env = BatchEnv(2)
    with pytest.raises(RuntimeError, match="reset"):
        env.step([48, 48])
    env.reset()
    for actions in ([48], [48.0, 48.0], [[48], [48]]):
        with pytest.raises(ValueError, match="2 whole numbers"):
            env.step(actions)
    for arguments in ([0], [2, "classic"], [2, None, "margin"]):
        with pytest.raises(ValueError, match=" is "):
            BatchEnv(*arguments)
