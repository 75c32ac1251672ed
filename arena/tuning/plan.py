"""`tuning.json`: what is tuned. All else in its folder is runs."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from arena.config.model import Config
from arena.errors import ArenaError
from arena.files import write_private
from arena.log.reading import refuse_newer_format
from arena.text import decode
from arena.tuning.parameters import Parameter

PLAN_FILE = "tuning.json"
DUEL, CONFIRMATION = "against-defaults", "confirmation"
"""The folders of the last two runs."""


class Plan(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    config: Config
    """Its bots are the one that is tuned, with its fixed options, and the opponent."""
    seed: str
    """Its digits: many JSON tools round large numbers."""
    digests: tuple[str, str]
    """Of the two bots' files."""
    parameters: tuple[Parameter, ...]
    budget: int
    tries_defaults: bool = False
    """Whether the winner must beat the bot's defaults. They may not start, and 1.1 never tried."""


def write_plan(folder: Path, plan: Plan) -> None:
    write_private(folder / PLAN_FILE, msgspec.json.format(msgspec.json.encode(plan)) + b"\n")


def read_plan(folder: Path) -> Plan:
    path = folder / PLAN_FILE
    try:
        data = decode(path.read_bytes()).encode()
        refuse_newer_format(data, path)
        return msgspec.json.decode(data, type=Plan)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ArenaError(f"{path} is damaged: {error}. Restore it, or tune afresh.") from None
