import math
import random
from itertools import combinations, pairwise

import pytest
import trueskill

from arena.ranking.ratings import Tally
from arena.ranking.skill import rate
from arena.ranking.strength import elo_ratings


def test_one_win_is_rated_as_the_library_rates_it():
    model = trueskill.TrueSkill(tau=0, draw_probability=0)
    winner, loser = trueskill.rate_1vs1(model.create_rating(), model.create_rating(), env=model)
    ratings = rate([Tally("a", "b", 1, 0, 0)])
    assert ratings["a"] == pytest.approx((29.205, 7.194), abs=1e-3)
    assert [*ratings["a"], *ratings["b"]] == pytest.approx([*winner, *loser], abs=1e-4)


def test_one_draw_is_rated_as_the_library_rates_it():
    model = trueskill.TrueSkill(tau=0, draw_probability=0.5)
    drawn, _ = trueskill.rate_1vs1(model.create_rating(), model.create_rating(), True, env=model)
    assert rate([Tally("a", "b", 0, 0, 1)])["a"] == pytest.approx(tuple(drawn), abs=1e-4)


def test_sixty_wins_to_forty():
    ratings = rate([Tally("a", "b", 60, 40, 0)])
    assert [*ratings["a"], *ratings["b"]] == pytest.approx([25.75, 0.75, 24.25, 0.75], abs=0.01)


@pytest.mark.parametrize("system", [rate, elo_ratings])
@pytest.mark.parametrize(
    "counts",
    [
        (10**6, 0, 0),
        (10**6, 1, 0),
        (10**6, 0, 1),
        (10**6, 10, 1000),
        (5, 0, 10**6),
        (3, 0, 0),
        (10**9, 0, 0),
    ],
)
def test_a_chain_of_extreme_results_is_finite_and_in_order(system, counts):
    names = [f"bot{n:02}" for n in range(12)]
    ratings = system([Tally(a, b, *counts) for a, b in pairwise(names)])
    assert all(math.isfinite(mu) and 0 < sigma < math.inf for mu, sigma in ratings.values())
    assert sorted(names, key=lambda name: -ratings[name].mu) == names


@pytest.mark.slow
def test_more_wins_never_lower_a_rating():
    ratings = [rate([Tally("a", "b", 10**power, 0, 0)])["a"] for power in range(7)]
    cautious = [mu - 3 * sigma for mu, sigma in ratings]
    assert cautious == sorted(cautious)
    assert ratings[-1].mu < 45


def test_close_neighbours_come_out_in_order():
    rng, names = random.Random(0), "abcdef"
    for _ in range(12):
        tallies = []
        for (i, a), (j, b) in combinations(enumerate(names), 2):
            wins = sum(rng.random() < 1 / (1 + (47 / 53) ** (j - i)) for _ in range(1000))
            tallies.append(Tally(a, b, wins, 1000 - wins, 0))
        ratings = rate(tallies)
        assert "".join(sorted(names, key=lambda name: -ratings[name].mu)) == names
        assert rate(tallies[::-1]) == ratings


def test_elo_matches_the_logistic_formula():
    ratings = elo_ratings([Tally("a", "b", 75_000, 25_000, 0)])
    assert ratings["a"].mu - ratings["b"].mu == pytest.approx(190.85, abs=0.05)
