"""Functions that play and rank tournaments.

NumPy is slow to load, so `Leaderboard` is named through `arena`, which loads it on first use.
"""

import inspect
import os
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import arena
from arena.config.reading import comparison_config, read_config
from arena.context import Context
from arena.errors import UsageError
from arena.log.config import MAX_WORKERS, Config, Evidence
from arena.log.files import find_run
from arena.log.reading import GameLog, read_run
from arena.ranking.comparison import Comparison, Judge, Question
from arena.text import suggest

if TYPE_CHECKING:
    from arena.tournament.playing import RunOptions

PathLike = str | os.PathLike[str]

DEMONSTRATION = {
    "name": "demo",
    "bots": ["random", "greedy", "counter", {"bot": "champion", "options": {"effort": 0.3}}],
    "games": 40,
    "seed": 1,
}
_USUAL_MAX_GAMES = 20_000
_QUESTION_KEYS = Question.__struct_fields__[2:]


def load_config(source: PathLike | Mapping[str, Any], *, context: Context | None = None) -> Config:
    """Read and check a config, without playing it.

    Args:
        source: a YAML file, or a mapping of the same shape whose paths are relative to here.
            A mapping may hold `Rules` as variants, and `Limits`.
        context: the store and plugins to use; by default those of the commands.

    Returns:
        The config, with defaults filled in and each submission pinned to a version.

    Raises:
        UsageError: for any mistake in it. The message names the file, the line and the mend.
    """
    return read_config(source, context or Context())


def run(
    config: Config | PathLike | Mapping[str, Any] | None = None,
    *,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    context: Context | None = None,
) -> "arena.Leaderboard":
    """Play a tournament into a new folder.

    Args:
        config: a config, or what `load_config` takes; by default a short one of reference bots.
        out: a new or empty folder; by default one under the context's `results`.
        workers: how many games to play at once; by default the config's, or the cores.
        scheduler: the address of a Dask scheduler, to play on its cluster.
        progress: whether to show progress on standard error.
        context: the store, plugins and results folder; by default those of the commands.

    Returns:
        The run's leaderboard. Its `folders[0]` is the run's folder.

    Raises:
        UsageError: for a mistake in the config or an argument, before any game.
        ArenaError: if no match can be played, or the machine runs short. What is logged is kept.
    """
    from arena.tournament import runs

    context = context or Context()
    if not isinstance(config, Config):
        config = read_config(DEMONSTRATION if config is None else config, context)
    options = run_options(workers, scheduler, progress)
    with suppress(RuntimeError):  # the runner mostly waits, so NumPy and the tables can load now
        threading.Thread(target=import_module, args=["arena.report.tables"]).start()
    return leaderboard(runs.start(config, _path(out), options, context), context=context)


def resume(
    folder: PathLike,
    *,
    max_games: int | None = None,
    keep_going: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    context: Context | None = None,
) -> "arena.Leaderboard | Comparison | arena.Marks | arena.Tuning":
    """Finish an interrupted run, comparison, marking or tuning.

    Args:
        folder: the run's folder.
        max_games: let a comparison go on to this many games in all, with its error rates kept.
        keep_going: let a bot that no longer starts forfeit its games.
        workers, scheduler, progress, context: as for `run`.

    Returns:
        What `run`, `compare`, `mark` or `tune` would have returned.

    Raises:
        UsageError: if the folder holds no run.
        ArenaError: if a bot has changed or no longer starts, the folder is damaged, another
            process is writing it, or the machine runs short.
    """
    from arena.marking import results
    from arena.marking import runs as marking
    from arena.tournament import runs
    from arena.tuning.extra import require_optuna
    from arena.tuning.folder import SETUP_FILE

    context, options = context or Context(), run_options(workers, scheduler, progress, keep_going)
    if Path(folder, SETUP_FILE).is_file():
        if max_games is not None:
            raise UsageError(f"--max-games is for a comparison, and {folder} holds a tuning.")
        require_optuna()
        from arena.tuning import rounds

        return rounds.resume(Path(folder), options, context)
    if results.holds_marks(found := find_run(Path(folder))) and max_games is None:
        return marking.resume(found, options, context)
    runs.resume(found, options, context, max_games)
    return _comparison(found) or leaderboard(found, context=context)


