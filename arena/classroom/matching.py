"""Matching names with a roster's rows: one to one, and never by a guess between two."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from arena.classroom.people import SiteName, plain_id, spellings, words_of
from arena.classroom.register import Student
from arena.classroom.roster import RosterRow

Other = TypeVar("Other", bound=Hashable)

_SHORTEST_PART = 3


class Pairs(Generic[Other]):
    """Pairs names with `others`, by the surest test first."""

    def __init__(self, names: Sequence[SiteName], others: Sequence[Other]) -> None:
        self.found: dict[SiteName, Other] = {}
        self.names, self.others = list(names), list(others)
        """Those that are left."""

    def take(self, fits: Callable[[SiteName, Other], object]) -> None:
        pairs = [(name, other) for name in self.names for other in self.others if fits(name, other)]
        by_name, by_other = (Counter(pair[side] for pair in pairs) for side in (0, 1))
        for name, other in pairs:
            if by_name[name] == by_other[other] == 1:
                self.found[name] = other
                self.names.remove(name)
                self.others.remove(other)


def on_roster(names: Sequence[SiteName], roster: Sequence[RosterRow]) -> dict[SiteName, RosterRow]:
    ids = {row: row.ids for row in roster}
    runs = {name: _runs_of_words(name.name) for name in names if not name.site}

    def has_name(name: SiteName, row: RosterRow) -> bool:
        return not name.spellings.isdisjoint(spellings(row.name))

    def has_id(name: SiteName, row: RosterRow) -> bool:
        return name.roster_id in ids[row]

    pairs = Pairs(names, roster)
    pairs.take(lambda name, row: has_name(name, row) and has_id(name, row))
    by_both = len(pairs.found)
    pairs.take(has_name)
    # A site's ids may be other numbers than the school's, and then equal ones mean nothing.
    are_same_ids = 2 * by_both >= len(pairs.found)
    pairs.take(lambda name, row: (are_same_ids or not name.site) and has_id(name, row))
    pairs.take(lambda name, row: runs.get(name, set()) & ids[row])
    pairs.take(lambda name, row: runs.get(name, set()) & spellings(row.name))
    return pairs.found


def _runs_of_words(name: str) -> set[str]:
    """For a file such as `sam_lee_final`."""
    words = words_of(name)[:20]
    runs = (
        "".join(words[start : end + 1]) for end in range(len(words)) for start in range(end + 1)
    )
    return {plain_id(run) for run in runs if len(run) >= _SHORTEST_PART}


def link_to_roster(
    students: Sequence[Student], roster: Sequence[RosterRow]
) -> dict[RosterRow, Student]:
    """Gives each student who is on it the roster's name and id."""
    rows = {row.key: row for row in roster}
    linked = {rows[one.roster_key]: one for one in students if one.roster_key in rows}
    for age in range(max((len(one.seen_as) for one in students), default=0)):
        left = [one for one in students if one not in linked.values() and age < len(one.seen_as)]
        by_name = {one.seen_as[-1 - age]: one for one in left}
        free = [row for row in roster if row not in linked]
        linked |= {row: by_name[name] for name, row in on_roster(list(by_name), free).items()}
    for row, student in linked.items():
        student.link(row)
    return linked
