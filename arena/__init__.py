"""Padan Arena: write a bot, run a tournament, read the ranking.

Names load on first use, so that `arena --help` and a bot's process import only what they need.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "1.0.0"

if TYPE_CHECKING:
    from arena.api import compare as compare
    from arena.api import leaderboard as leaderboard
    from arena.api import load_config as load_config
    from arena.api import resume as resume
    from arena.api import run as run
    from arena.errors import ArenaError as ArenaError
    from arena.errors import UsageError as UsageError
    from arena.game import PACK as PACK
    from arena.game import Card as Card
    from arena.game import Deal as Deal
    from arena.game import IllegalMove as IllegalMove
    from arena.game import Move as Move
    from arena.game import Rules as Rules
    from arena.game import State as State
    from arena.game import Suit as Suit
    from arena.game import Trick as Trick
    from arena.game import View as View
    from arena.game import beats as beats
    from arena.game import new_game as new_game
    from arena.game import sample_state as sample_state
    from arena.plugins.bot import Bot as Bot
    from arena.plugins.hooks import hookimpl as hookimpl
    from arena.ranking.ratings import Rating as Rating

_EXPORTS = {
    "arena.api": "compare leaderboard load_config resume run",
    "arena.errors": "ArenaError UsageError",
    "arena.game": "PACK Card Deal IllegalMove Move Rules State Suit Trick View"
    " beats new_game sample_state",
    "arena.plugins.bot": "Bot",
    "arena.plugins.hooks": "hookimpl",
    "arena.ranking.ratings": "Rating",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
# A bot that says `from arena import *` should not load the runner.
__all__ = sorted(name for name, module in _HOMES.items() if module != "arena.api")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(_HOMES[name]), name)
        return value

    def __dir__() -> list[str]:
        return sorted(_HOMES)
