"""A bot as it is asked for, and as it takes part."""

import hashlib
from collections.abc import Iterable
from typing import Any, Literal

import msgspec
from msgspec import Struct

from arena.catalog.code import Code
from arena.log.run_record import BotRecord

Traps = Literal["", "strict", "comparisons"]
"""What a check has a Python bot's host catch: what `strict` would refuse, or a card compared with
text."""


class Entrant(Struct, frozen=True):
    """Code that is ready to start, with its name in this run and its options."""

    name: str
    code: Code
    options: dict[str, Any]
    traps: Traps = ""

    @property
    def identity(self) -> str:
        """The hash by which runs know it again. It covers code and options, and not the name."""
        code = self.code
        parts = [code.source_digest or code.digest, code.entry, code.command, self.options]
        return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()

    def record(self) -> BotRecord:
        return BotRecord(self.code.source_digest or self.code.digest, self.identity)


def strangers(entrants: Iterable[Entrant]) -> list[str]:
    """Return the names of the entrants that are not reference bots."""
    return [entrant.name for entrant in entrants if not entrant.code.is_reference]
