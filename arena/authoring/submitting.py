"""`arena submit`: fetch, install and check a bot, and only then enter it."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.authoring import sources
from arena.authoring.checking import REPEATS, Check
from arena.authoring.installing import install
from arena.authoring.names import require_free_name
from arena.errors import ArenaError, UsageError
from arena.plugins.catalog import Catalog
from arena.plugins.snapshots import digest_of
from arena.plugins.store import Store
from arena.sandbox.limits import Level, Limits
from arena.text import gist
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
        store, shown = Store(), sources.without_password(source)
        with store.staging() as staging:
            work = staging.resolve()
            code = work / "code"
            try:
                files = sources.fetch(source, work)
                try:
                    layout = install(files, code, self.command, self.name, self.level == "strict")
                except UsageError as error:  # the submission's fault, not the command line's
                    raise ArenaError(str(error)) from None
            except OSError as error:
                raise ArenaError(f"Its files cannot be read or copied: {error.strerror}.") from None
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
