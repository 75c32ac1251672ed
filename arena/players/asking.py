"""Shows a bot one position, outside any game."""

import random

from msgspec import Struct

from arena.game import IllegalMove, Move, View, format_position, sample_state
from arena.log.records import Fault
from arena.players.faults import Forfeit
from arena.players.player import BotPlayer, Player
from arena.players.referee import fault_for
from arena.text import printable_lines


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


class _Nobody(Player):
    def move(self, view: View, choosing: bool) -> Move:
        raise NotImplementedError


def ask_once(player: BotPlayer, view: View, seed: int) -> Answer:
    move = fault = None
    seats = [_Nobody(), player] if view.seat else [player, _Nobody()]
    player.output.take()
    try:
        player.begin(seed)
        move = player.move(view, not view.legal)
        sample_state(view, random.Random(0)).play(move)
    except IllegalMove as error:
        fault = fault_for(seats, view.seat, Forfeit("illegal", str(error)))
    except Forfeit as forfeit:
        fault = fault_for(seats, view.seat, forfeit)
    player.close()
    output = printable_lines(player.output.take().decode(errors="replace"))
    return Answer(player.name, format_position(view), None if fault else move, fault, output, view)
