"""Writes marks into the sheet of grades that a course site gave, for `arena grades --into`."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from arena.classroom.columns import PERSON_KINDS, ClassList, read_class_list
from arena.classroom.owners import students_of_rows
from arena.classroom.participants import Participant
from arena.classroom.roster import people_in
from arena.classroom.tables import with_numbers
from arena.errors import ArenaError, UsageError
from arena.text import count, letters, listed, suggest

logger = logging.getLogger(__name__)

_GRADE_HEADING = re.compile(
    r"grade|mark|bewertung|note|calificación|nota|valutazione|cijfer|ocena|оценка|評点|成绩"
    r"|.* \(\d+\)"  # Canvas
    r"|.* Points Grade( <.*>)?"  # Brightspace
    r"|(?!(Weighted )?Total ).* \[Total Pts: .*\].*",  # Blackboard
    re.I,
)


def filled_in(sheet: Path, heading: str | None, everyone: Sequence[Participant]) -> bytes:
    """Return the sheet with each person's mark in their row. It says which rows want a look."""
    _require_current_marks(everyone)
    listing = read_class_list(sheet, [one.student.name for one in everyone])
    column, people = _column(listing, heading), people_in(listing)
    marked = {one.student: one.marks for one in everyone if one.marks}
    rows = list(dict.fromkeys(people.values()))
    students = students_of_rows([one.student for one in everyone], rows)
    numbers = {
        line: marked[students[row]].mark
        for line, row in people.items()
        if students.get(row) in marked
    }
    if not numbers:
        raise UsageError(f"Nobody in {sheet} has a mark. Check that it is this class's sheet.")
    title, out_of = listing.heading.cell(column), next(iter(marked.values())).out_of
    replaced = [
        people[row.line].name
        for row in listing.people
        if row.line in numbers and _number(row.cell(column)) != numbers[row.line]
        if re.search(r"\d|^EX$", row.cell(column))
    ]
    most, doubt = _maximum(listing, column), "has other grades already" * bool(replaced)
    if most is not None and most != out_of:
        logger.warning("'%s' is out of %g, and the marks are out of %g.", title, most, out_of)
        doubt = f"is too {'small' if most < out_of else 'large'} for the marks"
    if doubt and heading is None:
        raise UsageError(f"'{title}' {doubt}. To fill it in even so, name it with --column.")
    logger.info("'%s' has %s.", title, count(len(numbers), "mark"))
    known, with_marks = set(students.values()), [one for one in everyone if one.marks]
    for text, names in {
        "These had another grade, which is replaced": replaced,
        "These have no marked bot, and their cells are left as they were": [
            row.name for line, row in people.items() if row in students and line not in numbers
        ],
        "These rows fit nobody in the class, or several, and are left as they were": [
            row.name for row in rows if row not in students
        ],
        "These have a mark, and no row": [one.name for one in marked if one not in known],
        "These were late, and have their full mark": [
            one.student.name for one in with_marks if one.late
        ],
        "These have the mark of an earlier hand-in, since the last was refused or missing": [
            one.student.name
            for one in with_marks
            if one.author.is_absent
            or (one.author.last and one.author.last.result.status == "refused")
        ],
    }.items():
        if names:
            logger.warning("%s: %s.", text, "; ".join(names))
    return with_numbers(listing.table, column, numbers)


def _require_current_marks(everyone: Sequence[Participant]) -> None:
    """Raise if a mark is not that of the present version. A site's sheet has no room to say so."""
    if outdated := {
        one.marks.version or one.marks.name
        for one in everyone
        if one.marks and one.marks.version != (one.latest and one.latest.label)
    }:
        raise ArenaError(
            f"These marked versions are replaced or withdrawn: {listed(sorted(outdated))}. "
            "Mark again, or on a server play the final again. To keep an earlier version's mark, "
            "withdraw the later one."
        )


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"[0-9]+([.,][0-9]+)?", text) else None


def _maximum(listing: ClassList, column: int) -> float | None:
    """Return what the sheet says that a column's grades are out of."""
    title = listing.heading.cell(column)
    if stated := re.search(r"(?:MaxPoints:|Total Pts:)\D*([\d.,]+)", title):
        return _number(stated[1])
    for row in listing.table.rows:
        if letters(row.cell(0)) == "pointspossible":  # Canvas
            return _number(row.cell(column))
    beside = {row.cell(column + 1) for row in listing.people}  # Moodle
    return (
        _number(beside.pop()) if listing.columns.get("participant") and len(beside) == 1 else None
    )


def _column(listing: ClassList, heading: str | None) -> int:
    cells, path = listing.heading.cells, listing.table.path
    if heading is None:
        found = [at for at, cell in enumerate(cells) if _GRADE_HEADING.fullmatch(cell)]
    else:
        wanted = letters(heading)
        found = [at for at, cell in enumerate(cells) if letters(cell) == wanted]
        # Sites put a number or the points after an assignment's title.
        titles = [letters(re.split(r" \(\d+\)$| Points Grade| \[", cell)[0]) for cell in cells]
        found = found or [at for at, title in enumerate(titles) if title == wanted]
        if not found or not wanted:
            raise UsageError(
                f"{path} has no column '{heading}'. {suggest(heading, filter(None, cells))}"
            )
    if len(found) != 1:
        choices = listed((f"'{cells[at]}'" for at in found or range(len(cells)) if cells[at]), 20)
        raise UsageError(
            f"Say with --column which column of {path} is for the marks. It has {choices}."
        )
    if any(found[0] in listing.columns.get(kind, ()) for kind in PERSON_KINDS):
        raise UsageError(f"'{cells[found[0]]}' says who is in each row. Name another --column.")
    return found[0]
