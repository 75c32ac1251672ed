"""A Python bot's end of the protocol. Runs in the bot's process, after confinement."""

import os
from typing import Any

import msgspec

from arena.catalog.code import Code
from arena.players import protocol
from arena.players.faults import as_card, as_position, forfeit_for
from arena.players.loading import BotFactory
from arena.players.protocol import Failure, GameOver, Hello, NewGame, Reply
from arena.players.updates import Update, ViewKeeper, decode_update

_ARRAY = ord("[")
_decode_code = msgspec.json.Decoder(Code).decode


def main(code: bytes, requests: int, replies: int) -> None:
    """Called by the fork server."""
    serve(_decode_code(code), requests, replies)


def serve(code: Code, requests: int, replies: int) -> None:
    """Answer requests until the arena hangs up."""
    write, decode, encode = os.write, protocol.decode_request, protocol.encode
    bot: Any = None
    keeper: Any = None
    factory: Any = None
    move: Any = None
    for line in open(requests, "rb", closefd=False):  # noqa: SIM115
        request = decode_update(line) if line[0] == _ARRAY else decode(line)
        try:
            if type(request) is Update:
                view = keeper.apply(request, move)
            elif isinstance(request, Hello):
                factory = BotFactory(code)
                view, reply = None, Reply(request.id, protocol=protocol.VERSION, updates=True)
            elif isinstance(request, NewGame):
                bot = None  # so that two games' bots never take up memory at once
                bot = factory.create(request.options, request.seed, request.limits)
                view, reply = None, Reply(request.id)
            elif isinstance(request, GameOver):
                bot.game_over(ViewKeeper(request.view).view)
                view, reply = None, Reply(request.id)
            else:
                keeper = ViewKeeper(request.view)  # type: ignore[union-attr]
                view = keeper.view
            if view is not None:
                if view.legal:
                    move = as_card(bot.play_card(view))._name_
                else:
                    move = as_position(bot.choose_pile(view))
                reply = Reply(request.id, move)
        except BaseException as error:
            bot = None
            forfeit = forfeit_for(error, code.root)
            reply = Reply(request.id, error=Failure(forfeit.detail, forfeit.kind))  # type: ignore[arg-type]
        write(replies, encode(reply) + b"\n")
