"""Decides which student a name in a download, or a row of a roster, stands for.

Each decision tries its tests from the surest down, and never guesses between two people.
"""

import itertools
import logging
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from msgspec import UNSET
from msgspec.structs import replace

from arena.classroom.names import SHORTEST_PART, agree, look_alike, spellings, words_of
from arena.classroom.register import Register, RosterRow, Student, plain_id
from arena.submissions.course_sites import SiteName
from arena.text import letters, listed

logger = logging.getLogger(__name__)

_Name = TypeVar("_Name", bound=Hashable)
_Owner = TypeVar("_Owner", bound=Hashable)

_WHICH_STUDENT = (
    "Its id is new, and it could be any of several earlier students'. Give a --roster in which "
    "each has the ID that they had before, and this download's number in a column called "
    "Identifier. Or unpack the download, and give this entry its earlier number."
)


def _shown_spellings(who: SiteName) -> frozenset[str]:
    return spellings("" if who.is_blind else who.name)


def _roster_id(who: SiteName) -> str:
    return plain_id(who.id or who.name)  # a file may be named after an id


def _parts_of(name: str) -> set[str]:
    """Return each run of words in a name such as `sam_lee_final`."""
    words = words_of(name)[:20]
    ends = itertools.combinations(range(len(words) + 1), 2)
    runs = ("".join(words[start:end]) for start, end in ends)
    return {plain_id(run) for run in runs if len(run) >= SHORTEST_PART}


def _pair(
    found: dict[_Name, _Owner],
    names: Iterable[_Name],
    owners: Iterable[_Owner],
    fits: Callable[[_Name, _Owner], object],
) -> None:
    """Add to `found` each name and owner that are not in it yet, and fit only each other."""
    free = set(owners) - set(found.values())
    pairs = [(who, one) for who in names if who not in found for one in free if fits(who, one)]
    uses = Counter[object](itertools.chain.from_iterable(pairs))
    found.update((who, one) for who, one in pairs if uses[who] == uses[one] == 1)


def on_roster(
    names: Collection[SiteName],
    roster: Sequence[RosterRow],
    doubts: dict[SiteName, str] | None = None,
) -> dict[SiteName, RosterRow]:
    """Find each name's row. One that has one row's name and another's id goes into `doubts`.

    An id counts only with a name that agrees, or where the site or the roster shows no name.
    """
    ids = {row: row.ids for row in roster}
    moodle_ids = {row: {row.moodle_id} if row.moodle_id else ids[row] for row in roster}
    own_ids = {who: _roster_id(who) for who in names}
    typed = {who: letters(who.name) for who in names}
    parts = {who: set() if who.site else _parts_of(who.name) for who in names}

    def has_name(who: SiteName, row: RosterRow) -> bool:
        return typed[who] in ids[row] or not _shown_spellings(who).isdisjoint(spellings(row.name))

    def has_id(who: SiteName, row: RosterRow) -> bool:
        return own_ids[who] in (moodle_ids if who.site == "moodle" else ids)[row]

    def has_both(who: SiteName, row: RosterRow) -> bool:
        return has_id(who, row) and (has_name(who, row) or agree(who.name, row.name))

    def has_no_name(who: SiteName, row: RosterRow) -> bool:
        return who.is_blind or row.is_nameless or typed[who] + who.id == letters(row.participant)

    found: dict[SiteName, RosterRow] = {}
    _pair(found, names, roster, has_both)
    by_both = set(found)
    _pair(found, names, roster, has_name)
    # A site's ids may be other numbers than the school's, and then equal ones mean nothing.
    ids_agree = 2 * len(by_both) >= len(found)
    for who in found.keys() - by_both:
        others = [row for row in roster if has_id(who, row) and row != found[who]]
        if who.site and others and (ids_agree or others[0].moodle_id):
            named = found.pop(who).name
            if doubts is not None:
                doubts[who] = (
                    f"It has the name of {named} and the id of {others[0].name}, so it is "
                    "credited to neither. Mend the roster, or rename or remove this entry."
                )
    _pair(found, names, roster, lambda who, row: has_id(who, row) and has_no_name(who, row))
    _pair(found, names, roster, lambda who, row: parts[who] & ids[row])
    _pair(found, names, roster, lambda who, row: parts[who] & spellings(row.name))
    return found


