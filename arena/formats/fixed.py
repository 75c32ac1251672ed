"""Formats that name all their matches at once, whatever the results."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import combinations
from typing import Any, ClassVar

from arena.errors import UsageError
from arena.formats.base import Format, MatchPlan, Pairing, checked_pairing
from arena.formats.results import Rounds
from arena.log.journal import MatchRecord
from arena.plugins.hooks import Schedule


def round_robin(names: Sequence[str], challengers: Sequence[str]) -> Iterable[tuple[str, str]]:
    if challengers:
        raise UsageError("A round-robin has no `challengers`. Remove them, or use a gauntlet.")
    return combinations(names, 2)


def gauntlet(names: Sequence[str], challengers: Sequence[str]) -> Iterable[tuple[str, str]]:
    """Pair each challenger with everyone else. The other bots do not play each other."""
    chosen = set(challengers or names[:1])
    return (pairing for pairing in combinations(names, 2) if not chosen.isdisjoint(pairing))


class FixedFormat(Format):
    """One round, whose pairings come from a function that `padan_schedules` offers."""

    keys = ("challengers",)
    takes_updates = is_one_round = True
    schedule: ClassVar[Schedule]

    @classmethod
    def of(cls, schedule: Schedule) -> type[Format]:
        return type(cls.__name__, (cls,), {"schedule": schedule})

    def check(self) -> None:
        self._pairings(self.names)

    def next_round(self, rounds: Rounds) -> list[Pairing]:
        return [] if rounds else self._pairings(self.names)

    def plan_round(
        self, rounds: Rounds, seeds: Sequence[str], planned: Sequence[MatchRecord]
    ) -> Iterator[MatchPlan]:
        """Plan only the games that each two bots still lack, on the stage's `cards`."""
        stage, playing, had = self.stage, set(self.names), Counter[tuple[frozenset[str], str]]()
        for match in planned:
            had[frozenset(match.players), match.variant] += match.games
        # With the bots that were left out, so that none of the others becomes the challenger.
        for first, second, _ in () if rounds else self._pairings(seeds):
            for variant in stage.variants if {first, second} <= playing else ():
                if (games := stage.games - had[frozenset((first, second)), variant.name]) > 0:
                    yield MatchPlan((first, second), variant, games, stage.cards == "fresh")

    def _pairings(self, names: Sequence[str]) -> list[Pairing]:
        places = {name: place for place, name in enumerate(names)}
        given = type(self).schedule(list(names), list(self.stage.challengers))
        found: dict[frozenset[str], Pairing] = {}
        for first, second in _in_fixed_order(given, places):
            # Each only once, since a second match would repeat the first one's games.
            pairing = checked_pairing((first, second), places.keys())
            found.setdefault(frozenset((first, second)), pairing)
        return list(found.values())


def _in_fixed_order(pairings: Any, places: Mapping[str, int]) -> list[Any]:
    """List the pairings. A set's order varies by process, so the config's order stands in."""

    def place(name: str) -> int:
        return places.get(name, -1)

    fixed = [sorted(one, key=place) if isinstance(one, Set) else tuple(one) for one in pairings]
    if isinstance(pairings, set | frozenset):
        fixed.sort(key=lambda pairing: list(map(place, pairing)))
    return fixed