def update(
    folder: PathLike,
    config: Config | PathLike | Mapping[str, Any] | None = None,
    *,
    on_changes: Callable[["arena.Changes"], object] | None = None,
    keep_going: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    context: Context | None = None,
) -> "arena.Leaderboard":
    """Read a run's config again, and play what the current field lacks, on new cards.

    Args:
        folder: the run's folder.
        config: as for `run`; by default the file that the run was last played from.
        on_changes: called before any game, with who is new, changed or gone.
        keep_going, workers, scheduler, progress, context: as for `resume`.

    Returns:
        The leaderboard of the current field.

    Raises:
        UsageError: for a mistake in the config, or a change that the run cannot take.
        ArenaError: as `resume` does.
    """
    from arena.tournament import updating
    from arena.tournament.own_store import context_of

    given, found = context or Context(), find_run(Path(folder))
    used = context_of(found, given)
    if isinstance(config, Config) and used is not given:
        raise UsageError(
            f"The run's store is {used.store.home}. Load the config with Context(home=...) of "
            "that, and pass the same context here."
        )

    def read(last: Config) -> Config:
        if isinstance(config, Config):
            return config
        source = updating.own_config_file(found, last) if config is None else config
        return read_config(source, used, updating=True)

    options = run_options(workers, scheduler, progress, keep_going)
    updating.update(found, read, on_changes or bool, options, used)
    return leaderboard(found, context=used)


def leaderboard(
    *folders: PathLike,
    variant: str | None = None,
    system: str | None = None,
    evidence: Evidence | None = None,
    all_versions: bool = False,
    context: Context | None = None,
) -> "arena.Leaderboard":
    """Rank the games of one or more runs, finished or not.

    Args:
        folders: runs' folders or logs; by default the latest under the context's `results`.
        variant: the name of the only variant to count.
        system: `trueskill`, `elo` or a plugin's rating system; by default the run's `rating`.
        evidence: rate by `tricks` or by `wins` alone; by default as the run's config says.
        all_versions: also rank the versions that an update has replaced or removed.
        context: as for `run`.

    Returns:
        The leaderboard.

    Raises:
        UsageError: for a folder that holds no run, or an unknown variant or system.
        ArenaError: if a log is damaged, or a plugin's rating system fails.
    """
    from arena.ranking.results import read_results
    from arena.ranking.standings import Leaderboard

    context = context or Context()
    paths: list[Path | None] = [*map(Path, folders)] or [None]
    found = tuple(find_run(path, context.results) for path in paths)
    if evidence not in (None, *get_args(Evidence)):
        raise UsageError(f"The evidence is tricks or wins, not {evidence!r}.")
    results, find_system = read_results(found, all_versions), context.plugins.rating_system
    board = Leaderboard.of(
        results, find_system, variant, found, bool(all_versions), system, evidence
    )
    _ = board.standings  # so that a rating system that fails does so here
    return board


