"""Shows a bot positions, outside any game that counts."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from arena.game import IllegalMove, Move, View, format_position, sample_state
from arena.log.output import as_text
from arena.log.records import Fault
from arena.players.faults import Forfeit
from arena.players.player import BotPlayer, Player
from arena.players.referee import fault_for


class Answer(Struct, frozen=True):
    """What a bot did in a position."""

    bot: str
    position: str
    """The whole position, with whatever was filled in."""
    move: Move | None
    """Its move, or None if it would have forfeited."""
    fault: Fault | None
    output: str
    view: View
    is_as_logged: bool | None = None
    """For a move of a logged game, whether the bot did as it had done there."""
    notes: tuple[str, ...] = ()
    """What the log has instead, and what may explain that."""


class Showing(NamedTuple):
    """What a bot is shown of one game, in order."""

    seed: int
    views: Sequence[View]
    ends_game: bool = False
    """Whether the last view is the one for `game_over`."""


class _Nobody(Player):
    def move(self, view: View, choosing: bool) -> Move:
        raise NotImplementedError


def show(player: BotPlayer, game: Showing) -> tuple[Answer, list[Move]]:
    """Return the bot's answer to the last view or its first fault, and all the moves that it made.

    It is shown the same views whatever it answers.
    """
    moves: list[Move] = []
    view, forfeit, is_over = game.views[0], None, False
    seats = [_Nobody(), player] if view.seat else [player, _Nobody()]
    player.takes_whole_views = True
    player.output.take()
    try:
        if not player.loaded:
            player.load()
        player.begin(game.seed)
        for number, view in enumerate(game.views, 1):
            if number > 1:
                _printed(player)
            if is_over := game.ends_game and number == len(game.views):
                player.end(view)
            else:
                moves.append(player.move(view, not view.legal))
                sample_state(view, random.Random(0)).play(moves[-1])
    except IllegalMove as error:
        forfeit = Forfeit("illegal", str(error))
    except Forfeit as error:
        forfeit = error
    fault = fault_for(seats, view.seat, forfeit) if forfeit else None
    move = None if fault or is_over else moves[-1]
    position = "" if is_over else format_position(view)
    answer = Answer(player.name, position, move, fault, _printed(player), view)
    player.leave_game()
    return answer, moves


def _printed(player: BotPlayer) -> str:
    """Return what it has printed since this was last called."""
    player.broken_limit()  # which reads the rest
    return as_text(b"".join(player.output.take().values()))