def students_of_rows(
    students: Sequence[Student], roster: Sequence[RosterRow]
) -> dict[RosterRow, Student]:
    """Find the known student of each row, whichever site's list the rows are from."""
    row_ids = {row: row.lasting_ids for row in roster}
    ids = {one: {*one.ids, *[one.roster_key] * bool(one.id and one.roster_key)} for one in students}
    keys = {row: row.key for row in roster}

    def has_id_and_name(row: RosterRow, one: Student) -> bool:
        has_id = keys[row] == one.roster_key or not row_ids[row].isdisjoint(ids[one])
        return has_id and (row.is_nameless or one.name == one.id or agree(row.name, one.name))

    def has_new_name(row: RosterRow, one: Student) -> bool:
        # An address and the part before its @ are one piece of evidence.
        shared = {text for text in row_ids[row] & ids[one] if "@" not in text}
        apart = [a for a in shared if not any(b != a and b.startswith(a) for b in shared)]
        return len(apart) > 1 or (bool(shared) and look_alike(row.name, one.name))

    found: dict[RosterRow, Student] = {}
    _pair(found, roster, students, has_id_and_name)
    has_same_ids = any(row_ids[row] & ids[one] for row, one in found.items())

    def is_someone_else(row: RosterRow, one: Student) -> bool:
        both = row_ids[row], ids[one]
        are_comparable = has_same_ids or all("@" in "".join(own) for own in both)
        return are_comparable and all(both) and not row_ids[row] & ids[one]

    for age in range(max((len(one.seen_as) for one in students), default=0)):
        taken = set(found.values())
        left = [one for one in students if one not in taken and age < len(one.seen_as)]
        by_name = {one.seen_as[-1 - age]: one for one in left}
        fitting = on_roster(by_name, [row for row in roster if row not in found]).items()
        found |= {
            row: by_name[who] for who, row in fitting if not is_someone_else(row, by_name[who])
        }
    _pair(
        found,
        roster,
        [one for one in students if one.roster_key],
        lambda row, one: (
            spellings(row.name) & spellings(one.name) and not is_someone_else(row, one)
        ),
    )
    _pair(found, roster, students, has_new_name)
    return found


def link_to_roster(students: Sequence[Student], roster: Sequence[RosterRow]) -> list[Student]:
    """Give each student what their row says of them, and list the whole class.

    The list has a student for each row, in order, and then those who are not on the roster. For a
    row whose student is not known, it has a new one with no bot.
    """
    linked = students_of_rows(students, roster)
    for row in roster:
        _take_row(linked.setdefault(row, Student(name=row.name, alias=row.alias)), row)
    return list(dict.fromkeys([*map(linked.__getitem__, roster), *students]))


def _take_row(student: Student, row: RosterRow) -> None:
    if not (row.is_nameless and student.roster_key and student.name != student.id):
        student.name = row.name
    student.id, student.roster_key = row.id or student.id, row.key
    student.ids = sorted({*student.ids, *row.lasting_ids})
    student.late = student.late if row.stated_late is UNSET else row.stated_late
    student.extension = student.extension if row.extension is UNSET else row.extension


class Recognition(NamedTuple):
    students: dict[SiteName, Student]
    doubts: dict[SiteName, str]
    """Why each of the other names is credited to nobody."""
    duplicates: list[Student]
    """Those who were taken for new students, and whom the roster shows to be earlier ones."""


