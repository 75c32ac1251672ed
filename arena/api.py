"""Tournaments from Python. The commands are built on these functions. See docs/python.md."""

import os
import threading
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arena.errors import UsageError
from arena.log.reading import GameLog, find_run, read_run
from arena.plugins.extensions import Extensions
from arena.ranking.comparison import Comparison, Judge, Question
from arena.tournament import runner
from arena.tournament.config.model import MAX_WORKERS, Config
from arena.tournament.config.reading import comparison_config
from arena.tournament.config.reading import load_config as load_config

if TYPE_CHECKING:
    from arena.ranking.standings import Leaderboard

PathLike = str | os.PathLike[str]

DEMONSTRATION = {
    "name": "demo",
    "bots": ["random", "greedy", "counter", {"bot": "champion", "options": {"effort": 0.3}}],
    "games": 40,
    "seed": 1,
}


def run(
    config: Config | PathLike | Mapping[str, Any] | None = None,
    *,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> "Leaderboard":
    """Play a tournament into a new folder; by default a short one between the reference bots."""
    if not isinstance(config, Config):
        config = load_config(DEMONSTRATION if config is None else config)
    # The runner mostly waits, so NumPy can load meanwhile.
    threading.Thread(target=import_module, args=["arena.ranking.standings"]).start()
    return leaderboard(runner.start(config, _path(out), _venue(workers, scheduler, progress)))


def resume(
    folder: PathLike,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> "Leaderboard | Comparison":
    """Finish an interrupted run, and return what `run` or `compare` would have."""
    found = find_run(Path(folder))
    runner.resume(found, _venue(workers, scheduler, progress))
    return _comparison(found) or leaderboard(found)


def leaderboard(
    *folders: PathLike, variant: str | None = None, system: str = "trueskill"
) -> "Leaderboard":
    """Rank the games of one or more runs; by default, of the latest under results/."""
    from arena.ranking.results import read_results
    from arena.ranking.standings import Leaderboard

    found = tuple(find_run(Path(folder)) for folder in folders) or (find_run(),)
    rating_system = Extensions().rating_system(system)
    return Leaderboard.of(read_results(found), rating_system, variant, found)


def compare(
    bot: PathLike | Mapping[str, Any],
    opponent: PathLike | Mapping[str, Any],
    *,
    max_games: int = 20_000,
    settings: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **question: Any,
) -> Comparison:
    """Play mirrored pairs until the evidence says how `bot` stands to `opponent`.

    Each is a name, a path or a mapping, as under `bots` in a config. `settings` holds other
    keys of a config. `question` takes `metric`, `margin`, `bounds`, `elo_model` and `error_rate`.
    """
    config = comparison_config(bot, opponent, {**(settings or {}), "games": max_games})
    asked = Question(config.bots[0].name, config.bots[1].name, **question)
    folder = runner.start(config, _path(out), _venue(workers, scheduler, progress), asked)
    comparison = _comparison(folder)
    assert comparison
    return comparison


def _comparison(folder: Path) -> Comparison | None:
    record = read_run(folder)
    if record is None or record.comparison is None:
        return None
    return Judge.of(record, GameLog(folder)).comparison(str(folder))


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)


def _venue(workers: int | None, scheduler: str | None, progress: bool) -> runner.Venue:
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise UsageError(f"The number of workers must be from 1 to {MAX_WORKERS:,}.")
    return runner.Venue(workers, scheduler, progress)
