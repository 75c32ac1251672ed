"""A bot that is ready to be checked, and what is known of how it came."""

from pathlib import Path
from typing import NamedTuple

from arena.catalog.code import Code
from arena.errors import ArenaError


class HandIn(NamedTuple):
    code: Code
    own_files: frozenset[str] | None = None
    """The files under its root that its author wrote, if libraries lie there too."""
    requirements: str = "its dependencies"
    """Where its author lists libraries."""
    notes: tuple[str, ...] = ()
    left_behind: Path | None = None
    """A package's source, which may hold files that its wheel lacks."""
    reference_import: str = ""
    """Where it imports the reference bots, such as "bot.py, line 1"."""
    index_failure: ArenaError | None = None
    """Why its libraries could not be installed, if it is tried without them."""
