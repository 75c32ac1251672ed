"""Padan Arena: write a bot, run a tournament, read the ranking.

To write a bot, extend `Bot`: it is shown a `View` and returns a `Card`. To hold a contest, `submit`
the bots, `run` a config and read the `Leaderboard`. To learn whether a change helped, `compare`.
docs/python.md has examples.

Names load on first use, so that `arena --help` and a bot's process import only what they need.
"""

import lazy_loader

__version__ = "1.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# All that `from arena import *` brings in a bot's process, which should not load the runner.
_FOR_BOTS = [
    *("PACK", "Bot", "Card", "Deal", "Limits", "Move", "Rules", "State", "Suit", "Trick", "View"),
    *("beats", "format_position", "new_game", "parse_position", "sample_state"),
    *("ArenaError", "IllegalMove", "Rating", "UsageError", "hookimpl"),
]
