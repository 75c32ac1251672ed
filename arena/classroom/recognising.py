"""Which of a download's names are students of earlier weeks."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from arena.classroom.downloads import Delivery
from arena.classroom.matching import Pairs, on_roster
from arena.classroom.people import SiteName, spellings
from arena.classroom.register import Student
from arena.classroom.roster import RosterRow


class Recognised(NamedTuple):
    students: dict[SiteName, Student]
    """New ones too. A name is missing if it could be any of several earlier students."""
    by_name_alone: int
    duplicates: list[Student]
    """Those who were taken for new students, and whom the roster now shows to be earlier ones."""


def recognise(
    deliveries: Sequence[Delivery], known: Sequence[Student], roster: Sequence[RosterRow]
) -> Recognised:
    """Each student's `seen_as` is brought up to date."""
    return _Recogniser(deliveries, known, roster).result()


class _Recogniser:
    def __init__(
        self, deliveries: Sequence[Delivery], known: Sequence[Student], roster: Sequence[RosterRow]
    ) -> None:
        self._digests = {one.who: one.digest for one in deliveries}
        self._rows, self._keys = on_roster(list(self._digests), roster), {row.key for row in roster}
        self._pairs = Pairs(list(self._digests), known)
        self._pairs.take(self._has_id_and_name)
        seen = (one for name, own in self._pairs.found.items() for one in _with_id(name, own))
        numbers = Counter(one.assignment for one in seen if one.site == "moodle")
        last = max((one.assignment for student in known for one in student.seen_as), default=0)
        self._assignment = max(numbers, key=numbers.__getitem__, default=last + 1)

    def result(self) -> Recognised:
        pairs, duplicates = self._pairs, self._take_back_duplicates()
        pairs.take(self._has_row)
        sure = len(pairs.found)
        pairs.take(lambda name, one: self._may_be(name, one) and self._has_files(name, one))
        pairs.take(lambda name, one: self._may_be(name, one) and self._spellings(name))
        by_name_alone = len(pairs.found) - sure
        pairs.take(_with_id)  # their name has changed
        students = {}
        for name in self._digests:
            if name in pairs.found:
                students[name] = pairs.found[name]
            elif not any(self._may_be(name, student) for student in pairs.others):
                students[name] = Student(name=str(name), id=name.id)
        for name, student in students.items():
            student.seen_as = [one for one in student.seen_as if _id_of(one) != _id_of(name)]
            student.seen_as.append(replace(name, assignment=self._assignment_of(name)))
            if name.site == "moodle" and not name.is_blind and not student.roster_key:
                student.name = name.name
        return Recognised(students, by_name_alone, duplicates)

    def _take_back_duplicates(self) -> list[Student]:
        pairs, duplicates = self._pairs, []
        for name, student in list(pairs.found.items()):
            row = self._rows.get(name)
            if row and student.roster_key not in self._keys and name.roster_id in row.ids:
                owners = (one for one in pairs.others if self._has_row(name, one))
                if any(not self._has_another_id(name, one) for one in owners):
                    duplicates.append(pairs.found.pop(name))
                    pairs.names.append(name)
        return duplicates

    def _has_id_and_name(self, name: SiteName, student: Student) -> bool:
        same = _with_id(name, student)
        return bool(same) and (
            self._has_name(name, student) or any(one.is_blind for one in (name, *same))
        )

    def _has_row(self, name: SiteName, student: Student) -> bool:
        return name in self._rows and self._rows[name].key == student.roster_key

    def _has_files(self, name: SiteName, student: Student) -> bool:
        return student.last is not None and student.last.digest == self._digests[name] != ""

    def _spellings(self, name: SiteName) -> frozenset[str]:
        """None for a student whom neither the site nor the roster names."""
        return name.spellings or spellings(self._rows[name].name if name in self._rows else "")

    def _has_name(self, name: SiteName, student: Student) -> bool:
        names = [spellings(student.name), *(seen.spellings for seen in student.seen_as)]
        return not all(map(self._spellings(name).isdisjoint, names))

    def _has_another_id(self, name: SiteName, student: Student) -> bool:
        """In the same assignment."""
        where = name.site, self._assignment_of(name)
        return bool(name.id) and any((one.site, one.assignment) == where for one in student.seen_as)

    def _may_be(self, name: SiteName, student: Student) -> bool:
        row = self._rows.get(name)
        has_another_row = row and student.roster_key in self._keys - {row.key}
        fits = self._has_name(name, student) or not self._spellings(name)
        return fits and not has_another_row and not self._has_another_id(name, student)

    def _assignment_of(self, name: SiteName) -> int:
        return self._assignment if name.site == "moodle" else 0


def _id_of(name: SiteName) -> tuple[str, str]:
    return name.site, name.id or name.name


def _with_id(name: SiteName, student: Student) -> list[SiteName]:
    return [seen for seen in student.seen_as if _id_of(seen) == _id_of(name)]
