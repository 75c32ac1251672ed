"""`arena check --debug`: back to one decision of a check game."""

import bdb
import pdb
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.authoring.checking import Check, Spot, Witness, play_check_game
from arena.errors import ArenaError
from arena.plugins.loading import BotFactory
from arena.sandbox import protocol
from arena.tournament.entrants import Entrant


def reach(check: Check, spot: Spot) -> Witness:
    """Play the game in the sandbox, to learn what the bot was shown up to that decision."""
    with check.player() as player:
        witness, _ = play_check_game(spot.game, player)
    if len(witness.views) < spot.move:
        raise ArenaError(f"That game no longer reaches move {spot.move}. Run the check again.")
    del witness.views[spot.move :]
    return witness


def requests(entrant: Entrant, witness: Witness) -> Iterator[bytes]:
    """The protocol's lines, to feed a command under a debugger of its own."""
    yield protocol.encode(protocol.Hello(0, protocol.VERSION))
    yield protocol.encode(protocol.NewGame(1, witness.seed, entrant.options))
    for number, view in enumerate(witness.views, 2):
        kind = protocol.PlayCard if view.legal else protocol.ChoosePile
        yield protocol.encode((protocol.GameOver if view is witness.final else kind)(number, view))


def debug(entrant: Entrant, witness: Witness, source: str | None) -> None:
    """Show the bot the same views in this process, and stop in pdb as it takes up the last."""
    program = entrant.program
    if source:  # the author's own files, so that breakpoints and edits are where they expect
        path = Path(source)
        program = replace(program, root=str(path.parent if path.is_file() else path))
    try:
        factory = BotFactory(program)
        bot = factory.create(entrant.options, witness.seed)
        for view in witness.views:
            decide: Any = bot.play_card if view.legal else bot.choose_pile
            decide = bot.game_over if view is witness.final else decide
            if view is witness.views[-1]:
                print(f"The bot answered {pdb.runcall(decide, view)!r}.")
            else:
                decide(view)
    except Exception as error:
        print(f"{type(error).__name__}: {error}")
        with suppress(bdb.BdbQuit):
            pdb.post_mortem(error.__traceback__)
