import pytest

from arena import GroupResult, MatchResult, Placing
from arena.formats.groups import merged
from arena.formats.knockout import bracket_order


def groups_of(*members):
    return [
        GroupResult(names, tuple(Placing(*one) for one in enumerate(names, 1))) for names in members
    ]


def test_winners_are_seeded_before_seconds_and_each_by_its_record():
    results = [MatchResult("a", "b", 6, 4), MatchResult("c", "d", 9, 1)]
    assert [one.name for one in merged(groups_of("ab", "cd"), results, 2)] == list("cabd")


@pytest.mark.parametrize("count", [2, 3, 4, 5, 8])
@pytest.mark.parametrize("slope", [1, -1])
def test_a_knockout_does_not_open_with_two_of_one_group(count, slope):
    members = [letter + letter.upper() for letter in "abcdefgh"[:count]]
    results = [MatchResult(*names, 20 + slope * at, 0, 9) for at, names in enumerate(members)]
    order = [one.name for one in merged(groups_of(*members), results, 2 * count)]
    assert "".join(order[:count]).islower()
    seeds = bracket_order(2 * count)
    pairs = [pair for pair in zip(seeds[::2], seeds[1::2], strict=True) if max(pair) < 2 * count]
    assert all(order[first].lower() != order[second].lower() for first, second in pairs)
