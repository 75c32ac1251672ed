"""`arena check --debug`: goes back to one decision of a check game."""

import bdb
import math
import pdb
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from arena.building.adapting import imports_of
from arena.catalog.code import Code
from arena.catalog.folders import read_code
from arena.errors import ArenaError
from arena.players import protocol
from arena.players.loading import BotFactory
from arena.submissions.check.checking import Check
from arena.submissions.check.games import Decision, RecordedGame


def reach(check: Check, decision: Decision) -> RecordedGame:
    """Play the game in the sandbox, to learn what the bot was shown up to that decision."""
    with check.player() as player:
        game = RecordedGame(player, decision.game, math.inf, lambda move: None)
        game.play(check.plan.rules_of(decision.game))
    if len(game.views) < decision.move:
        raise ArenaError(f"That game no longer reaches move {decision.move}. Run the check again.")
    del game.views[decision.move :]
    return game


def requests(check: Check, game: RecordedGame) -> Iterator[bytes]:
    """Yield the protocol's lines, to feed a command under a debugger of its own."""
    yield protocol.encode(protocol.Hello(0, protocol.VERSION))
    yield protocol.encode(protocol.NewGame(1, game.seed, check.entrant.options, check.limits))
    for number, view in enumerate(game.views, 2):
        kind = protocol.PlayCard if view.legal else protocol.ChoosePile
        yield protocol.encode((protocol.GameOver if view is game.final else kind)(number, view))


def debug(check: Check, game: RecordedGame, source: str | None) -> None:
    """Show the bot the same views in this process, and stop in pdb as it takes up the last."""
    code = check.entrant.code
    if source:  # the author's own files, so that breakpoints and edits are where they expect
        code = _in_place(code, Path(source))
    try:
        factory = BotFactory(code)
        bot = factory.create(check.entrant.options, game.seed, check.limits)
        for view in game.views:
            decide = getattr(bot, game.method_for(view))
            if view is game.views[-1]:
                if (answer := pdb.runcall(decide, view)) is not None:  # as it is after `quit`
                    print(f"The bot answered {answer!r}.")
            else:
                decide(view)
    except Exception as error:
        print(f"{type(error).__name__}: {error}")
        with suppress(bdb.BdbQuit):
            pdb.post_mortem(error.__traceback__)


def _in_place(installed: Code, path: Path) -> Code:
    """Return the code at `path` if it can be loaded from there, or else the installed copy."""
    with suppress(ArenaError, OSError):
        code = read_code(path, wanted=installed.entry_name)
        code = replace(code, root=str(path.parent if path.is_file() else path))
        as_written = all(b"\0" not in file.read_bytes() for file in imports_of(code).own_files)
        if code.entry == installed.entry and as_written and not code.build:
            sys.path.insert(0, installed.root)  # for its libraries
            return code
    return installed
