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
from arena.catalog.vetting import require_strict
from arena.config.contest import Contest
from arena.context import Context
from arena.errors import UsageError
from arena.limits import Limits
from arena.log.files import find_run
from arena.progress import Status
from arena.submissions.submitting import SubmitResult, Submitter
from arena.temporary import TemporaryFolder
from arena.text import letters

if TYPE_CHECKING:
    from arena.classroom.results import ClassResults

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
    """Enter each student's or team's bot under their name, as a new version if it has changed.

    Args:
        download: a course site's, zipped or not; or a folder with an entry for each student.
        roster: a CSV or xlsx file of names, ids, teams and aliases. The store remembers it.
        allow_reference_code: enter bots that load the reference bots, as a config's `contest` may.
        dry_run, sandbox, limits, variants, config, progress, context: as for `submit`.
        on_result, workers: as for `submit_all`.

    Returns:
        A result for each student or team in the download, and then for each that is missing.

    Raises:
        UsageError: for a download or a roster that cannot be read, before anything is entered.
        ArenaError: if the machine runs short. Those entered so far stay.
    """
    from arena.classroom.downloads import Download
    from arena.classroom.entering import ClassEntry
    from arena.classroom.register import read_register, sole_writer
    from arena.classroom.roster import read_roster

    with closing(Status(progress)) as status, TemporaryFolder("padan-class-") as work:
        examiner = examiner_for(
            sandbox, limits, variants, config, context, status, allow_reference_code
        )
        # A class is a contest, with a config or without one.
        examiner = dataclasses.replace(examiner, contest=examiner.contest or Contest())
        require_strict(examiner.level, "A class's code")
        home = examiner.context.store.home
        secrets = [path.resolve() for path in (home, examiner.context.results)]
        status.show("Reading the download")
        with status.hidden():
            unpacked = Download(Path(download), work.path, secrets)
            listed = None if roster is None else read_roster(Path(roster), unpacked.names())
            rows = listed.rows if listed else read_register(home).roster
            known = {letters(text) for row in rows for text in (row.team or "", *row.ids)} - {""}
            deliveries = unpacked.deliveries(known)
        at_once = checks_at_once(workers, len(deliveries))
        submitter = Submitter(
            examiner=examiner,
            allow_unrepeatable=True,
            allows_mistakes=True,
            skips_unchanged=True,
            dry_run=dry_run,
        )
        with sole_writer(home):
            return collected(
                ClassEntry(submitter, deliveries, listed).results(at_once), status, on_result
            )


def kit(
    config: PathLike | Mapping[str, Any],
    out: PathLike,
    *,
    language: str = "python",
    force: bool = False,
    context: Context | None = None,
) -> Path:
    """Write one zip for a class: the arena, a starter, the contest's rules and how to begin.

    Args:
        config: the contest's. Only its variants, limits, marks and rules of entry are taken.
        out: a path that ends in .zip.
        language: that of the starter, as for `arena new`.
        force: replace a file that this did not write, or that has been edited.
        context: as for `check`.

    Returns:
        The zip.

    Raises:
        UsageError: for a mistake in the config, or an `out` with another name or other content.
    """
    from arena.kits.packing import kit_zip, read_kit_rules
    from arena.report.saving import OutputFile
    from arena.submissions import LANGUAGES

    if language not in LANGUAGES:
        raise UsageError(f"There are starters for {', '.join(LANGUAGES)}.")
    if (output := OutputFile(Path(out), "kit", force)).path.suffix.lower() != ".zip":
        raise UsageError(f"A kit is a zip. Give {out} a name that ends in .zip.")
    context = context or Context()
    content = kit_zip(read_kit_rules(config, context), language, context)
    with output.open() as file:
        file.write(content)
    return output.path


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
        require_strict(examiner.level, "A class's code")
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
    marks: PathLike | None = None,
    force: bool = False,
    context: Context | None = None,
) -> list[Path]:
    """Write a private page for each student, and for each other entrant but the reference bots.

    Args:
        folder: the run, or the folder that `mark` wrote.
        out: where to put a folder for each, or a `.zip` for the course site to take back.
        roster: as for `submit_class`; by default the last that it was given.
        marks: a folder that `mark` wrote, whose marks go beside the run's games.
        force: replace pages that this did not write, or that have been edited.
        context: as for `check`. The run's own store is used in any case.

    Returns:
        The pages, or the zip.

    Raises:
        UsageError: for a folder that holds no run, or an `out` that holds something else.
        ArenaError: if the run is damaged, marks are undecided, or a hand-in may be anyone's.
    """
    from arena.classroom.feedback import FeedbackPages, write_folders, write_zip

    found = _results(folder, roster, marks, context)
    pages = FeedbackPages(found.board, found.everyone, found.name, found.is_unfinished)
    if Path(out).suffix.lower() != ".zip":
        return write_folders(pages, Path(out), force)
    write_zip(pages, Path(out), force)
    return [Path(out)]


def grades(
    folder: PathLike,
    *,
    roster: PathLike | None = None,
    marks: PathLike | None = None,
    context: Context | None = None,
) -> "list[arena.Grade]":
    """Give each student's result in a run.

    Args:
        folder, marks, context: as for `feedback`.
        roster: the only students to list. By default all are listed: those on the last roster
            that `submit_class` was given, and then every other entrant but the reference bots.

    Returns:
        A row for each, in the roster's order.

    Raises:
        UsageError: for a folder that holds no run, or a roster that cannot be read.
        ArenaError: if the run is unfinished or damaged, or a hand-in may be anyone's.
    """
    return _results(folder, roster, marks, context).grades()


def fill_in(
    folder: PathLike,
    sheet: PathLike,
    out: PathLike,
    *,
    column: str | None = None,
    roster: PathLike | None = None,
    marks: PathLike | None = None,
    force: bool = False,
    context: Context | None = None,
) -> Path:
    """Write a copy of a course site's sheet of grades, with the marks in it and nothing else new.

    Args:
        folder, roster, marks, force, context: as for `feedback`.
        sheet: the site's CSV or xlsx file.
        out: where to put the copy.
        column: the heading of the column to fill in, if the sheet has several for grades.

    Returns:
        The copy.

    Raises:
        UsageError: for a run without marks, or a sheet whose people or column are not found.
        ArenaError: as `feedback` does, or if a marked version has been replaced or withdrawn.
    """
    from arena.classroom.site_sheets import filled_in
    from arena.report.saving import OutputFile

    found, target = _results(folder, roster, marks, context), Path(out)
    if not any(one.marks for one in found.everyone):
        raise UsageError(f"{folder} has no marks. Name the folder that `arena mark` wrote.")
    if (target.suffix.lower() == ".xlsx") != (Path(sheet).suffix.lower() == ".xlsx"):
        raise UsageError(f"The copy is of the same kind as {sheet}. Give {out} the same ending.")
    content = filled_in(Path(sheet), column, found.everyone)
    with OutputFile(target, "grades", force, private=True).open() as file:
        file.write(content)
    return target


def _results(
    folder: PathLike, roster: PathLike | None, marks: PathLike | None, context: Context | None
) -> "ClassResults":
    from arena.classroom.results import read_results

    return read_results(
        find_run(Path(folder)),
        None if marks is None else find_run(Path(marks)),
        None if roster is None else Path(roster),
        context or Context(),
        leaderboard,
    )
