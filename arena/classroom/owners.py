"""Decides whose a hand-in, a row of the roster or a bot's name is.

Each decision tries its tests from the surest down, and never guesses between two people.
"""

import itertools
import logging
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import TypeVar

from msgspec.structs import replace

from arena.catalog.catalog import ALL_SUBMISSIONS, MAX_NAME_LENGTH, Catalog
from arena.classroom.register import Register, RosterRow, Student, plain_id
from arena.submissions.course_sites import SiteName
from arena.text import count, fold, letters

logger = logging.getLogger(__name__)

_Owner = TypeVar("_Owner", RosterRow, Student)

_SHORTEST_PART = 3


def words_of(name: str) -> list[str]:
    return list(filter(None, map(letters, re.split(r"[\s,._-]+", name))))


@lru_cache(maxsize=4096)
def spellings(name: str) -> frozenset[str]:
    """Return the ways to run a name's words together. Two names that share one may be the same.

    >>> sorted(spellings("Lee, Sam")), sorted(spellings("leesam"))
    (['leesam', 'samlee'], ['leesam'])
    """
    words = words_of(name)
    return frozenset("".join(words[at:] + words[:at]) for at in range(len(words)))


def look_alike(first: str, second: str) -> bool:
    """Say whether two names share a word, or differ by little more than a slip of the pen."""
    shared = set(words_of(first)) & set(words_of(second))
    return any(len(word) >= _SHORTEST_PART for word in shared) or any(
        get_close_matches(one, spellings(second), cutoff=0.8) for one in spellings(first)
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
    return {plain_id(run) for run in runs if len(run) >= _SHORTEST_PART}


def _pair(
    found: dict[SiteName, _Owner],
    names: Iterable[SiteName],
    owners: Iterable[_Owner],
    fits: Callable[[SiteName, _Owner], object],
) -> None:
    """Add to `found` each name and owner that are not in it yet, and fit only each other."""
    free = set(owners) - set(found.values())
    pairs = [(who, one) for who in names if who not in found for one in free if fits(who, one)]
    uses = Counter[object](itertools.chain.from_iterable(pairs))
    found.update((who, one) for who, one in pairs if uses[who] == uses[one] == 1)


def on_roster(
    names: Collection[SiteName], roster: Sequence[RosterRow]
) -> dict[SiteName, RosterRow]:
    ids = {row: row.ids for row in roster}
    parts = {who: set() if who.site else _parts_of(who.name) for who in names}

    def has_name(who: SiteName, row: RosterRow) -> bool:
        return not _shown_spellings(who).isdisjoint(spellings(row.name))

    def has_id(who: SiteName, row: RosterRow) -> bool:
        return _roster_id(who) in ids[row]

    found: dict[SiteName, RosterRow] = {}
    _pair(found, names, roster, lambda who, row: has_name(who, row) and has_id(who, row))
    by_both = len(found)
    _pair(found, names, roster, has_name)
    # A site's ids may be other numbers than the school's, and then equal ones mean nothing.
    ids_agree = 2 * by_both >= len(found)
    _pair(found, names, roster, lambda who, row: (ids_agree or not who.site) and has_id(who, row))
    _pair(found, names, roster, lambda who, row: parts[who] & ids[row])
    _pair(found, names, roster, lambda who, row: parts[who] & spellings(row.name))
    return found


def link_to_roster(students: Sequence[Student], roster: Sequence[RosterRow]) -> list[Student]:
    """Give each student their row's name and id, and list the whole class.

    The list has a student for each row, in order, and then those who are not on the roster. For a
    row whose student has never handed in, it has a new one with no bot.
    """
    rows = {row.key: row for row in roster}
    linked = {rows[one.roster_key]: one for one in students if one.roster_key in rows}
    for age in range(max((len(one.seen_as) for one in students), default=0)):
        left = [one for one in students if one not in linked.values() and age < len(one.seen_as)]
        by_name = {one.seen_as[-1 - age]: one for one in left}
        free = [row for row in roster if row not in linked]
        linked |= {row: by_name[who] for who, row in on_roster(by_name, free).items()}
    for row in roster:
        student = linked.setdefault(row, Student(name=row.name, alias=row.alias))
        student.name, student.id, student.roster_key = row.name, row.id or student.id, row.key
    return list(dict.fromkeys([*map(linked.__getitem__, roster), *students]))


def recognise(
    digests: Mapping[SiteName, str], register: Register
) -> tuple[dict[SiteName, Student], list[Student]]:
    """Find the student behind each name of a download, and bring the register up to date.

    `digests` are of each name's files. A name that could be any of several earlier students gets
    none. It also returns the duplicates that it removes from the register: those who were taken
    for new students, and whom the roster shows to be earlier ones.
    """
    names, known = list(digests), register.students
    link_to_roster(known, register.roster)
    rows, keys = on_roster(names, register.roster), {row.key for row in register.roster}
    called = {
        who: _shown_spellings(who) or spellings(rows[who].name if who in rows else "")
        for who in names
    }
    known_as = {
        one: spellings(one.name).union(*map(_shown_spellings, one.seen_as)) for one in known
    }

    def has_id_and_name(who: SiteName, one: Student) -> object:
        same = _with_id(who, one)
        return same and (called[who] & known_as[one] or any(each.is_blind for each in (who, *same)))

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

    found: dict[SiteName, Student] = {}
    _pair(found, names, known, has_id_and_name)
    assignments = {"moodle": _moodle_assignment(found, known)}
    absent = set(known) - set(found.values())
    duplicates = [
        found.pop(who)
        for who, student in list(found.items())
        if who in rows and student.roster_key not in keys and _roster_id(who) in rows[who].ids
        if any(has_row(who, one) and not has_another_id(who, one) for one in absent)
    ]
    known = [one for one in known if one not in duplicates]
    _pair(found, names, known, has_row)
    sure = len(found)
    _pair(found, names, known, lambda who, one: may_be(who, one) and has_files(who, one))
    _pair(found, names, known, lambda who, one: may_be(who, one) and called[who])
    if unsure := len(found) - sure:
        students = count(unsure, "student")
        logger.info("Recognised by name or files alone, since the id is new: %s.", students)
    _pair(found, names, known, _with_id)  # their name has changed
    absent = set(known) - set(found.values())
    for who in names:
        if who not in found and not any(may_be(who, one) for one in absent):
            known.append(found.setdefault(who, Student(name=str(who), id=who.id)))

    for who, student in found.items():
        earlier = [seen for seen in student.seen_as if seen not in _with_id(who, student)]
        student.seen_as = [*earlier, replace(who, assignment=assignments.get(who.site, 0))]
        if who.site == "moodle" and not who.is_blind and not student.roster_key:
            student.name = who.name
    register.students = known
    return found, duplicates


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


def owner_of_bot(bot: str, author: str, students: list[Student]) -> Student:
    """Return the student who has or had a bot of this name, or else add its author as one."""
    for student in students:
        if bot and bot in student.bot_names:
            return student
    students.append(Student(name=author, bot=bot, seen_as=[SiteName("", "", author)]))
    return students[-1]


def wanted_bot_name(student: Student) -> str:
    """Return the student's alias or else their name, in a form that a bot may have.

    >>> [wanted_bot_name(Student(name=name)) for name in ("Lee, Sam", "sam@example.org")]
    ['Sam Lee', 'sam example.org']
    """
    name = student.alias or student.name
    if name.count(",") == 1:
        name = " ".join(reversed(name.split(",")))
    return " ".join(re.sub("[@/]", " ", name).split())[: MAX_NAME_LENGTH - 10].strip() or "unnamed"


def free_bot_name(student: Student, students: Sequence[Student], catalog: Catalog) -> str:
    """Return the student's `wanted_bot_name`, with a number after it if that is another's.

    It may be the name of a bot that was submitted on its own with this author. If it is the
    student's own name, that bot may also have no author.
    """
    taken = {fold(name) for one in students if one is not student for name in one.bot_names}
    taken |= {ALL_SUBMISSIONS, *(fold(code.name) for code in catalog.installed)}
    own = {letters(student.name), *(letters(seen.name) for seen in student.seen_as)}
    own |= set() if student.alias else {""}

    def is_free(name: str) -> bool:
        versions = catalog.store.versions(name, withdrawn=True)
        authors = {letters(code.provenance.author) for code in versions}
        return fold(name) not in taken and (name in student.bot_names or authors <= own)

    wanted = wanted_bot_name(student)
    numbered = (f"{wanted} ({number})" for number in itertools.count(2))
    return next(filter(is_free, itertools.chain([wanted], numbered)))
