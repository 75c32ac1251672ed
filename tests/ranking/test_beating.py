import numpy as np
import pytest

from arena.ranking.beating import MOST_PAIRS, verdict
from tests.support.marks import decide, independent, rarely_losing


def passes(chances, trials, attempt=1):
    rng = np.random.default_rng(1)
    return sum(decide(chances, rng, attempt)[0] for _ in range(trials)) / trials


@pytest.mark.parametrize(
    "chances", [independent(0.5), rarely_losing(0.5, 0.02), [0.5, 0, 0, 0, 0.5]]
)
def test_an_even_bot_seldom_passes(chances):
    assert passes(chances, 500) <= 0.025


@pytest.mark.parametrize("attempt", [1, 10])
@pytest.mark.parametrize("chances", [independent(0.55), rarely_losing(0.55, 0.12)])
def test_a_better_bot_passes(chances, attempt):
    assert passes(chances, 500, attempt) >= 0.99


def test_a_later_attempt_needs_more():
    assert [verdict([0, 0, 5, 0, 11], attempt) for attempt in (1, 5)] == [True, None]


def test_it_ends():
    assert verdict([1200, 0, MOST_PAIRS - 2560, 0, 1360], 50) is False
