from collections import Counter
from itertools import chain

import pytest

from arena import Rules, Stage, Variant
from arena.formats.adaptive import MINIMUM_GAMES, Adaptive
from tests.support.formats import bots, by_chance, played


def games_of(skills, budget, result=None, earlier=(), **settings):
    """By bot, by pair of bots, and in all."""
    adaptive = Adaptive(list(skills), Stage(budget=budget, **{"games": 20} | settings), earlier)
    games = Counter()
    for one in chain(*played(adaptive, result or by_chance(skills))):
        games.update(dict.fromkeys([*one[:2], frozenset(one[:2]), "all"], one.games))
    return games


@pytest.mark.parametrize(("count", "budget"), [(2, 4), (3, 10), (7, 14), (7, 333), (30, 3000)])
def test_the_budget_holds_and_every_bot_gets_its_minimum(count, budget):
    skills = {name: at / 10 for at, name in enumerate(bots(count))}
    games = games_of(skills, budget, games=200)
    assert games["all"] <= budget
    assert min(games[name] for name in skills) >= min(MINIMUM_GAMES, budget // count)


def test_the_budget_is_over_all_variants():
    variants = tuple(Variant(name, Rules()) for name in "xyz")
    skills = dict.fromkeys("abcd", 0)
    thrice = lambda first, second, games: (3 * games // 2,) * 2  # noqa: E731
    assert 590 <= games_of(skills, 600, thrice, variants=variants)["all"] <= 600


def test_it_stops_once_the_order_is_clear():
    assert games_of({"a": 0, "b": 1.5, "c": 3, "d": 4.5}, 100_000)["all"] < 1000


def test_games_go_where_the_doubt_is_and_not_to_a_bot_that_always_loses():
    skills = {"hopeless": -30, "a": 0, "b": 0.15, "c": 2, "d": 4, "e": 6}
    games = games_of(skills, 6000)
    assert MINIMUM_GAMES <= games["hopeless"] < 3 * MINIMUM_GAMES
    assert max(skills, key=games.get) in "ab"


def test_copies_of_one_program_are_left_alone():
    skills = {"twin": 0, "copy": 0, "a": 2, "b": 4}
    chance = by_chance(skills)

    def result(first, second, games):
        are_twins = {first, second} == {"twin", "copy"}
        return (games // 2, games // 2, 0, 0, True) if are_twins else chance(first, second, games)

    games = games_of(skills, 20_000, result)
    assert games[frozenset(("twin", "copy"))] < 100
    assert games["all"] < 1000


@pytest.mark.parametrize("budget", [3000, 100_000])
def test_equal_bots_that_differ_do_not_swallow_the_budget(budget):
    games = games_of({"a": 0, "b": 0, "c": 2, "d": 4, "e": 6}, budget)
    assert games["all"] < min(budget / 2, 6000)  # their games reach the rest of the field too


def test_a_newcomer_gets_its_share_although_the_budget_is_spent():
    skills = {name: at / 20 for at, name in enumerate(bots(6))}
    earlier = list(chain(*played(Adaptive(bots(6), Stage(budget=1200)), by_chance(skills))))
    assert not games_of(skills, 1200, earlier=earlier)
    games = games_of(skills | {"new": 0.1}, 1200, earlier=earlier)
    assert 200 < games["new"] == games["all"] <= 2 * 1200 / 7


def test_a_bot_in_doubt_meets_the_whole_field_and_gets_more_games():
    skills = {"a": 0, "b": 0, "c": 0.6, "d": 1.2, "e": -0.6, "f": -1.2}
    games = games_of(skills, 12_000)
    assert min(games["a"], games["b"]) > 1.3 * max(games[name] for name in "cdef")
    assert min(games[frozenset(("a", other))] for other in "cdef") > games["a"] / 15
