"""Reads and writes `tuning.json`. All else in a tuning's folder is runs."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from arena.files import write_private
from arena.log.config import Config
from arena.log.reading import stored_json
from arena.tuning.parameters import Parameter

SETUP_FILE = "tuning.json"
DUEL, CONFIRMATION = "against-defaults", "confirmation"
"""The folders of the last two runs."""


class TuningSetup(Struct, frozen=True, kw_only=True):
    """What a tuning searches, against whom, and for how many games."""

    format: Literal[1] = 1
    config: Config
    """The settings. The bots are the tuned one, with its fixed options, and the opponent."""
    seed: str
    """The seed's digits, since many JSON tools round large numbers."""
    digests: tuple[str, str]
    parameters: tuple[Parameter, ...]
    budget: int
    tries_defaults: bool = False
    """Whether the winner must beat the bot's defaults. They may not start, and 1.1 never tried."""


def write_setup(folder: Path, setup: TuningSetup) -> None:
    write_private(folder / SETUP_FILE, msgspec.json.format(msgspec.json.encode(setup)) + b"\n")


def read_setup(folder: Path) -> TuningSetup:
    with stored_json(folder / SETUP_FILE, "Restore it, or tune afresh.") as text:
        return msgspec.json.decode(text, type=TuningSetup)
