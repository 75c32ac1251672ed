"""Splits a stage into groups, and seeds the next stage from them."""

from collections.abc import Sequence
from string import ascii_uppercase

from arena.formats.knockout import bracket_order
from arena.formats.results import MatchResult, results_by_bot
from arena.log.placings import GroupResult, Placing


def split(names: Sequence[str], groups: int) -> list[list[str]]:
    """Deal the seeds into groups, back and forth, so that those are about equally strong.

    >>> split("123456", 2)
    [['1', '4', '5'], ['2', '3', '6']]
    """
    turns = [*range(groups), *reversed(range(groups))]
    return [
        [name for seed, name in enumerate(names) if turns[seed % len(turns)] == group]
        for group in range(groups)
    ]


def group_name(number: int, groups: int) -> str:
    if groups == 1:
        return ""
    return f"group {ascii_uppercase[number] if groups <= len(ascii_uppercase) else number + 1}"


def merged(
    groups: Sequence[GroupResult], results: Sequence[MatchResult], advancing: int
) -> tuple[Placing, ...]:
    """Place the groups' winners first, then their seconds, and so on, each by its record."""
    if len(groups) == 1:
        return tuple(Placing(one.place, one.name) for one in groups[0].placings)
    places = {one.name: at for group in groups for at, one in enumerate(group.placings)}
    own = results_by_bot(places, results)

    def merit(name: str) -> tuple[int, float, float]:
        games = sum(result.games for result in own[name]) or 1
        losses = sum(result.losses - result.wins for result in own[name])
        return places[name], losses / games, -sum(result.lead for result in own[name]) / games

    order = sorted(places, key=merit)
    homes = {one.name: group.name for group in groups for one in group.placings}
    _keep_apart(order, advancing, homes, places)
    return tuple(Placing(place, name) for place, name in enumerate(order, 1))


def _keep_apart(
    order: list[str], advancing: int, homes: dict[str, str], places: dict[str, int]
) -> None:
    """Swap seeds of equal place, so that a knockout does not open with two from one group."""
    seeds = bracket_order(advancing)
    pairs = [sorted(seeds[at : at + 2]) for at in range(0, len(seeds) - 1, 2)]

    def clashing() -> list[int]:
        return [b for a, b in pairs if b < advancing and homes[order[a]] == homes[order[b]]]

    for seed in clashing():
        equals = [at for at in range(advancing) if places[order[at]] == places[order[seed]]]
        for other in sorted(equals, key=lambda at: abs(at - seed)) if seed in clashing() else ():
            before = len(clashing())
            order[seed], order[other] = order[other], order[seed]
            if len(clashing()) < before:
                break
            order[seed], order[other] = order[other], order[seed]
