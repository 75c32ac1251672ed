"""A bot as it takes part: a name, its code and its options."""

import hashlib
from collections.abc import Iterable
from typing import Any

import msgspec

from arena.log.records import BotRecord
from arena.plugins.program import Program


class Entrant(msgspec.Struct, frozen=True):
    name: str
    program: Program
    options: dict[str, Any]

    def record(self) -> BotRecord:
        program = self.program
        parts = [program.digest, program.entry, program.command, self.options]
        identity = hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()
        return BotRecord(program.digest, identity)


def strangers(entrants: Iterable[Entrant]) -> list[str]:
    """The names of those that are not the arena's own."""
    return [entrant.name for entrant in entrants if not entrant.program.reference]
