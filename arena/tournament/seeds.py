"""Chooses the seed that deals a run, so that no submission meets cards its author could know."""

import hashlib
import logging
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from arena.catalog.entrants import Entrant, strangers
from arena.catalog.store import Store
from arena.errors import ArenaError
from arena.files import private_folder, write_private
from arena.game import derive_seed
from arena.log.config import Config
from arena.log.files import RUN_FILE
from arena.log.reading import read_run
from arena.log.run_record import RunRecord

logger = logging.getLogger(__name__)

_GUESSABLE_SEEDS = 2**64


class _Play(msgspec.Struct):
    """When a seed was played, and the hashes of the code that played it."""

    time: str = ""
    digests: list[str] = []

    @classmethod
    def of(cls, run: RunRecord) -> "_Play":
        return cls(run.created, [bot.digest for bot in run.bots.values()])

    def may_be_known_to(self, entrant: Entrant) -> bool:
        is_older = entrant.code.provenance.submitted < self.time
        return not is_older and entrant.record().digest not in self.digests


def dealing_seed(
    given: int | None,
    field: Sequence[Entrant],
    store: Store,
    folders_of_runs: Iterable[Path],
    first_run: Callable[[int], int] = int,
) -> int:
    """Return the seed to deal from: the `given` one, unless a submission's author could know it.

    `first_run` gives the seed that a run would record, where that is made from this one.
    """
    if given is None:
        return secrets.randbits(128)
    if not (submissions := _submissions(field)):
        return given
    why = "could be guessed"
    if given >= _GUESSABLE_SEEDS:
        plays = list(_plays_of(first_run(given), store, folders_of_runs))
        late = [one for one in submissions if any(play.may_be_known_to(one) for play in plays)]
        if not late:
            return given
        why = f"was played before {late[0].code.label} was entered"
    logger.info(
        "The seed %s, so it is mixed with the store's secret and the bots' versions. The same "
        "store and bots get the same cards again.",
        why,
    )
    return derive_seed("mixed", given, salt(field, store))


def salt(field: Sequence[Entrant], store: Store) -> str:
    """Return text that no author can know, and that changes with any bot. Submissions need it."""
    if not _submissions(field):
        return ""
    versions = sorted(one.identity for one in field if not one.code.is_reference)
    return f"{derive_seed('salt', store.secret() or secrets.token_hex(), *versions):x}"


def warn_if_guessable(seed: int, field: Sequence[Entrant]) -> None:
    """Warn of a small seed. Bots given as files keep it, so their author can repeat a game."""
    if seed < _GUESSABLE_SEEDS and strangers(field):
        logger.warning(
            "The seed %d could be guessed. That is fine for bots of your own. Enter other "
            "people's with `arena submit`, or leave the seed out.",
            seed,
        )


def with_lots_drawn(config: Config) -> Config:
    """Order by lot the bots that nobody has seeded."""
    unseeded = set(config.unseeded)

    def lot(name: str) -> int:
        return derive_seed("lots", config.seed, name) if name in unseeded else -1

    return replace(config, bots=tuple(sorted(config.bots, key=lambda bot: lot(bot.name))))


def remember(run: RunRecord, store: Store) -> None:
    """Note the first play of a seed, wherever the run is kept. A run never creates a store."""
    assert run.seed is not None
    note = _note(run.seed, store)
    with suppress(OSError):
        if run.seed >= _GUESSABLE_SEEDS and store.home.is_dir() and not note.exists():
            private_folder(note.parent)
            write_private(note, msgspec.json.encode(_Play.of(run)))


def _submissions(field: Sequence[Entrant]) -> list[Entrant]:
    return [one for one in field if one.code.number]


def _plays_of(seed: int, store: Store, folders_of_runs: Iterable[Path]) -> Iterator[_Play]:
    runs = [file.parent for folder in folders_of_runs for file in folder.glob(f"*/{RUN_FILE}")]
    with suppress(OSError):
        note = _note(seed, store).read_bytes()
        try:
            yield msgspec.json.decode(note, type=_Play)
        except (msgspec.DecodeError, UnicodeError):  # release 1.1 noted the run's folder
            yield _play_in(Path(os.fsdecode(note)), seed) or _Play()
    yield from filter(None, (_play_in(run, seed) for run in runs))


def _play_in(folder: Path, seed: int) -> _Play | None:
    with suppress(ArenaError, OSError, ValueError):
        if (run := read_run(folder)) and run.seed == seed:
            return _Play.of(run)
    return None


def _note(seed: int, store: Store) -> Path:
    return store.home / "seeds" / hashlib.sha256(f"used {seed}".encode()).hexdigest()
