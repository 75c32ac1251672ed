from collections import Counter
from itertools import chain

import pytest

from arena import MatchResult, Stage
from arena.formats.swiss import Swiss
from tests.support.formats import bots, by_chance, higher_seed_wins, played


@pytest.mark.slow
@pytest.mark.parametrize(
    ("count", "rounds"),
    [(2, 1), (3, 3), (5, 5), (6, 4), (6, 5), (7, 6), (10, 9), (11, 11), (65, 7)],
)
def test_no_rematch_and_no_second_bye_even_when_every_pairing_is_needed(count, rounds):
    names = bots(count)
    for seed in range(8 if count < 10 else 2):
        swiss = Swiss(names, Stage(rounds=rounds, games=2))
        results = played(swiss, by_chance(dict.fromkeys(names, 0), seed))
        assert [len(matches) for matches in results] == [count // 2] * rounds
        assert len({frozenset(one[:2]) for one in chain(*results)}) == rounds * (count // 2)
        matches = Counter(name for one in chain(*results) for name in one[:2])
        assert min(matches[name] for name in names) >= rounds - 1


def test_the_top_half_meets_the_bottom_half_and_then_equal_scores_meet():
    names = bots(16)
    swiss = Swiss(names, Stage())
    results, wins = played(swiss, higher_seed_wins), Counter()
    assert [one[:2] for one in results[0]] == list(zip(names[:8], names[8:], strict=True))
    assert len(results) == 4
    for matches in results:
        assert all(wins[one.first] == wins[one.second] for one in matches)
        wins.update(min(one[:2]) for one in matches)
    assert swiss.placings(results)[0].name == names[0]


def test_the_bye_goes_to_the_lowest_that_has_had_none():
    results = played(Swiss(bots(5), Stage(rounds=2)), higher_seed_wins)
    resting = [set(bots(5)) - {name for one in matches for name in one[:2]} for matches in results]
    assert resting == [{"b005"}, {"b004"}]


def test_ties_go_to_buchholz_then_to_the_lead_then_to_the_seed():
    def order(*rounds):
        results = [[MatchResult(*one) for one in matches] for matches in rounds]
        return "".join(one.name for one in Swiss("abcdef", Stage()).placings(results))

    first = [("a", "d", 2, 0), ("b", "e", 2, 0), ("c", "f", 2, 0)]
    assert order(first) == "abcdef"
    assert order([*first[:2], ("c", "f", 2, 0, 0, 9)]) == "cabdef"
    second = [("a", "b", 1, 1, 0, 50), ("c", "d", 1, 1), ("e", "f", 2, 0)]
    assert order(first, second) == "bacedf"
