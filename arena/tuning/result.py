"""What a tuning found."""

from typing import Any

from msgspec import Struct

from arena.ranking.intervals import Estimate


class Tuning(Struct, frozen=True, kw_only=True):
    """The options to use. The figures are from their confirmation alone, and so are unbiased."""

    bot: str
    opponent: str
    options: dict[str, Any]
    """The options to use, with those that were fixed."""
    entry: dict[str, Any]
    """The bot with those options, as under `bots` in a config."""
    margin: Estimate
    win_rate: Estimate
    games: int
    faults: int
    candidates: int
    search_games: int
    folder: str
    keeps_defaults: bool = False
    """Whether no candidate was shown to be better. `options` then has only the fixed ones."""
    gain: Estimate | None = None
    """The best candidate's margin less that of the defaults, if they were tried."""
