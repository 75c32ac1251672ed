"""Makes a spreadsheet's row for each student, for `arena grades`."""

import logging
import re
from collections.abc import Sequence

from msgspec import Struct

from arena.classroom.participants import Participant, Status
from arena.ranking.intervals import Estimate
from arena.ranking.standings import PROVISIONAL_GAMES, Leaderboard, Match
from arena.report.grids import as_csv
from arena.text import count, gist, listed

logger = logging.getLogger(__name__)

_CHANGED_BY_EXCEL = re.compile(r"0\d+|\d{12,}")


class Grade(Struct, frozen=True, kw_only=True):
    """One student's row. docs/classes.md explains each field."""

    id: str
    name: str
    status: Status
    version: str | None
    time: str | None
    late: bool | None
    rank: int | None
    place: int | None
    rating: float | None
    mu: float | None
    games: int
    faults: int
    against: dict[str, Estimate | None]
    """By reference bot, the share of games won. A draw counts half."""
    note: str
    field_score: Estimate | None = None
    """The share expected against all the others, where they did not all meet equally often."""


def grades_of(
    board: Leaderboard, everyone: Sequence[Participant], references: Sequence[str]
) -> list[Grade]:
    standings = {row.name: row for row in board.standings}
    places = {placing.name: placing.place for placing in board.placings}
    scores = {(match.bot, match.opponent): match.score for match in board.matches}
    scores |= {(match.opponent, match.bot): _for_the_opponent(match) for match in board.matches}

    def grade(one: Participant) -> Grade:
        row, last = one.row or "", one.student.last
        standing, code = standings.get(row), one.code
        time, late = (last.time, last.result.late) if last else (None, None)
        if code:
            time, late = code.provenance.submitted, code.provenance.late
        against = {name: scores.get((row, name)) for name in references}
        return Grade(
            id=one.student.id,
            name=one.student.name,
            status=one.status,
            version=one.played or (code.label if code else None),
            time=time,
            late=late,
            rank=standing.rank if standing else None,
            place=places.get(row),
            rating=standing.rating if standing else None,
            mu=standing.mu if standing else None,
            games=standing.games if standing else 0,
            faults=standing.faults if standing else 0,
            against=against,
            note=" ".join(_notes(one, board, against)),
            field_score=standing.field_score if standing else None,
        )

    return list(map(grade, everyone))


def _for_the_opponent(match: Match) -> Estimate:
    low, high = (
        None if end is None else round(1 - end, 6) for end in (match.score.high, match.score.low)
    )
    return Estimate(round(1 - match.score.value, 6), low, high)


def _notes(one: Participant, board: Leaderboard, against: dict[str, Estimate | None]) -> list[str]:
    notes, last = [], one.student.last
    if board.results and board.results.is_of_a_ladder:
        notes.append("Provisional: a ladder goes on playing.")
    if any(placing.name == one.row for placing in board.placings):
        notes.append("The place is the result; the rank only estimates strength.")
    if any(row.provisional for row in board.standings if row.name == one.row):
        notes.append(f"It has under {PROVISIONAL_GAMES} games, so its rank is provisional.")
    if unplayed := sum(match.unplayed for match in board.set_aside if one.row in match.players):
        notes.append(f"The machine failed, and left {count(unplayed, 'game')} of its unplayed.")
    if one.strays:
        notes.append(f"Check that none of these is theirs: {listed(one.strays, 5)}.")
    if last and last.result.status == "refused":
        notes.append(f"The last hand-in was refused: {last.result.reason}")
    if one.row in board.left_out:
        notes.append(f"It could not start: {gist(board.left_out[one.row])}")
    if one.latest and one.latest.label != one.played:
        notes.append(f"{one.latest.label} is not in this run.")
    if one.played and not one.code:
        notes.append("Its code has been deleted since.")
    if one.played and one.code and not one.latest:
        notes.append("It has been withdrawn since.")
    if one.student.is_absent and one.status == "entered":
        notes.append("The last download had nothing of theirs.")
    unmet = [name for name, score in against.items() if score is None]
    if unmet and any(row.name == one.row for row in board.standings):
        notes.append(f"It has not met {listed(unmet)}.")
    if any(score and score.low is None for score in against.values()):
        notes.append("One pair of games gives no interval; raise `games`.")
    return notes


def grades_csv(grades: Sequence[Grade], separator: str = ",") -> str:
    """Return CSV with Excel's byte-order mark and line ends. Beside `;`, 0.5 is written 0,5."""

    def decimal(value: float | None, digits: int) -> object:
        if value is None:
            return None
        return _Number(f"{value:.{digits}f}".replace(".", "," if separator == ";" else "."))

    def cells(grade: Grade) -> dict[str, object]:
        row: dict[str, object] = {
            **{key: getattr(grade, key) for key in ("id", "name", "status", "version")},
            "time": grade.time and grade.time[:19].replace("T", " "),
            "late": None if grade.late is None else "yes" if grade.late else "no",
            **({"place": grade.place} if has_places else {}),
            "rank": grade.rank,
            "rating": decimal(grade.rating, 2),
            "mu": decimal(grade.mu, 2),
            "games": grade.games,
            "faults": grade.faults,
        }
        scores = {"field_score": grade.field_score} if has_field_scores else {}
        scores |= {f"vs_{name}": score for name, score in grade.against.items()}
        for column, score in scores.items():
            for ending, part in (("", "value"), ("_low", "low"), ("_high", "high")):
                row[column + ending] = decimal(getattr(score, part, None), 3)
        return row | {"note": grade.note}

    has_places = any(grade.place for grade in grades)
    has_field_scores = any(grade.field_score for grade in grades)
    if changed := [grade.id for grade in grades if _CHANGED_BY_EXCEL.fullmatch(grade.id)]:
        logger.warning(
            "Excel changes ids such as %s when it opens a file. To keep them, use Data > From "
            "Text/CSV, and make that column text.",
            changed[0],
        )
    rows = list(map(cells, grades))
    table = as_csv([*map(list, rows[:1]), *(list(row.values()) for row in rows)], separator)
    return "\ufeff" + f"{table}\n".replace("\n", "\r\n")


class _Number:
    """A formatted number. As text, a negative one would get the `'` that disarms a formula."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text
