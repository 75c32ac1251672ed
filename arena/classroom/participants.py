"""Puts each student beside their bot's results, for grades and feedback."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Literal, NamedTuple

from arena.catalog.catalog import Catalog
from arena.catalog.code import Code
from arena.classroom.names import look_alike, spellings
from arena.classroom.register import Author, Register, RosterRow, Student
from arena.classroom.teams import take_roster
from arena.errors import ArenaError
from arena.log.config import BotSpec
from arena.marking.results import BotMarks, Marks
from arena.ranking.standings import Leaderboard
from arena.submissions.course_sites import SiteName
from arena.text import listed

logger = logging.getLogger(__name__)

Status = Literal["entered", "refused", "missing", "withdrawn"]


class Participant(NamedTuple):
    student: Student
    author: Author
    """Their team, or else themselves."""
    row: str | None
    """Their bot's name in the run, if it is in the run."""
    played: str | None
    """The label of the version that is in the run."""
    code: Code | None
    """That version, or else their latest, if the store has it."""
    latest: Code | None
    marks: BotMarks | None
    time: str | None
    """When it was handed in if the site says so, or else when it was entered."""
    late: bool | None
    extension: datetime | None
    has_left: bool
    """Whether an earlier roster had them, and this one has not."""
    strays: tuple[str, ...] = ()
    """For one who is missing, the hand-ins that match nobody and have no row."""

    @property
    def status(self) -> Status:
        """What became of their bot. One whose later hand-in was refused is still entered."""
        if self.row or self.latest:
            return "entered"
        last = self.author.last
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
    board: Leaderboard | None,
    marks: Marks | None,
    catalog: Catalog,
    register: Register,
    roster: Sequence[RosterRow],
) -> list[Participant]:
    """List the roster in its order, then the other students, then the runs' other entrants."""
    if register.unrecognised:
        raise ArenaError(
            f"It is not known whose hand-in {listed(register.unrecognised, 3)} is, so a student "
            "would be passed over. Submit the download again, as its table says to."
        )
    marked = {bot.name: bot for bot in marks.bots} if marks else {}
    labels = {name: bot.version for name, bot in marked.items()}
    marked_row = _rows_by_author(labels, None, catalog, register)
    row_of = marked_row
    if board and board.results:
        references = reference_rows(board, catalog)
        rows = [row.name for row in board.standings if row.name not in references]
        labels = {row: board.results.labels.get(row) for row in (*rows, *board.left_out)}
        row_of = _rows_by_author(labels, board, catalog, register)

    def participant(student: Student) -> Participant:
        author = register.author_for(student)
        row, label = row_of.get(author), labels.get(row_of.get(author, ""))
        versions = catalog.store.versions(author.bot, withdrawn=True) if author.bot else []
        latest = next((code for code in reversed(versions) if not code.withdrawn), None)
        code = (
            _stored(label, row, board, catalog) if row else latest or next(reversed(versions), None)
        )
        time, told = (author.last.time, author.last.result.late) if author.last else (None, None)
        if code:
            time, told = code.provenance.submitted, code.provenance.late
        return Participant(
            *(student, author, row, label, code, latest),
            marks=marked.get(marked_row.get(author, "")),
            time=time,
            late=register.lateness(student, told, time),
            extension=register.extension(student),
            has_left=bool(student.roster_key) and student not in on_roster,
        )

    on_roster = take_roster(register, roster)
    everyone = list(map(participant, dict.fromkeys([*on_roster, *register.students])))
    _require_nobody_passed_over(everyone, roster)
    return everyone


def _rows_by_author(
    labels: dict[str, str | None], board: Leaderboard | None, catalog: Catalog, register: Register
) -> dict[Author, str]:
    """Find whose each bot of a run is. The author of one that is nobody's joins the register."""
    rows = {}
    # Of two versions in one run, the later counts.
    for row in sorted(labels, key=lambda row: int((labels[row] or "@0").partition("@")[2])):
        bot, code = (labels[row] or "").partition("@")[0], _stored(labels[row], row, board, catalog)
        name = (code and code.provenance.author) or bot or row
        author = next((one for one in register.authors if bot in one.bot_names), None)
        if author is None and (team := register.team(name)) and not team.bot:
            author, team.bot = team, bot
        if author is None and bot and not code and register.roster:
            continue  # they have been erased
        if author is None:
            seen = [SiteName("", "", name)]
            known = (
                one for one in register.students if not bot and one.seen_as == seen and not one.bot
            )
            if (author := next(known, None)) is None:
                register.students.append(author := Student(name=name, bot=bot, seen_as=seen))
        rows[author] = row
    return rows


def _stored(
    label: str | None, row: str, board: Leaderboard | None, catalog: Catalog
) -> Code | None:
    """Return that version from the store, but not another contest's of the same label."""
    with suppress(LookupError, ArenaError):
        code = catalog.store.version(label or "")
        if not (board and board.results) or code.digest in (
            "",
            board.results.runs[0].bots[row].digest,
        ):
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
                f"graded as missing. If they are one person, write '{stray}' in that row, under a "
                f"heading Identifier. If not, give '{stray}' a row too."
            )
