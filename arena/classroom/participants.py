"""Each student beside their bot's row in one run: what grades and feedback are made from."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Literal, NamedTuple

from arena.catalog.catalog import Catalog
from arena.catalog.code import Code
from arena.classroom.matching import link_to_roster
from arena.classroom.people import SiteName, spellings, words_of
from arena.classroom.register import Register, Student
from arena.classroom.roster import RosterRow
from arena.errors import ArenaError
from arena.ranking.standings import Leaderboard
from arena.text import listed

logger = logging.getLogger(__name__)

Status = Literal["entered", "refused", "missing", "withdrawn"]


class Participant(NamedTuple):
    student: Student
    row: str | None
    """Their bot's name in the run, if it is in the run."""
    played: str | None
    """The label of the version that is in the run."""
    code: Code | None
    """That version, or else their latest, if the store has it."""
    latest: Code | None
    is_on_roster: bool
    strays: tuple[str, ...] = ()
    """For one who is missing, the hand-ins that match nobody and have no row."""

    @property
    def status(self) -> Status:
        """Of their bot. One whose resubmission was refused is still entered."""
        if self.row or self.latest:
            return "entered"
        last = self.student.last
        if self.code or (last and last.result.status != "refused"):
            return "withdrawn"
        return "refused" if last else "missing"


def reference_rows(board: Leaderboard, catalog: Catalog) -> list[str]:
    """The names under which the reference bots are in the run."""
    assert board.results
    references = {code.name for code in catalog.installed if code.is_reference}
    names = [row.name for row in board.standings]
    asked_for = dict(zip(names, names, strict=True))  # for a log without its run.json
    with suppress(LookupError, TypeError, AttributeError):
        asked_for = {bot["name"]: bot.get("bot") for bot in board.results.runs[0].config["bots"]}
    return [name for name, bot in asked_for.items() if bot in references and name in names]


def participants(
    board: Leaderboard, catalog: Catalog, register: Register, roster: Sequence[RosterRow]
) -> list[Participant]:
    """Those on the roster in its order; then the other students, and the run's other entrants."""
    if register.unrecognised:
        raise ArenaError(
            f"It is not known whose hand-in {listed(register.unrecognised, 3)} is, so a student "
            "would be passed over. Submit the download again, as its table says to."
        )
    assert board.results
    labels, references = board.results.labels, reference_rows(board, catalog)
    rows = [row.name for row in board.standings if row.name not in references]
    students, row_of = list(register.students), {}
    owners = {name: one for one in students for name in (*one.former_bots, one.bot)}
    # Of two versions in one run, the later counts.
    for row in sorted([*rows, *board.left_out], key=lambda row: _number(labels.get(row))):
        bot = labels[row].partition("@")[0] if row in labels else ""
        if not (student := owners.get(bot)):
            author = _stored(board, row, catalog)
            name = (author and author.provenance.author) or bot or row
            student = Student(name=name, bot=bot, seen_as=[SiteName("", "", name)])
            students.append(student)
            owners |= {bot: student} if bot else {}
        row_of[student] = row
    linked = link_to_roster(students, roster)

    def participant(student: Student, is_on_roster: bool) -> Participant:
        row = row_of.get(student)
        versions = catalog.store.versions(student.bot, withdrawn=True) if student.bot else []
        latest = next((code for code in reversed(versions) if not code.withdrawn), None)
        code = _stored(board, row, catalog) if row else latest or next(reversed(versions), None)
        return Participant(student, row, labels.get(row or ""), code, latest, is_on_roster)

    everyone = [
        participant(linked.get(row) or Student(name=row.name, id=row.id), True) for row in roster
    ]
    everyone += [participant(one, False) for one in students if one not in linked.values()]
    return everyone


def _number(label: str | None) -> int:
    digits = (label or "").partition("@")[2]
    return int(digits) if digits.isdecimal() else 0


def _stored(board: Leaderboard, row: str, catalog: Catalog) -> Code | None:
    """Not a version of the same label in another contest's store."""
    assert board.results
    with suppress(LookupError, ArenaError):
        code = catalog.store.version(board.results.labels[row])
        if code.digest in ("", board.results.runs[0].bots[row].digest):
            return code
    return None


def only_those_on_the_roster(everyone: Sequence[Participant]) -> list[Participant]:
    """Drop the others. Raises if one of them looks like a student who would be called missing."""
    others = [one.student for one in everyone if not one.is_on_roster]
    # One who is on the store's own roster is known to be someone else, as from another section.
    strays = tuple(one.name for one in others if not one.roster_key)
    for name in (one.student.name for one in everyone if one.status == "missing"):
        if stray := next((stray for stray in strays if _look_alike(stray, name)), None):
            raise ArenaError(
                f"The hand-in of '{stray}' matches nobody on the roster, and '{name}' would be "
                f"graded as missing. If they are one person, write '{stray}' in that row. If not, "
                f"give '{stray}' a row too."
            )
    if others:
        names = listed([one.name for one in others], 20)
        logger.warning("These match nobody on the roster, and have no row: %s.", names)
    return [
        one._replace(strays=strays) if one.status == "missing" else one
        for one in everyone
        if one.is_on_roster
    ]


def _look_alike(first: str, second: str) -> bool:
    """Whether two names share a word, or differ by little more than a slip of the pen."""
    shared = set(words_of(first)) & set(words_of(second))
    return any(len(word) > 2 for word in shared) or any(
        get_close_matches(one, spellings(second), cutoff=0.8) for one in spellings(first)
    )
