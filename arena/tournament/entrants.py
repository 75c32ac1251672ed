"""From the config's bots to code that is ready to start."""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from arena.log.reading import RESULTS
from arena.log.records import BotRecord
from arena.plugins.catalog import Catalog
from arena.plugins.folders import Layout, read_layout, snapshot_program
from arena.plugins.program import Program
from arena.plugins.snapshots import Snapshots
from arena.plugins.store import arena_home
from arena.tournament.config.model import BotSpec


class Entrant(msgspec.Struct, frozen=True):
    name: str
    program: Program
    options: dict[str, Any]

    def record(self) -> BotRecord:
        program = self.program
        parts = [program.digest, program.entry, program.command, self.options]
        identity = hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()
        return BotRecord(program.digest, identity)


@contextmanager
def prepared(bots: Iterable[BotSpec], secrets: Iterable[Path] = ()) -> Iterator[list[Entrant]]:
    """The bots' code, copied apart from `secrets` for as long as the block lasts."""
    catalog = Catalog()
    with tempfile.TemporaryDirectory(prefix="padan-code-", ignore_cleanup_errors=True) as folder:
        snapshots = Snapshots(Path(folder).resolve(), [*secrets, arena_home(), RESULTS])
        yield [Entrant(bot.name, _program(bot, catalog, snapshots), bot.options) for bot in bots]


def strangers(entrants: Iterable[Entrant]) -> list[str]:
    """The names of those that are not the arena's own."""
    return [entrant.name for entrant in entrants if not entrant.program.reference]


def _program(bot: BotSpec, catalog: Catalog, snapshots: Snapshots) -> Program:
    if bot.bot is not None:
        return catalog.find(bot.bot).program(snapshots)
    if bot.path is None:
        root = snapshots.take({})
        return Layout(bot.name, command=bot.command).program(root, root.name)
    path = Path(bot.path)
    return snapshot_program(path, read_layout(path, bot.command, bot.name), snapshots)