def compare(
    bot: PathLike | Mapping[str, Any],
    opponent: PathLike | Mapping[str, Any],
    *,
    max_games: int | None = None,
    games: int | None = None,
    settings: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    context: Context | None = None,
    **question: Any,
) -> Comparison:
    """Play mirrored pairs until the evidence says how `bot` stands to `opponent`.

    Args:
        bot, opponent: each a name, a path or a mapping, as under `bots` in a config.
        max_games: after this many, by default 20,000, the verdict is `undecided`.
        games: in place of `max_games`, play just this many, and only then give the verdict.
        settings: other keys of a config, such as `seed`, `variants` or `limits`.
        out, workers, scheduler, progress, context: as for `run`.
        question: `metric`, `margin`, `bounds`, `elo_model` and `error_rate`; see `Question`.

    Returns:
        The verdict and its figures, from the side of `bot`.

    Raises:
        UsageError: for an unknown bot or argument, or a value out of range.
        ArenaError: if either bot cannot start, or the machine runs short.
    """
    from arena.tournament import runs

    for unknown in question.keys() - set(_QUESTION_KEYS):
        raise UsageError(f"compare has no argument '{unknown}'. {_argument_mend(unknown)}")
    context = context or Context()
    if None not in (games, max_games):
        raise UsageError("Give either --games, for a fixed length, or --max-games.")
    most = next(one for one in (games, max_games, _USUAL_MAX_GAMES) if one is not None)
    config = comparison_config(bot, opponent, {**(settings or {}), "games": most}, context)
    question["games"] = 0 if games is None else config.games
    try:
        asked = Question(config.bots[0].name, config.bots[1].name, **_plain_numbers(question))
    except (TypeError, ValueError):
        raise UsageError("`margin` and `error_rate` are numbers, and `bounds` is two.") from None
    if asked.metric != "wins" and asked.bounds != Question("", "").bounds:
        raise UsageError("--bounds is for --metric wins. Add that, or give a --margin instead.")
    options = run_options(workers, scheduler, progress)
    comparison = _comparison(runs.start(config, _path(out), options, context, asked))
    assert comparison
    return comparison


def mark(
    config: PathLike | Mapping[str, Any],
    *bots: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    context: Context | None = None,
) -> "arena.Marks":
    """Decide which of the marks under the config's `contest` each bot gets.

    Args:
        config: what `load_config` takes.
        bots: each as under `bots` in a config; by default the config's that are submissions.
        out: a new folder, or one that holds earlier marks; by default one under `results`.
        workers, scheduler, progress, context: as for `run`.

    Returns:
        Each bot's marks, with their figures. Code that was marked before keeps its results.

    Raises:
        UsageError: for a mistake in the config or an argument, before any game.
        ArenaError: if a bot to beat cannot start, the machine runs short, or a bot that is given
            by its path would get points and yet be refused as a hand-in.
    """
    from arena.config.marks import read_marking_config
    from arena.marking import runs as marking
    from arena.tournament.own_store import context_of

    context = context or Context()
    if out is not None and Path(out).is_dir():
        context = context_of(Path(out), context)
    options = run_options(workers, scheduler, progress)
    read = read_marking_config(config, bots, context)
    return marking.mark(read, _path(out), options, context)


def _argument_mend(unknown: str) -> str:
    if unknown == "variant":
        return "Give it as settings={'variants': [...]}."
    if unknown in Config.__struct_fields__:
        return f"Give it as settings={{'{unknown}': ...}}."
    return suggest(unknown, [*_QUESTION_KEYS, *inspect.signature(compare).parameters])


def _plain_numbers(question: dict[str, Any]) -> dict[str, Any]:
    """Turn a question's numbers, NumPy's too, into those that run.json can hold."""
    numbers: dict[str, Any] = {
        key: float(question[key]) for key in ("margin", "error_rate") if key in question
    }
    if "bounds" in question:
        low, high = map(float, question["bounds"])
        numbers["bounds"] = low, high
    return question | numbers


def _comparison(folder: Path) -> Comparison | None:
    record = read_run(folder)
    if record is None or record.comparison is None:
        return None
    return Judge.of(record, GameLog(folder)).comparison(str(folder))


def run_options(
    workers: int | None, scheduler: str | None, progress: bool, keep_going: bool = False
) -> "RunOptions":
    from arena.tournament.playing import RunOptions

    return RunOptions(checked_workers(workers), scheduler, progress, keep_going)


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)


def checked_workers(workers: int | None) -> int | None:
    if workers is not None and workers not in range(1, MAX_WORKERS + 1):
        raise UsageError(f"The number of workers must be a whole number from 1 to {MAX_WORKERS:,}.")
    return workers and int(workers)
