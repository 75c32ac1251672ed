"""Puts each student beside their bot's row in one run, for grades and feedback."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from arena.catalog.catalog import Catalog
from arena.catalog.code import Code
from arena.classroom.owners import link_to_roster, look_alike, owner_of_bot, spellings
from arena.classroom.register import Register, RosterRow, Student
from arena.errors import ArenaError
from arena.log.config import BotSpec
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
    strays: tuple[str, ...] = ()
    """For one who is missing, the hand-ins that match nobody and have no row."""

    @property
    def status(self) -> Status:
        """What became of their bot. One whose later hand-in was refused is still entered."""
        if self.row or self.latest:
            return "entered"
        last = self.student.last
        if self.code or (last and last.result.status != "refused"):
            return "withdrawn"
        return "refused" if last else "missing"


def reference_rows(board: Leaderboard, catalog: Catalog) -> list[str]:
    assert board.results
    references = {code.name for code in catalog.installed if code.is_reference}
    names = [row.name for row in board.standings]
    runs = board.results.runs
    bots = runs[0].config.bots if runs else map(BotSpec, names, names)  # a log without its run.json
    return [bot.name for bot in bots if bot.bot in references and bot.name in names]


def participants(
    board: Leaderboard, catalog: Catalog, register: Register, roster: Sequence[RosterRow]
) -> list[Participant]:
    """List the roster in its order, then the other students, then the run's other entrants."""
    if register.unrecognised:
        raise ArenaError(
            f"It is not known whose hand-in {listed(register.unrecognised, 3)} is, so a student "
            "would be passed over. Submit the download again, as its table says to."
        )
    assert board.results
    labels, references = board.results.labels, reference_rows(board, catalog)
    rows = [row.name for row in board.standings if row.name not in references]
    students, row_of = list(register.students), {}
    # Of two versions in one run, the later counts.
    for row in sorted([*rows, *board.left_out], key=lambda row: _number(labels.get(row))):
        bot, code = labels.get(row, "").partition("@")[0], _stored(board, row, catalog)
        author = (code and code.provenance.author) or bot or row
        row_of[owner_of_bot(bot, author, students)] = row

    def participant(student: Student) -> Participant:
        row = row_of.get(student)
        versions = catalog.store.versions(student.bot, withdrawn=True) if student.bot else []
        latest = next((code for code in reversed(versions) if not code.withdrawn), None)
        code = _stored(board, row, catalog) if row else latest or next(reversed(versions), None)
        return Participant(student, row, labels.get(row or ""), code, latest)

    everyone = list(map(participant, link_to_roster(students, roster)))
    _require_nobody_passed_over(everyone, roster)
    return everyone


def _number(label: str | None) -> int:
    digits = (label or "").partition("@")[2]
    return int(digits) if digits.isdecimal() else 0


def _stored(board: Leaderboard, row: str, catalog: Catalog) -> Code | None:
    """Return the row's version from the store, but not another contest's of the same label."""
    assert board.results
    with suppress(LookupError, ArenaError):
        code = catalog.store.version(board.results.labels[row])
        if code.digest in ("", board.results.runs[0].bots[row].digest):
            return code
    return None


def only_those_on_the_roster(
    everyone: Sequence[Participant], roster: Sequence[RosterRow]
) -> list[Participant]:
    kept, others = everyone[: len(roster)], [one.student for one in everyone[len(roster) :]]
    strays = _strays(everyone, roster)
    if others:
        names = listed([one.name for one in others], 20)
        logger.warning("These match nobody on the roster, and have no row: %s.", names)
    return [one._replace(strays=strays) if one.status == "missing" else one for one in kept]


def _strays(everyone: Sequence[Participant], roster: Sequence[RosterRow]) -> tuple[str, ...]:
    # One who is on the store's own roster is known to be someone else, as from another section.
    return tuple(one.student.name for one in everyone[len(roster) :] if not one.student.roster_key)


def _require_nobody_passed_over(
    everyone: Sequence[Participant], roster: Sequence[RosterRow]
) -> None:
    """Raise if a hand-in without a row looks like that of a student who would be called missing."""
    missing = [one.student.name for one in everyone[: len(roster)] if one.status == "missing"]
    for stray in _strays(everyone, roster):
        if sum(not spellings(stray).isdisjoint(spellings(name)) for name in missing) > 1:
            raise ArenaError(
                f"The hand-in of '{stray}' fits more than one row of the roster. Add a column "
                "`Identifier`, with the number that the download has beside each one's name."
            )
        if name := next((name for name in missing if look_alike(stray, name)), None):
            raise ArenaError(
                f"The hand-in of '{stray}' matches nobody on the roster, and '{name}' would be "
                f"graded as missing. If they are one person, write '{stray}' in that row. If not, "
                f"give '{stray}' a row too."
            )