def recognise(digests: Mapping[SiteName, str], register: Register) -> Recognition:
    """Find the student behind each name of a download, and bring the register up to date.

    `digests` are of each name's files. The duplicates are removed from the register.
    """
    known, doubts = register.students, dict[SiteName, str]()
    link_to_roster(known, register.roster)
    rows, keys = on_roster(digests, register.roster, doubts), {row.key for row in register.roster}
    names = [who for who in digests if who not in doubts]
    called = {
        who: _shown_spellings(who) or spellings(rows[who].name if who in rows else "")
        for who in names
    }
    known_as = {
        one: spellings(one.name).union(*map(_shown_spellings, one.seen_as)) for one in known
    }

    def has_id_and_name(who: SiteName, one: Student) -> object:
        same = _with_id(who, one)
        return same and (
            called[who] & known_as[one]
            or any(who.is_blind or seen.is_blind or agree(who.name, seen.name) for seen in same)
        )

    def has_row(who: SiteName, one: Student) -> bool:
        return who in rows and rows[who].key == one.roster_key

    def has_files(who: SiteName, one: Student) -> bool:
        return one.last is not None and one.last.digest == digests[who] != ""

    def has_another_id(who: SiteName, one: Student) -> bool:
        where = who.site, assignments.get(who.site, 0)
        return bool(who.id) and any((seen.site, seen.assignment) == where for seen in one.seen_as)

    def may_be(who: SiteName, one: Student) -> bool:
        has_another_row = who in rows and one.roster_key in keys and not has_row(who, one)
        fits = not called[who] or bool(called[who] & known_as[one])
        return fits and not has_another_row and not has_another_id(who, one)

    def has_only_name(who: SiteName, one: Student) -> bool:
        # A namesake whom an earlier roster knew by other ids has been ruled out for this row.
        return may_be(who, one) and not (who in rows and one.ids)

    found: dict[SiteName, Student] = {}
    _pair(found, names, known, has_id_and_name)
    assignments = {"moodle": _moodle_assignment(found, known)}
    absent = set(known) - set(found.values())
    duplicates = [
        found.pop(who)
        for who, student in list(found.items())
        if who in rows and student.roster_key not in keys
        if {_roster_id(who), letters(who.name)} & rows[who].ids
        if any(has_row(who, one) and not has_another_id(who, one) for one in absent)
    ]
    known = [one for one in known if one not in duplicates]
    _pair(found, names, known, has_row)
    sure = len(found)
    _pair(found, names, known, lambda who, one: may_be(who, one) and has_files(who, one))
    _pair(found, names, known, lambda who, one: has_only_name(who, one) and called[who])
    if unsure := list(found)[sure:]:
        logger.info("Recognised by name or files alone, since the id is new: %s.", listed(unsure))
    # Their name has changed, and their files have not.
    _pair(found, names, known, lambda who, one: _with_id(who, one) and has_files(who, one))
    absent = set(known) - set(found.values())
    for who in names:
        if who not in found and any(has_only_name(who, one) for one in absent if one.seen_as):
            doubts[who] = _WHICH_STUDENT
        elif who not in found:
            known.append(found.setdefault(who, Student(name=str(who), id=who.id)))

    taken = {one.roster_key for one in known}
    for who, student in found.items():
        if who in rows and rows[who].key not in taken and student.roster_key not in keys:
            _take_row(student, rows[who])
        earlier = [seen for seen in student.seen_as if seen not in _with_id(who, student)]
        student.seen_as = [*earlier, replace(who, assignment=assignments.get(who.site, 0))]
        if who.site == "moodle" and not who.is_blind and not student.roster_key:
            student.name = who.name
    register.students = known
    return Recognition(found, doubts, duplicates)


def _with_id(who: SiteName, student: Student) -> list[SiteName]:
    """Return the student's earlier names that have the same site and id."""
    wanted = who.site, who.id or who.name
    return [seen for seen in student.seen_as if (seen.site, seen.id or seen.name) == wanted]


def _moodle_assignment(found: Mapping[SiteName, Student], known: Sequence[Student]) -> int:
    """Return the assignment that most of the ids in `found` are from, or else a new number."""
    same = (seen for who, student in found.items() for seen in _with_id(who, student))
    numbers = Counter(seen.assignment for seen in same if seen.site == "moodle")
    last = max((seen.assignment for student in known for seen in student.seen_as), default=0)
    return max(numbers, key=numbers.__getitem__, default=last + 1)


def is_named_in(text: str, student: Student) -> bool:
    """Say whether a text such as `sam_lee_final` holds the student's name or id."""
    return bool(text and on_roster([SiteName("", "", text)], [RosterRow(student.name, student.id)]))
