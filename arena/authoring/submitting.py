"""`arena submit`: fetch, install and check a bot, and only then enter it."""

import os
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from arena.authoring import sources
from arena.authoring.checking import REPEATS, Check
from arena.authoring.installing import install
from arena.authoring.names import require_free_name
from arena.errors import ArenaError, UsageError
from arena.plugins.catalog import Catalog
from arena.plugins.folders import Layout
from arena.plugins.snapshots import digest_of
from arena.plugins.store import Store, arena_home
from arena.sandbox.limits import Level, Limits
from arena.text import gist, printable
from arena.tournament.entrants import Entrant


@dataclass
class Desk:
    """Takes one batch of submissions."""

    level: Level
    limits: Limits
    name: str = ""
    by_file: bool = False
    command: Sequence[str] = ()
    allow_unrepeatable: bool = False
    dry_run: bool = False
    _sources_by_name: dict[str, str] = field(default_factory=dict)

    def submit(self, source: str) -> str:
        """The label that the bot was entered under; or raise, with the store as it was."""
        store, shown = Store(), printable(sources.without_password(source))
        with store.staging() as staging:
            code = staging.resolve() / "code"
            layout = self._install(source, code)
            name = self.name or (sources.stem_of(source) if self.by_file else layout.name)
            name = unicodedata.normalize("NFC", name.strip())
            require_free_name(name, Catalog())
            if earlier := self._sources_by_name.get(name):
                raise ArenaError(
                    f"{earlier} has just been entered under the same name, '{name}'. Use "
                    "--by-file to name each bot after its file, or submit this one with --name."
                )
            self._check(Entrant(name, layout.program(code, digest_of(code)), {}))
            self._sources_by_name[name] = shown
            return name if self.dry_run else store.add(name, shown, layout, code).label

    def _install(self, source: str, code: Path) -> Layout:
        if not sources.is_url(source) and not os.path.exists(source):
            raise UsageError(f"{source} does not exist. Check the path.")
        try:
            files = sources.fetch(source, code.parent, self.command)
            layout = install(files, code, self.command, self.name, self.level == "strict")
            msgspec.json.encode(layout)  # raises on a file name that is not UTF-8
        except UsageError as error:  # the submission's fault, not the command line's
            raise ArenaError(str(error)) from None
        except OSError as error:
            raise ArenaError(f"Its files cannot be copied: {error.strerror or error}.") from None
        except ValueError:
            raise ArenaError("A name in it is not plain UTF-8 text. Rename it.") from None
        program = os.path.realpath(layout.command[0]) if layout.command else ""
        if program.startswith(os.path.realpath(arena_home()) + os.sep):
            raise ArenaError("Its command is another submission's program. Name one of its own.")
        return layout

    def _check(self, entrant: Entrant) -> None:
        for step in Check(entrant, self.level, self.limits).steps():
            if step.failure and step.title == REPEATS:
                if not self.allow_unrepeatable:
                    raise ArenaError(
                        "It does not repeat itself under one seed. Draw randomness from the "
                        "seed, or submit with --allow-unrepeatable.",
                        step.failure,
                    )
            elif step.failure:
                raise ArenaError(
                    f"It fails the check '{step.title}': {gist(step.failure)}", step.failure
                )
