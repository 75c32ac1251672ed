import math
import random
from collections import Counter

import pytest

from arena.ranking.comparison import Judge, Outcome, Question
from arena.ranking.likelihood import pentanomial_llr


@pytest.mark.parametrize(
    ("counts", "bounds", "model", "llr"),
    [
        ([365, 16618, 36229, 16974, 390], (0, 2), "normalized", 2.25),
        ([223, 9863, 21279, 10037, 246], (0.5, 2.5), "logistic", -3.07),
    ],
)
def test_the_reference_values(counts, bounds, model, llr):
    assert pentanomial_llr(counts, *bounds, model) == pytest.approx(llr, abs=0.005)


@pytest.mark.parametrize("model", ["logistic", "normalized"])
@pytest.mark.parametrize("outcome", range(5))
@pytest.mark.parametrize("pairs", [1, 50, 10**6])
def test_one_sided_results_are_finite_and_point_the_right_way(model, outcome, pairs):
    counts = [pairs * (at == outcome) for at in range(5)]
    llr = pentanomial_llr(counts, 0, 20, model)
    assert math.isfinite(llr)
    assert llr > 0 if outcome > 2 else llr < 1e-3 * pairs


def test_a_sweep_has_the_exact_likelihood_ratio():
    expected = 100 * math.log(2 / (1 + 10 ** (-20 / 400)))
    assert pentanomial_llr([0, 0, 0, 0, 100], 0, 20, "logistic") == pytest.approx(
        expected, abs=0.01
    )


def verdicts(true_margin, games=0):
    rng, counts = random.Random(1), Counter()
    for _ in range(300):
        judge = Judge(Question("a", "b", margin=0.2, games=games))
        while not judge.verdict:
            game = Outcome(0.5, rng.gauss(true_margin, 0.6))
            judge.weigh(game, game)
        counts[judge.verdict] += 1
    return counts


@pytest.mark.slow
@pytest.mark.parametrize(("margin", "right"), [(0, "equal"), (0.2, "stronger"), (-0.2, "weaker")])
def test_stopping_early_keeps_the_error_rate(margin, right):
    assert verdicts(margin)[right] >= 0.95 * 300


@pytest.mark.slow
@pytest.mark.parametrize(("margin", "right"), [(0, "equal"), (0.2, "stronger")])
def test_so_does_playing_on_after_a_fixed_length(margin, right):
    assert verdicts(margin, games=200)[right] >= 0.95 * 300


RARE = {
    "a crash in a pair of 60": ([0, -6], [59, 1], "equal"),
    "a crash in both games of a pair of 120": ([0, -12], [119, 1], "equal"),
    "a rare crash among noise": ([0.5, -0.5, -6], [59, 59, 2], "equal"),
    "small gains that a rare crash undoes": ([0, 1, -6], [53, 6, 1], "stronger"),
}


@pytest.mark.slow
@pytest.mark.parametrize(("margins", "weights", "wrong"), RARE.values(), ids=RARE)
def test_a_rare_pair_that_is_far_off_keeps_the_error_rate(margins, weights, wrong):
    """The true margin is -0.1 in the first three, and 0 in the last."""
    rng, errors = random.Random(2), 0
    for _ in range(60):
        judge = Judge(Question("a", "b"))
        while not judge.verdict:
            game = Outcome(0.5, rng.choices(margins, weights)[0])
            judge.weigh(game, game)
        errors += judge.verdict == wrong
    assert errors <= 3
