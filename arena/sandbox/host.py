"""A Python bot's end of the protocol. Runs in the bot's process, after confinement."""

import os

from msgspec.structs import force_setattr

from arena.game import Piles
from arena.plugins.loading import BotFactory, seed_global_generators
from arena.plugins.program import Program
from arena.sandbox import protocol
from arena.sandbox.faults import as_card, as_position, forfeit_for
from arena.sandbox.protocol import ChoosePile, Failure, Hello, NewGame, PlayCard, Reply


def serve(program: Program, requests: int, replies: int) -> None:
    """Answer requests until the arena hangs up."""
    read, write, decode, encode = os.read, os.write, protocol.decode_request, protocol.encode
    while line := read(requests, 16384):
        while not line.endswith(b"\n"):
            if not (more := read(requests, 2**20)):
                return
            line += more
        request = decode(line)
        reply = Reply(request.id)
        try:
            if isinstance(request, Hello):
                seed_global_generators(0)
                factory = BotFactory(program)
                reply.protocol = protocol.VERSION
            elif isinstance(request, NewGame):
                bot = None  # so that two games' bots never count against the memory limit at once
                seed_global_generators(request.seed)
                bot = factory.create(request.options, request.seed)
            else:
                assert bot is not None
                view = request.view
                force_setattr(view, "piles", Piles(view.piles))
                if type(request) is PlayCard:
                    reply.move = as_card(bot.play_card(view))._name_
                elif type(request) is ChoosePile:
                    reply.move = as_position(bot.choose_pile(view))
                else:
                    bot.game_over(view)
        except BaseException as error:
            bot = None
            forfeit = forfeit_for(error, program.root)
            reply.error = Failure(forfeit.detail, forfeit.kind)  # type: ignore[arg-type]
        write(replies, encode(reply) + b"\n")
