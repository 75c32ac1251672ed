"""Who is who: a download's names, the students of earlier weeks, and a roster's rows.

Each is matched to at most one of the others, and never by a guess between two.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from arena.contest.downloads import Delivery
from arena.contest.people import SiteName, plain_id, spellings, words_of
from arena.contest.register import Student
from arena.contest.roster import RosterRow

Other = TypeVar("Other", bound=Hashable)

_SHORTEST_PART = 3


class _Pairs(Generic[Other]):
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
        return plain_id(name.id or name.name) in ids[row]

    pairs = _Pairs(names, roster)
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


class Recognised(NamedTuple):
    students: dict[SiteName, Student]
    """New ones too. A name is missing if it could be either of two earlier students."""
    by_name_alone: int


def recognise(
    deliveries: Sequence[Delivery], known: Sequence[Student], roster: Sequence[RosterRow]
) -> Recognised:
    """Each student's `seen_as` is brought up to date."""
    digests = {one.who: one.digest for one in deliveries}
    rows, pairs = on_roster(list(digests), roster), _Pairs(list(digests), known)
    keys = {row.key for row in roster}

    def with_id(name: SiteName, student: Student) -> list[SiteName]:
        return [seen for seen in student.seen_as if _id_of(seen) == _id_of(name)]

    def has_name(name: SiteName, student: Student) -> bool:
        names = [spellings(student.name), *(seen.spellings for seen in student.seen_as)]
        return not all(map(name.spellings.isdisjoint, names))

    def may_be(name: SiteName, student: Student) -> bool:
        """Not if one assignment gave them different ids, or the roster has them apart."""
        is_apart = name in rows and student.roster_key in keys - {rows[name].key}
        return (
            has_name(name, student)
            and not is_apart
            and not any(
                name.id and seen.site == name.site and seen.assignment == assignment_of(name)
                for seen in student.seen_as
            )
        )

    def assignment_of(name: SiteName) -> int:
        return assignment if name.site == "moodle" else 0

    def is_sure(name: SiteName, student: Student) -> bool:
        same = with_id(name, student)
        return bool(same) and (
            has_name(name, student) or any(one.is_blind for one in (name, *same))
        )

    pairs.take(is_sure)
    seen = [one for name, student in pairs.found.items() for one in with_id(name, student)]
    numbers = Counter(one.assignment for one in seen if one.site == "moodle")
    last = max((one.assignment for student in known for one in student.seen_as), default=0)
    assignment = max(numbers, key=numbers.__getitem__, default=last + 1)
    pairs.take(lambda name, student: name in rows and rows[name].key == student.roster_key)
    sure = len(pairs.found)
    pairs.take(
        lambda name, one: may_be(name, one) and one.last and one.last.digest == digests[name]
    )
    pairs.take(may_be)
    by_name_alone = len(pairs.found) - sure
    pairs.take(with_id)  # their name has changed
    students = pairs.found | {
        name: Student(name=str(name), id=name.id)
        for name in pairs.names
        if not any(may_be(name, student) for student in pairs.others)
    }
    for name, student in students.items():
        student.seen_as = [one for one in student.seen_as if _id_of(one) != _id_of(name)]
        student.seen_as.append(replace(name, assignment=assignment_of(name)))
        if name.site == "moodle" and not name.is_blind and not student.roster_key:
            student.name = name.name
    return Recognised({name: students[name] for name in digests if name in students}, by_name_alone)


def _id_of(name: SiteName) -> tuple[str, str]:
    return name.site, name.id or name.name
