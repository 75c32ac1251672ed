"""From the config's bots to code that is ready to start."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.log.reading import RESULTS
from arena.plugins.catalog import Catalog
from arena.plugins.folders import Layout, read_layout, snapshot_program
from arena.plugins.program import Program
from arena.plugins.snapshots import Snapshots
from arena.plugins.store import arena_home
from arena.tournament.config.model import BotSpec
from arena.tournament.entrants import Entrant


@contextmanager
def prepared(bots: Iterable[BotSpec], secrets: Iterable[Path] = ()) -> Iterator[list[Entrant]]:
    """The bots' code, copied apart from `secrets` for as long as the block lasts."""
    catalog = Catalog()
    with tempfile.TemporaryDirectory(prefix="padan-code-", ignore_cleanup_errors=True) as folder:
        snapshots = Snapshots(Path(folder).resolve(), [*secrets, arena_home(), RESULTS])
        yield [Entrant(bot.name, _program(bot, catalog, snapshots), bot.options) for bot in bots]


def _program(bot: BotSpec, catalog: Catalog, snapshots: Snapshots) -> Program:
    if bot.bot is not None:
        return catalog.find(bot.bot).program(snapshots)
    if bot.path is None:
        root = snapshots.take({})
        return Layout(bot.name, command=bot.command).program(root, root.name)
    path = Path(bot.path)
    return snapshot_program(path, read_layout(path, bot.command, bot.name), snapshots)
