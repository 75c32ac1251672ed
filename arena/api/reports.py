"""Writing runs as web pages."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from arena.api.runs import PathLike, leaderboard
from arena.context import Context
from arena.errors import UsageError
from arena.log.files import find_run
from arena.text import count, listed

logger = logging.getLogger(__name__)


def write_report(
    *folders: PathLike,
    out: PathLike | None = None,
    folder: PathLike | None = None,
    public: bool = True,
    force: bool = False,
    all_versions: bool = False,
    context: Context | None = None,
) -> Path:
    """Write one or more runs as a web page, with replays.

    Args:
        folders: as for `leaderboard`.
        out: the page, which stays under 10 MB; by default one in the last run's folder.
        folder: in place of `out`, a folder of static files that holds every game.
        public: leave out all that a bot wrote or said. With False, tracebacks are shown.
        force: replace a file that this did not write, or that has been edited.
        all_versions, context: as for `leaderboard`.

    Returns:
        The page to open.

    Raises:
        UsageError: for a folder that holds no run, a place that holds something else, or a
            public page that would show a name that an alias has replaced.
        ArenaError: if a log is damaged.
    """
    from arena.report import faults, saving
    from arena.report.pages import Report

    if out is not None and folder is not None:
        raise UsageError("A report is one page or a folder. Give either --out or --folder.")
    context = context or Context()
    runs = tuple(find_run(Path(run)) for run in folders) or (find_run(None, context.results),)
    if folder is not None:
        output = saving.report_index(Path(folder), force, private=not public)
    else:
        path = _usual_place(runs) if out is None else Path(out)
        output = saving.OutputFile(path, "report", force, not public, has_usual_name=out is None)
    output.require_free()
    board = leaderboard(*runs, all_versions=all_versions, context=context)
    if public and board.results:
        rows, labels = {*board.results.names, *board.left_out}, board.results.labels
        shown = [label for name, label in labels.items() if all_versions or name in rows]
        require_fit_to_publish(shown, runs, context)
    report = Report(board, faults.everyone if public else faults.organiser)
    if folder is not None:
        page = saving.write_folder(output, report)
    else:
        output.write((page := report.page()).html)
    if folder is None and output.path.stat().st_size >= 10**7:
        logger.warning("The tables of so many bots and variants make the page larger than 10 MB.")
    if page.replays < page.games:
        logger.info(
            "The page has room for %s of %s games. --folder writes them all.",
            count(page.replays, "replay"),
            f"{page.games:,}",
        )
    if public and any(row.faults for row in board.standings):
        logger.info("The page is fit to publish. --private adds each forfeit's own message.")
    return output.path


def require_fit_to_publish(labels: Iterable[str], runs: Sequence[Path], context: Context) -> None:
    """Raise if a page would show the cards of marks, or a name that an alias has replaced."""
    from arena.marking.results import holds_marks
    from arena.tournament.own_store import with_own_store

    for run in filter(holds_marks, runs):
        raise UsageError(
            f"{run} holds marks, and later hand-ins are marked on the same cards. For a page that "
            "you will not publish, add --private."
        )
    if not (names := {label.partition("@")[0] for label in labels}):
        return
    for store in (with_own_store(run, context).store for run in runs):
        if former := sorted(name for name in names if store.present_name(name) != name):
            raise UsageError(
                f"The page would show names that aliases have since replaced: {listed(former, 3)}. "
                "Update the run or play it again, and leave out earlier versions. For a page that "
                "you will not publish, add --private."
            )


def _usual_place(runs: tuple[Path, ...]) -> Path:
    run, name = runs[-1], "report.html" if len(runs) == 1 else "combined-report.html"
    if run.is_dir():
        return run / name
    return run.with_name(f"{run.name}.html" if len(runs) == 1 else name)
