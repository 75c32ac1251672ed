"""`arena check --debug`: back to one decision of a check game."""

import bdb
import math
import pdb
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.errors import ArenaError
from arena.players import protocol
from arena.players.loading import BotFactory
from arena.submissions.check_games import Decision, RecordedGame
from arena.submissions.checking import Check


def reach(check: Check, decision: Decision) -> RecordedGame:
    """Play the game in the sandbox, to learn what the bot was shown up to that decision."""
    with check.player() as player:
        game = RecordedGame(player, decision.game, math.inf, lambda move: None).play()
    if len(game.views) < decision.move:
        raise ArenaError(f"That game no longer reaches move {decision.move}. Run the check again.")
    del game.views[decision.move :]
    return game


def requests(check: Check, game: RecordedGame) -> Iterator[bytes]:
    """The protocol's lines, to feed a command under a debugger of its own."""
    yield protocol.encode(protocol.Hello(0, protocol.VERSION))
    yield protocol.encode(protocol.NewGame(1, game.seed, check.entrant.options, check.limits))
    for number, view in enumerate(game.views, 2):
        kind = protocol.PlayCard if view.legal else protocol.ChoosePile
        yield protocol.encode((protocol.GameOver if view is game.final else kind)(number, view))


def debug(check: Check, game: RecordedGame, source: str | None) -> None:
    """Show the bot the same views in this process, and stop in pdb as it takes up the last."""
    code = check.entrant.code
    if source:  # the author's own files, so that breakpoints and edits are where they expect
        path = Path(source)
        code = replace(code, root=str(path.parent if path.is_file() else path))
    try:
        factory = BotFactory(code)
        bot = factory.create(check.entrant.options, game.seed, check.limits)
        for view in game.views:
            decide: Any = bot.play_card if view.legal else bot.choose_pile
            decide = bot.game_over if view is game.final else decide
            if view is game.views[-1]:
                print(f"The bot answered {pdb.runcall(decide, view)!r}.")
            else:
                decide(view)
    except Exception as error:
        print(f"{type(error).__name__}: {error}")
        with suppress(bdb.BdbQuit):
            pdb.post_mortem(error.__traceback__)
