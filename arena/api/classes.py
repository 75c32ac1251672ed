"""Runs a class's contest: its downloads, likely copies, feedback and grades."""

import dataclasses
import logging
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import arena
from arena.api.runs import PathLike, leaderboard
from arena.api.submissions import ProcessLevel, Variants, checks_at_once, collected, examiner_for
from arena.config.contest import Contest
from arena.context import Context
from arena.errors import ArenaError, UsageError
from arena.limits import Limits
from arena.log.files import find_run
from arena.progress import Status
from arena.sandbox.levels import level_in_force
from arena.submissions.submitting import SubmitResult, Submitter
from arena.temporary import TemporaryFolder
from arena.text import shell_word

if TYPE_CHECKING:
    from arena.classroom.participants import Participant

logger = logging.getLogger(__name__)


def submit_class(
    download: PathLike,
    *,
    roster: PathLike | None = None,
    allow_reference_code: bool = False,
    dry_run: bool = False,
    sandbox: ProcessLevel = "strict",
    limits: Limits | Mapping[str, Any] | None = None,
    variants: Variants = (),
    config: PathLike | Mapping[str, Any] | None = None,
    on_result: Callable[[SubmitResult], object] | None = None,
    workers: int | None = None,
    progress: bool = False,
    context: Context | None = None,
) -> list[SubmitResult]:
    """Enter each student's bot under that student's name, as a new version if it has changed.

    Args:
        download: Moodle's or Canvas's, zipped or not; or a folder with an entry for each student.
        roster: a CSV file with the students' names, ids and aliases. The store remembers it.
        allow_reference_code: enter bots that load the reference bots, as a config's `contest` may.
        dry_run, sandbox, limits, variants, config, progress, context: as for `submit`.
        on_result, workers: as for `submit_all`.

    Returns:
        A result for each student in the download, and then for each on `roster` who is missing.

    Raises:
        UsageError: for a download or a roster that cannot be read, before anything is entered.
        ArenaError: if the machine runs short. Those entered so far stay.
    """
    from arena.classroom.downloads import read_download
    from arena.classroom.entering import ClassEntry
    from arena.classroom.register import sole_writer
    from arena.classroom.roster import read_roster

    with closing(Status(progress)) as status, TemporaryFolder("padan-class-") as work:
        examiner = examiner_for(
            sandbox, limits, variants, config, context, status, allow_reference_code
        )
        # A class is a contest, with a config or without one.
        examiner = dataclasses.replace(examiner, contest=examiner.contest or Contest())
        level_in_force(examiner.level, strangers=["a submission"])
        home = examiner.context.store.home
        secrets = [path.resolve() for path in (home, examiner.context.results)]
        status.show("Reading the download")
        with status.hidden():
            deliveries = read_download(Path(download), work.path, secrets)
            names = [one.who.name for one in deliveries]
            rows = None if roster is None else read_roster(Path(roster), names)
        at_once = checks_at_once(workers, len(deliveries))
        submitter = Submitter(
            examiner=examiner, allow_unrepeatable=True, skips_unchanged=True, dry_run=dry_run
        )
        with sole_writer(home):
            return collected(
                ClassEntry(submitter, deliveries, rows).results(at_once), status, on_result
            )


