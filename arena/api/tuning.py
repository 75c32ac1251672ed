"""Tunes a bot's options."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import arena
from arena.api.runs import PathLike, run_options
from arena.config.reading import comparison_config
from arena.context import Context
from arena.errors import UsageError
from arena.log.config import MAX_GAMES
from arena.tuning.extra import require_optuna

_LEAST_BUDGET = 200


def tune(
    bot: PathLike | Mapping[str, Any],
    params: Mapping[str, str],
    *,
    against: PathLike | Mapping[str, Any] = "counter",
    budget: int = 4000,
    settings: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    context: Context | None = None,
) -> "arena.Tuning":
    """Search a bot's options for the best margin against an opponent, and confirm the winner.

    Args:
        bot, against: as for `compare`. The `options` of `bot` stay fixed.
        params: by option, its values as on the command line: `{"weight": "0..1"}`.
        budget: the most games in all, a quarter of which confirm the winner.
        settings: as for `compare`.
        out, workers, scheduler, progress, context: as for `run`.

    Returns:
        The winning options, or the defaults if those were not shown to be worse; and their
        figures on cards that the search never saw.

    Raises:
        UsageError: for an unknown bot, a bad range, or if the `tune` extra is missing.
        ArenaError: if a bot cannot start or its code changes, or the machine runs short.
    """
    require_optuna()
    from arena.tuning import rounds

    if budget not in range(_LEAST_BUDGET, MAX_GAMES + 1):
        raise UsageError(f"The budget is a whole number of games, from {_LEAST_BUDGET} up.")
    if not params or not all(isinstance(one, str) for one in (*params, *params.values())):
        raise UsageError("Name an option to search and its range as text, such as weight=0..1.")
    context, games = context or Context(), {"games": budget - budget % 2}
    config = comparison_config(bot, against, {**(settings or {}), **games}, context)
    for name in params.keys() & config.bots[0].options.keys():
        raise UsageError(f"The option '{name}' is both fixed and searched. Remove one.")
    options = run_options(workers, scheduler, progress)
    return rounds.start(config, params, None if out is None else Path(out), options, context)
