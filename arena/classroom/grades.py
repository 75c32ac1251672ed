"""Makes a spreadsheet's row for each student, for `arena grades`."""

from collections.abc import Sequence

from msgspec import Struct

from arena.classroom.participants import Participant, Status
from arena.marking.results import MarkResult
from arena.ranking.intervals import Estimate
from arena.ranking.standings import PROVISIONAL_GAMES, Leaderboard, Match
from arena.text import count, gist, listed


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
    team: str = ""
    mark: float | None = None
    """The points of the marks that their bot has passed, or None if it has not been marked."""
    marks: tuple[MarkResult, ...] = ()


def grades_of(
    board: Leaderboard | None, everyone: Sequence[Participant], references: Sequence[str]
) -> list[Grade]:
    """Return a row for each. Without a `board`, the games are those that decided the marks."""
    standings = {row.name: row for row in board.standings} if board else {}
    places = {placing.name: placing.place for placing in board.placings} if board else {}
    matches = board.matches if board else []
    scores = {(match.bot, match.opponent): match.score for match in matches}
    scores |= {(match.opponent, match.bot): _for_the_opponent(match) for match in matches}
    is_marked = any(one.marks for one in everyone)

    def grade(one: Participant) -> Grade:
        row, marks = one.row or "", one.marks.results if one.marks else ()
        standing, counted = standings.get(row), () if board else marks
        against = {name: scores.get((row, name)) for name in references}
        notes = [*(_notes_on_games(one, board, against) if board else ()), *_notes(one, is_marked)]
        return Grade(
            id=one.student.id,
            name=one.student.name,
            status=one.status,
            version=one.played or (one.code.label if one.code else None),
            time=one.time,
            late=one.late,
            rank=standing.rank if standing else None,
            place=places.get(row),
            rating=standing.rating if standing else None,
            mu=standing.mu if standing else None,
            games=standing.games if standing else sum(mark.games for mark in counted),
            faults=standing.faults if standing else sum(mark.forfeits for mark in counted),
            against=against,
            note=" ".join(notes),
            field_score=standing.field_score if standing else None,
            team=one.student.team,
            mark=one.marks.mark if one.marks else None,
            marks=marks,
        )

    return list(map(grade, everyone))


def _for_the_opponent(match: Match) -> Estimate:
    low, high = (
        None if end is None else round(1 - end, 6) for end in (match.score.high, match.score.low)
    )
    return Estimate(round(1 - match.score.value, 6), low, high)


def _notes_on_games(
    one: Participant, board: Leaderboard, against: dict[str, Estimate | None]
) -> list[str]:
    notes = []
    if board.results and board.results.is_of_a_ladder:
        notes.append("Provisional: a ladder goes on playing.")
    if any(placing.name == one.row for placing in board.placings):
        notes.append("The place is the result; the rank only estimates strength.")
    if any(row.provisional for row in board.standings if row.name == one.row):
        notes.append(f"It has under {PROVISIONAL_GAMES} games, so its rank is provisional.")
    if unplayed := sum(match.unplayed for match in board.set_aside if one.row in match.players):
        notes.append(f"The machine failed, and left {count(unplayed, 'game')} of its unplayed.")
    if one.row in board.left_out:
        notes.append(f"It could not start: {gist(board.left_out[one.row])}")
    unmet = [name for name, score in against.items() if score is None]
    if unmet and any(row.name == one.row for row in board.standings):
        notes.append(f"It has not met {listed(unmet)}.")
    if any(score and score.low is None for score in against.values()):
        notes.append("One pair of games gives no interval; raise `games`.")
    return notes


def _notes(one: Participant, is_marked: bool) -> list[str]:
    notes, last = [], one.author.last
    if one.has_left:
        notes.append("They are not on the latest roster.")
    if one.strays:
        notes.append(f"Check that none of these is theirs: {listed(one.strays, 5)}.")
    if last and last.result.status == "refused":
        notes.append(f"The last hand-in was refused: {last.result.reason}")
    if one.marks and one.marks.left_out:
        notes.append(f"It could not start for its marks: {gist(one.marks.left_out)}")
    if one.marks and one.marks.version != one.played:
        notes.append(f"The mark is that of {one.marks.version}.")
    if is_marked and one.row and not one.marks:
        notes.append("It has not been marked.")
    if one.latest and one.latest.label != one.played:
        notes.append(f"{one.latest.label} is not in this run.")
    if one.played and not one.code:
        notes.append("Its code has been deleted since.")
    if one.played and one.code and not one.latest:
        notes.append("It has been withdrawn since.")
    if one.author.is_absent and one.status == "entered":
        notes.append("The last download had nothing of theirs.")
    if one.extension:
        notes.append(f"Their deadline is {one.extension.astimezone():%Y-%m-%d %H:%M}.")
        if one.time and one.late is None:
            notes.append("The site does not say whether they kept it.")
    return notes