def similar(
    *,
    starters: Iterable[PathLike] | PathLike = (),
    sandbox: ProcessLevel = "strict",
    limits: Limits | Mapping[str, Any] | None = None,
    variants: Variants = (),
    config: PathLike | Mapping[str, Any] | None = None,
    workers: int | None = None,
    progress: bool = False,
    context: Context | None = None,
) -> "list[arena.SimilarPair]":
    """Look for copies among the submissions' latest versions and the reference bots.

    Args:
        starters: files or folders of code that was handed out, and so is no evidence.
        variants, config: the bots play a few deals under the first of these; by default classic.
        sandbox, limits, progress, context: as for `check`.
        workers: how many bots play at once; by default the cores.

    Returns:
        The pairs that are alike in code or in play, the likeliest copies first.

    Raises:
        UsageError: for an empty store, a starter that does not exist, or a bad argument.
        ArenaError: if the machine runs short.
    """
    from arena.similarity.code_shapes import shape_of, starter_runs
    from arena.similarity.pairs import similar_pairs
    from arena.similarity.sample_play import sample_play
    from arena.submissions.archives import is_archive

    handed_out = list(
        map(Path, [starters] if isinstance(starters, str | os.PathLike) else starters)
    )
    for path in handed_out:
        if not path.exists() or is_archive(path):
            raise UsageError(
                f"The starter {path} is no source file or folder. Check the path, or unpack it."
            )
    with closing(Status(progress)) as status:
        examiner = examiner_for(sandbox, limits, variants, config, context, status)
        examiner = dataclasses.replace(examiner, contest=None)  # they have all been entered
        catalog = examiner.context.catalog
        if not (codes := catalog.latest()):
            raise UsageError(
                f"The store at {catalog.store.home} has no submissions. Submit some, or set "
                "ARENA_HOME to the contest's store."
            )
        level_in_force(examiner.level, strangers=["a submission"])
        codes += [code for code in catalog.installed if code.is_reference]
        shapes = {code.name: shape_of(code) for code in codes}
        pool = ThreadPoolExecutor(checks_at_once(workers, len(codes)))
        try:
            plays = dict(
                zip(shapes, pool.map(lambda code: sample_play(code, examiner), codes), strict=True)
            )
        finally:
            pool.shutdown(cancel_futures=True)
    return similar_pairs(codes, shapes, starter_runs(handed_out), plays)


def feedback(
    folder: PathLike,
    out: PathLike,
    *,
    roster: PathLike | None = None,
    force: bool = False,
    context: Context | None = None,
) -> list[Path]:
    """Write a private page for each student, and for each other entrant but the reference bots.

    Args:
        folder: the run.
        out: where to put a folder for each. Earlier feedback there is replaced.
        roster: as for `submit_class`; by default the last that it was given.
        force: replace pages that this did not write, or that have been edited.
        context: as for `check`. The run's own store is used in any case.

    Returns:
        The pages.

    Raises:
        UsageError: for a folder that holds no run, or an `out` that holds something else.
        ArenaError: if the run is damaged, or a hand-in may be anyone's.
    """
    from arena.classroom.feedback import write_feedback
    from arena.tournament.own_store import context_of
    from arena.tournament.runs import is_unfinished

    context = context_of(run := find_run(Path(folder)), context or Context())
    is_provisional, board = is_unfinished(run, context), leaderboard(run, context=context)
    everyone = _participants(board, roster, context, keeps_others=True)
    return write_feedback(board, everyone, Path(out), force, is_provisional)


def grades(
    folder: PathLike, *, roster: PathLike | None = None, context: Context | None = None
) -> "list[arena.Grade]":
    """Give each student's result in a run.

    Args:
        folder: the run.
        roster: the only students to list. By default all are listed: those on the last roster
            that `submit_class` was given, and then every other entrant but the reference bots.
        context: as for `check`.

    Returns:
        A row for each, in the roster's order.

    Raises:
        UsageError: for a folder that holds no run, or a roster that cannot be read.
        ArenaError: if the run is unfinished or damaged, or a hand-in may be anyone's.
    """
    from arena.classroom.grades import grades_of
    from arena.classroom.participants import reference_rows
    from arena.tournament.own_store import context_of
    from arena.tournament.runs import is_unfinished

    context = context_of(run := find_run(Path(folder)), context or Context())
    if is_unfinished(run, context):
        raise ArenaError(
            f"The run in {run} is unfinished, so its results may yet change. Finish it with "
            f"`arena resume {shell_word(run)}`. `arena leaderboard` shows how it stands."
        )
    board = leaderboard(run, context=context)
    everyone = _participants(board, roster, context, keeps_others=roster is None)
    references = reference_rows(board, context.catalog)
    if not references:
        logger.warning(
            "No reference bot is in this run. For results against one, add it to `bots`."
        )
    return grades_of(board, everyone, references)


def _participants(
    board: "arena.Leaderboard", roster: PathLike | None, context: Context, keeps_others: bool
) -> "list[Participant]":
    from arena.classroom.participants import only_those_on_the_roster, participants
    from arena.classroom.register import read_register
    from arena.classroom.roster import read_roster

    register = read_register(context.store.home)
    names = [*(one.name for one in register.students), *(row.name for row in board.standings)]
    rows = register.roster if roster is None else read_roster(Path(roster), names)
    if not (everyone := participants(board, context.catalog, register, rows)):
        raise UsageError(
            f"{board.folders[0]} has only reference bots, and no class has been submitted."
        )
    return everyone if keeps_others else only_those_on_the_roster(everyone, rows)
