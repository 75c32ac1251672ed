"""The wire protocol: one JSON line out, one back. See docs/protocol.md."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from arena.game import View
from arena.limits import Limits
from arena.players.faults import Forfeit
from arena.text import shorten

VERSION = 1


class Request(Struct, tag_field="type", gc=False):
    id: int


class Hello(Request, tag="hello"):
    protocol: int


class NewGame(Request, tag="game"):
    seed: int
    options: dict[str, Any]
    limits: Limits = Limits()


class ChoosePile(Request, tag="pile"):
    view: View


class PlayCard(Request, tag="card"):
    view: View


class GameOver(Request, tag="end"):
    view: View


AnyRequest = Hello | NewGame | ChoosePile | PlayCard | GameOver


class Failure(Struct):
    detail: str
    kind: Literal["crash", "memory", "illegal"] = "crash"


class Reply(Struct, omit_defaults=True, gc=False):
    id: int
    move: int | str | None = None
    protocol: int | None = None
    error: Failure | None = None
    python_class: str = ""
    """The bot's class as `FILE:CLASS`. A Python bot's host sends it with the first game."""


encode = msgspec.json.Encoder().encode
decode_request = msgspec.json.Decoder(AnyRequest).decode
_decode_reply = msgspec.json.Decoder(Reply).decode


def read_reply(data: bytes, request_id: int) -> Reply:
    """Return the reply in `data`, which is all that the bot has sent, or raise its `Forfeit`."""
    try:
        reply = _decode_reply(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        several = b"\n" in data.strip()
        problem = "more than one line for one request" if several else f"no valid reply ({error})"
        text = shorten(data.decode(errors="replace").strip(), 200)
        raise Forfeit(
            "protocol",
            f"sent {problem}: {text!r}. Answer each request with one line of JSON, and write "
            "anything else to standard error.",
        ) from None
    if reply.id != request_id:
        raise Forfeit(
            "protocol",
            f"answered request {request_id} with the id {shorten(str(reply.id), 30)}. "
            "Answer each request once, with its own id.",
        )
    if reply.error:
        raise Forfeit(reply.error.kind, reply.error.detail)
    return reply
