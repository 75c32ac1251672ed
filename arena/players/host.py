"""A Python bot's end of the protocol. Runs in the bot's process, after confinement."""

import os
import sys
from functools import partial
from typing import Any

import msgspec

import arena
from arena.catalog.code import Code
from arena.game import Card
from arena.players import protocol
from arena.players.comparisons import trap_comparisons
from arena.players.copying import adapt_shutil
from arena.players.faults import as_card, as_position, forfeit_for
from arena.players.loading import BotFactory, origin_of
from arena.players.protocol import Failure, GameOver, Hello, NewGame, PlayCard, Reply
from arena.players.updates import (
    CARD_ANSWERS,
    HAS_PRINTED,
    PILE_ANSWERS,
    Update,
    ViewKeeper,
    decode_update,
)
from arena.sandbox.imitation import imitate_strict

_ARRAY = ord("[")
_decode_argument = msgspec.json.Decoder(tuple[Code, str]).decode

# Loaded once by the fork server, and not by each process that says `from arena import *`.
for _name in arena._FOR_BOTS:
    getattr(arena, _name)


def main(argument: bytes, requests: int, replies: int) -> None:
    """Serve the bot that `argument` describes. A launcher calls this."""
    code, traps = _decode_argument(argument)
    adapt_shutil()
    if traps == "strict":
        imitate_strict(code.root, code.hides_reference_bots)
    elif traps == "comparisons":
        trap_comparisons(code.root)
    serve(code, requests, replies)


def serve(code: Code, requests: int, replies: int) -> None:
    """Answer requests until the arena hangs up."""
    write, host, printed = os.write, _Host(code), _watch_streams()
    for line in open(requests, "rb", closefd=False):  # noqa: SIM115
        request = decode_update(line) if line[0] == _ARRAY else protocol.decode_request(line)
        try:
            if type(request) is not Update:
                answer = _line(host.reply(request))
            # The path of nearly every move, so it is spelt out here.
            elif (view := host.keeper.apply(request, host.last_pile)).legal:
                card = host.bot.play_card(view)
                answer = CARD_ANSWERS[(card if type(card) is Card else as_card(card)).index]
            else:
                host.last_pile = pile = as_position(host.bot.choose_pile(view))
                answer = PILE_ANSWERS.get(pile) or _line(Reply(request.id, pile))
        except BaseException as error:
            host.bot = None
            forfeit = forfeit_for(error, code.root)
            failure = Failure(forfeit.detail, forfeit.kind)  # type: ignore[arg-type]
            answer = _line(Reply(request.id, error=failure))
        write(replies, HAS_PRINTED + answer if printed else answer)


def _watch_streams() -> list[object]:
    """Return a list that stays empty until something is written to standard output or error."""
    printed: list[object] = []

    def first_write(stream: Any, data: bytes) -> Any:
        printed.append(stream)
        vars(stream).pop("write", None)
        return stream.write(data)

    for stream in (sys.stdout.buffer, sys.stderr.buffer):
        vars(stream)["write"] = partial(first_write, stream)
    return printed


def _line(reply: Reply) -> bytes:
    return protocol.encode(reply) + b"\n"


class _Host:
    __slots__ = ("_code", "_factory", "bot", "keeper", "last_pile")

    def __init__(self, code: Code) -> None:
        self._code = code
        self.bot: Any = None
        self.last_pile = 0

    def reply(self, request: Any) -> Reply:
        if isinstance(request, Hello):
            self._factory = BotFactory(self._code)
            return Reply(request.id, protocol=protocol.VERSION)
        if isinstance(request, NewGame):
            self.bot = None  # so that two games' bots never take up memory at once
            self.bot = self._factory.create(request.options, request.seed, request.limits)
            first = request.id == 1
            return Reply(request.id, python_class=origin_of(self.bot, self._code) if first else "")
        self.keeper = ViewKeeper(request.view)
        if isinstance(request, GameOver):
            self.bot.game_over(self.keeper.view)
            return Reply(request.id)
        if isinstance(request, PlayCard):
            return Reply(request.id, str(as_card(self.bot.play_card(self.keeper.view))))
        self.last_pile = as_position(self.bot.choose_pile(self.keeper.view))
        return Reply(request.id, self.last_pile)
