import pytest

from arena import Stage
from arena.formats.knockout import EXTRA_PAIRS, Knockout
from tests.support.formats import bots, higher_seed_wins, played


@pytest.mark.parametrize("count", [2, 3, 4, 5, 6, 8, 11, 16, 33])
def test_seeding_byes_and_places(count):
    names = bots(count)
    knockout = Knockout(names, Stage(third_place=True))
    results = played(knockout, higher_seed_wins)
    size = 2 ** (count - 1).bit_length()
    byes = size - count
    assert {frozenset(one[:2]) for one in results[0]} == {
        frozenset((names[seed], names[size - 1 - seed])) for seed in range(byes, size // 2)
    }
    final = [names[:2], names[2:4]] if count >= 4 else [names[:2]]
    assert [sorted(one[:2]) for one in results[-1]] == final
    places = [1, 2, 3, 4, *[5] * 4, *[9] * 8, *[17] * 16, 33][:count]
    assert [(one.place, one.name) for one in knockout.placings(results)] == list(
        zip(places, names, strict=True)
    )


def test_without_a_match_for_third_place_it_is_shared_and_an_upset_counts():
    knockout = Knockout(bots(4), Stage())
    results = played(knockout, lambda *match: higher_seed_wins(*match)[::-1])
    assert [(one.place, one.name[-1]) for one in knockout.placings(results)] == [
        (1, "4"),
        (2, "3"),
        (3, "1"),
        (3, "2"),
    ]


LEVEL = (1, 1, 0, 0)


@pytest.mark.parametrize(
    ("results", "winner", "tie_break"),
    [
        ([(9, 11, 0, 500)], "b", ""),
        ([(10, 10, 0, -1)], "b", "trick lead"),
        ([(10, 10), LEVEL, (0, 2, 0, 5)], "b", "extra pairs"),
        ([(10, 10), (1, 1, 0, -3)], "b", "trick lead"),
        ([(10, 10), *[LEVEL] * EXTRA_PAIRS], "a", "higher seed"),
    ],
)
def test_tie_breaks(results, winner, tie_break):
    knockout, left, asked = Knockout("ab", Stage(games=20)), iter(results), []
    rounds = played(knockout, lambda first, second, games: asked.append(games) or next(left))
    (final,) = knockout.bracket(rounds)
    assert (final.round, final.winner, final.tie_break) == ("final", winner, tie_break)
    assert asked == [20] + [2] * (len(results) - 1)
