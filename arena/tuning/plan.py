"""`tuning.json`: what is tuned. All else in its folder is runs."""

import os
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from arena.config.model import Config
from arena.errors import ArenaError
from arena.log.files import decode_text
from arena.log.reading import refuse_newer_format
from arena.tuning.parameters import Parameter

PLAN_FILE = "tuning.json"
CONFIRMATION = "confirmation"
"""The folder of the last run."""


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


def write_plan(folder: Path, plan: Plan) -> None:
    draft = folder / f"{PLAN_FILE}.new"
    with draft.open("xb") as file:
        file.write(msgspec.json.format(msgspec.json.encode(plan)) + b"\n")
        file.flush()
        os.fsync(file.fileno())
    draft.rename(folder / PLAN_FILE)


def read_plan(folder: Path) -> Plan:
    path = folder / PLAN_FILE
    try:
        data = decode_text(path.read_bytes()).encode()
        refuse_newer_format(data, path)
        return msgspec.json.decode(data, type=Plan)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ArenaError(f"{path} is damaged: {error}. Restore it, or tune afresh.") from None
