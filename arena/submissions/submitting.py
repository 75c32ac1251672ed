"""`arena submit`: fetch, install and check a bot, and only then enter it."""

import os
import unicodedata
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from arena.catalog.catalog import Catalog
from arena.catalog.code import Code
from arena.catalog.entrants import Entrant
from arena.catalog.preparing import Preparer
from arena.catalog.snapshots import digest_of
from arena.errors import ArenaError, UsageError
from arena.limits import Limits
from arena.progress import Status
from arena.sandbox.failures import SandboxFailure, shortage_behind
from arena.sandbox.limits import Level
from arena.submissions import sources
from arena.submissions.checking import REPEATS, Check
from arena.submissions.names import require_free_name
from arena.text import gist, printable


class SubmitResult(msgspec.Struct, frozen=True, kw_only=True):
    """What became of one source."""

    name: str = ""
    source: str
    status: Literal["entered", "passed", "refused"]
    """`passed` stands for `entered` in a dry run."""
    label: str | None = None
    """Such as `mine@2`, if it was entered."""
    reason: str = ""
    """Why it was refused, in one line."""
    detail: str = ""
    """More on that, such as the bot's traceback."""


@dataclass(kw_only=True)
class Submitter:
    """Takes one batch of submissions."""

    catalog: Catalog
    level: Level
    limits: Limits
    name: str = ""
    by_file: bool = False
    command: Sequence[str] = ()
    allow_unrepeatable: bool = False
    dry_run: bool = False
    progress: bool = False
    _sources_by_name: dict[str, str] = field(default_factory=dict)

    def submit(self, source: str) -> SubmitResult:
        """Enter the bot; or raise, with the store as it was."""
        store, shown = self.catalog.store, printable(sources.without_password(source))
        with store.staging() as staging, closing(Status(self.progress)) as status:
            status.show(f"{shown}: installing")
            code = self._install(source, staging.path / "code")
            name = self.name or (sources.stem_of(source) if self.by_file else code.name)
            name = unicodedata.normalize("NFC", name.strip())
            require_free_name(name, self.catalog)
            if earlier := self._sources_by_name.get(name):
                raise ArenaError(
                    f"{earlier} has just been entered under the same name, '{name}'. Use "
                    "--by-file to name each bot after its file, or submit this one with --name."
                )
            self._check(name, code, status)
            self._sources_by_name[name] = shown
            if self.dry_run:
                return SubmitResult(name=name, source=shown, status="passed")
            label = store.add(name, shown, code).label
            return SubmitResult(name=name, source=shown, status="entered", label=label)

    def submit_or_refuse(self, source: str) -> SubmitResult:
        """Raises only for a failure of the machine, which is no reason to refuse anyone."""
        try:
            return self.submit(source)
        except SandboxFailure:
            raise
        except ArenaError as error:
            shown = printable(sources.without_password(source))
            return SubmitResult(
                source=shown, status="refused", reason=str(error), detail=error.detail
            )

    def _install(self, source: str, root: Path) -> Code:
        from arena.submissions.installing import install  # slow to load, and a run needs none of it

        if not sources.is_url(source) and not os.path.exists(source):
            raise UsageError(f"{source} does not exist. Check the path.")
        home = self.catalog.store.home.resolve()
        try:
            files = sources.fetch(source, root.parent, self.command, home)
            code = install(files, root, self.command, self.name, self.level == "strict")
            msgspec.json.encode(replace(code, root=""))  # raises on a name that is not UTF-8
        except UsageError as error:  # the submission's fault, not the command line's
            raise ArenaError(str(error)) from None
        except OSError as error:
            if shortage_behind(error):
                raise SandboxFailure(
                    f"{error.strerror}, while installing under {home}. That is this machine's "
                    "fault: mend it, and submit again."
                ) from None
            raise ArenaError(f"Its files cannot be copied: {error.strerror or error}.") from None
        except ValueError:
            raise ArenaError("A name in it is not plain UTF-8 text. Rename it.") from None
        if code.command and os.path.realpath(code.command[0]).startswith(f"{home}{os.sep}"):
            raise ArenaError("Its command is another submission's program. Name one of its own.")
        return replace(code, root=str(root), digest=digest_of(root))

    def _check(self, name: str, code: Code, status: Status) -> None:
        with Preparer(self.catalog, (), confined=self.level == "strict") as preparer:
            entrant = Entrant(name, preparer.read_only(code), {})
            for step in Check(entrant, self.level, self.limits, status.show).steps():
                if step.failure and step.title != REPEATS:
                    raise ArenaError(
                        f"It fails the check '{step.title}': {gist(step.failure)}", step.failure
                    )
                if step.failure and not self.allow_unrepeatable:
                    raise ArenaError(
                        "It does not repeat itself under one seed. Draw randomness from the "
                        "seed, or submit with --allow-unrepeatable.",
                        step.failure,
                    )
