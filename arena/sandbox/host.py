"""A Python bot's end of the protocol. Runs in the bot's process, after confinement."""

import os
from typing import Any

from arena.plugins.loading import BotFactory
from arena.plugins.program import Program
from arena.sandbox import protocol
from arena.sandbox.faults import as_card, as_position, forfeit_for
from arena.sandbox.protocol import NEWLINE, ChoosePile, Failure, GameOver, NewGame, Reply
from arena.sandbox.updates import Update, ViewKeeper, decode_update

_ARRAY = ord("[")
_USUAL_REQUEST_BYTES = 400
"""Small enough for Python's fast allocator."""


def serve(program: Program, requests: int, replies: int) -> None:
    """Answer requests until the arena hangs up."""
    read, write, decode, encode = os.read, os.write, protocol.decode_request, protocol.encode
    bot: Any = None
    keeper: Any = None
    factory: Any = None
    move: Any = None
    while line := read(requests, _USUAL_REQUEST_BYTES):
        while line[-1] != NEWLINE:
            if not (more := read(requests, 2**16)):
                return
            line += more
        request = decode_update(line) if line[0] == _ARRAY else decode(line)
        try:
            if type(request) is Update:
                view = keeper.apply(request, move)
                if view.legal:
                    move = as_card(bot.play_card(view))._name_
                else:
                    move = as_position(bot.choose_pile(view))
                reply = Reply(request.id, move)
            elif type(request) is ChoosePile:  # only the first of a game comes whole
                keeper = ViewKeeper(request.view)
                reply = Reply(request.id, move := as_position(bot.choose_pile(keeper.view)))
            elif type(request) is GameOver:
                bot.game_over(ViewKeeper(request.view).view)
                reply = Reply(request.id)
            elif type(request) is NewGame:
                bot = None  # so that two games' bots never take up memory at once
                bot = factory.create(request.options, request.seed)
                reply = Reply(request.id)
            else:
                factory = BotFactory(program)
                reply = Reply(request.id, protocol=protocol.VERSION, updates=True)
        except BaseException as error:
            bot = None
            forfeit = forfeit_for(error, program.root)
            reply = Reply(request.id, error=Failure(forfeit.detail, forfeit.kind))  # type: ignore[arg-type]
        write(replies, encode(reply) + b"\n")
