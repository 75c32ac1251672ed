"""Choosing a run's seed, and warning of one that strangers' bots could know."""

import hashlib
import logging
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from arena.errors import ArenaError
from arena.log.reading import RUN_FILE, read_run

logger = logging.getLogger(__name__)

_GUESSABLE_SEEDS = 2**64
_ADVICE = "For a contest, leave the seed out: a random one is drawn and recorded."


def choose_seed(given: int | None) -> int:
    return secrets.randbits(128) if given is None else given


def warn_if_guessable(seed: int) -> None:
    if seed < _GUESSABLE_SEEDS:
        logger.warning(
            "The seed %d could be guessed, and a bot that guesses it can work out every card. %s",
            *(seed, _ADVICE),
        )


def warn_if_used(seed: int, home: Path, folders_of_runs: Iterable[Path]) -> None:
    if earlier := next(_runs_with(seed, home, folders_of_runs), None):
        logger.warning(
            "The run %s had the same seed, and so the same cards. An author who saw its replays "
            "can build them into a bot. %s To go on with that run instead, use `arena update`.",
            *(earlier, _ADVICE),
        )


def remember(seed: int, run: Path, home: Path) -> None:
    """So that a later run is warned, wherever this one is kept and even if it is deleted."""
    with suppress(OSError):
        (note := _note(seed, home)).parent.mkdir(exist_ok=True)  # a run never creates a store
        note.write_bytes(os.fsencode(run.absolute()))


def _runs_with(seed: int, home: Path, folders_of_runs: Iterable[Path]) -> Iterator[Path]:
    for file in (file for folder in folders_of_runs for file in folder.glob(f"*/{RUN_FILE}")):
        with suppress(ArenaError, OSError):
            if (run := read_run(file.parent)) and run.seed == seed:
                yield file.parent
    with suppress(OSError):
        yield Path(os.fsdecode(_note(seed, home).read_bytes()))


def _note(seed: int, home: Path) -> Path:
    return home / "seeds" / hashlib.sha256(f"used {seed}".encode()).hexdigest()
