"""What a program builds once, and passes to all that it asks of the arena."""

import copy
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from arena.catalog.catalog import Catalog
from arena.catalog.store import Store, default_home
from arena.catalog.trust import Trust
from arena.log.files import RESULTS
from arena.plugins.manager import Plugins

if TYPE_CHECKING:
    from arena.catalog.vetting import Vetting


class Context:
    """The store, the catalog, the plugins and the folder for new runs.

    Each function of the API builds a default one unless it is given one. A program that makes
    many calls, or holds two contests, builds its own. Threads may share it.

    Args:
        home: where submissions are stored; by default `$ARENA_HOME`, or the user's data folder.
        results: where a run goes if no folder is named; by default `results`.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        results: str | os.PathLike[str] = RESULTS,
    ) -> None:
        self.store = Store(Path(home).expanduser().absolute() if home else default_home())
        self.results = Path(results)
        self.trust = Trust(self.store.home)  # it stays the user's, whatever store a run brings

    def with_store(self, home: Path) -> "Context":
        other = copy.copy(self)
        other.store = Store(home)
        vars(other).pop("catalog", None)
        return other

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.store)

    @property
    def vetting(self) -> "Vetting":
        # It loads the sandbox, which a command that only reads has no use for.
        from arena.catalog.vetting import Vetting

        return Vetting(self.catalog, self.trust)

    @cached_property
    def plugins(self) -> Plugins:
        """The installed plugins, loaded on first use."""
        return Plugins.installed()
