"""Writing runs as web pages."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from arena.api.arguments import checks_arguments
from arena.api.runs import PathLike, leaderboard
from arena.context import Context
from arena.errors import UsageError
from arena.text import count, listed

if TYPE_CHECKING:
    from arena.report.pages import Page

logger = logging.getLogger(__name__)


@checks_arguments
def write_report(
    *folders: PathLike,
    out: PathLike | None = None,
    folder: PathLike | None = None,
    public: bool = False,
    all_versions: bool = False,
    context: Context | None = None,
) -> Path:
    """Write one or more runs as a web page, with replays.

    Args:
        folders: as for `leaderboard`.
        out: the page, which stays under 10 MB; by default one in the last run's folder.
        folder: in place of `out`, a folder of static files that holds every game.
        public: leave out all that a bot wrote or said.
        all_versions, context: as for `leaderboard`.

    Returns:
        The page to open.

    Raises:
        UsageError: for a folder that holds no run, or a place that holds something else.
        ArenaError: if a log is damaged.
    """
    from arena.report import faults, saving
    from arena.report.pages import Report

    if out is not None and folder is not None:
        raise UsageError("A report is one page or a folder. Give either --out or --folder.")
    if folder is not None:
        saving.require_report_folder(Path(folder))
    elif out is not None:
        saving.require_page_name(Path(out))
    context = context or Context()
    board = leaderboard(*folders, all_versions=all_versions, context=context)
    report = Report(board, faults.everyone if public else faults.organiser)
    if folder is not None:
        path, page = Path(folder, saving.INDEX), saving.write_folder(Path(folder), report)
    else:
        path, page = _usual_place(board.folders) if out is None else Path(out), report.page()
        saving.write_page(path, page.html)
    if folder is None and path.stat().st_size >= 10**7:
        logger.warning("The tables of so many bots and variants make the page larger than 10 MB.")
    if page.replays < page.games:
        logger.info(
            "The page has room for %s of %s games. --folder writes them all.",
            count(page.replays, "replay"),
            f"{page.games:,}",
        )
    warn_of_bots_text(page)
    if public and board.results:
        _warn_of_former_names(board.results.labels, context)
    return path


def _warn_of_former_names(labels: dict[str, str], context: Context) -> None:
    names = {label.partition("@")[0] for label in labels.values()}
    if former := sorted(name for name in names if context.store.present_name(name) != name):
        logger.warning(
            "The page has names that aliases have since replaced: %s. Before you publish it, "
            "update the run or play it again, and leave out --all-versions.",
            listed(former, 3),
        )


def warn_of_bots_text(page: "Page") -> None:
    if page.holds_bots_text:
        logger.warning(
            "The page holds bots' own messages and tracebacks, which may quote their code. For "
            "one that can be published, add --public."
        )


def _usual_place(runs: tuple[Path, ...]) -> Path:
    run, name = runs[-1], "report.html" if len(runs) == 1 else "combined-report.html"
    if run.is_dir():
        return run / name
    return run.with_name(f"{run.name}.html" if len(runs) == 1 else name)
