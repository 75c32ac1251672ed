"""Gathers a class's results: a run's leaderboard, its marks, or both."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from arena.catalog.store import SERVER_DATABASE
from arena.classroom.grades import Grade, grades_of
from arena.classroom.participants import (
    Participant,
    only_those_on_the_roster,
    participants,
    reference_rows,
)
from arena.classroom.register import Register, RosterRow, read_register
from arena.classroom.roster import Roster, read_roster
from arena.context import Context
from arena.errors import ArenaError, UsageError
from arena.log.reading import read_run
from arena.marking.results import Marks, holds_marks, marks_in
from arena.ranking.standings import Leaderboard
from arena.text import listed, shell_word
from arena.tournament.own_store import context_of
from arena.tournament.runs import is_unfinished

logger = logging.getLogger(__name__)

OWN_MARKS = "marks"
"""The folder in a run whose marks go with it unasked, as in a server's final."""


class ClassResults(NamedTuple):
    folder: Path
    name: str
    board: Leaderboard | None
    references: list[str]
    everyone: list[Participant]
    given_roster: list[RosterRow] | None
    is_unfinished: bool

    def grades(self) -> list[Grade]:
        if self.is_unfinished:
            raise ArenaError(
                f"The run in {self.folder} is unfinished, so its results may yet change. Finish "
                f"it with `arena resume {shell_word(self.folder)}`. `arena leaderboard` shows how "
                "it stands."
            )
        everyone = self.everyone
        if self.given_roster is not None:
            everyone = only_those_on_the_roster(everyone, self.given_roster)
        if self.board and not self.references and not any(one.marks for one in everyone):
            logger.warning(
                "No reference bot is in this run. For results against one, add it to `bots`."
            )
        return grades_of(self.board, everyone, self.references)


def read_results(
    run: Path,
    marked: Path | None,
    roster: Path | None,
    context: Context,
    rank: Callable[..., Leaderboard],
    register: Register | None = None,
) -> ClassResults:
    """Read a run, and the marks in `marked` or its own. `register` is by default its store's.

    `rank` is the API's `leaderboard`, which lies in a layer above.
    """
    context = context_of(run, context)
    marked = marked or next(filter(holds_marks, (run, run / OWN_MARKS)), None)
    marks = _decided_marks(marked, context) if marked else None
    board = None if holds_marks(run) else rank(run, context=context)
    register = register or read_register(context.store.home)
    rows = None
    if roster:
        names = [one.name for one in (*register.authors, *(board.standings if board else ()))]
        rows = _without_new_teams(read_roster(roster, names), register)
    everyone = participants(board, marks, context.catalog, register, rows or register.roster)
    if not everyone:
        raise UsageError(f"{run} has only reference bots, and no class has been submitted.")
    if newer := {
        one.latest.label
        for one in everyone
        if marks and one.latest and one.latest.label != (one.marks and one.marks.version)
    }:
        logger.warning(
            "The marks lack %s. Mark again, or on a server play the final again.",
            listed(sorted(newer)),
        )
    record = read_run(run)
    return ClassResults(
        folder=run,
        name=record.name if record else "",
        board=board,
        references=reference_rows(board, context.catalog) if board else [],
        everyone=everyone,
        given_roster=rows,
        is_unfinished=board is not None and is_unfinished(run, context),
    )


def _without_new_teams(roster: Roster, register: Register) -> list[RosterRow]:
    """Return the rows. They may move people between teams, but a new team would have no bot."""
    teams = {row.team for row in roster.rows if row.team}
    if not (new := sorted(team for team in teams if not register.team(team))):
        return roster.rows
    if roster.group_heading and len(new) == len(teams):
        return [replace(row, team=UNSET) for row in roster.rows]
    raise UsageError(
        f"The roster has teams that have no bot yet: {listed(new, 3)}. Submit the download again "
        "with this roster, and then update the run and the marks."
    )


def _decided_marks(folder: Path, context: Context) -> Marks:
    if not holds_marks(folder):
        raise UsageError(f"{folder} holds no marks. Name the folder that `arena mark` wrote.")
    if context_of(folder, context).store.home != context.store.home:
        raise UsageError(f"The marks in {folder} are of another store than the run's.")
    if not (marks := marks_in(folder, context.plugins)).is_decided:
        raise ArenaError(
            f"The marks in {folder} are not all decided.",
            command_advice="Wait for the server to finish the final."
            if (context.store.home / SERVER_DATABASE).exists()
            else f"Finish them with `arena resume {shell_word(folder)}`.",
        )
    return marks
