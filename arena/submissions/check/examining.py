"""Installs and checks one bot. `check` and `submit` both do it here, so they always agree."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

from msgspec.structs import replace

from arena.building.adapting import imports_of
from arena.building.preparing import Preparer
from arena.building.work_area import WorkArea
from arena.catalog.code import Code
from arena.catalog.entrants import Entrant
from arena.catalog.folders import is_url, read_code
from arena.catalog.snapshots import size_of
from arena.config.contest import Contest
from arena.context import Context
from arena.errors import ArenaError, UsageError
from arena.limits import Level, Limits
from arena.log.config import BotSpec
from arena.sandbox.build_step import StepRunner
from arena.sandbox.failures import SandboxFailure
from arena.submissions import reference_code
from arena.submissions.check.checking import INSTALLS, Check, CheckResult, CheckStep
from arena.submissions.check.games import CheckGames
from arena.submissions.hand_in import HandIn
from arena.submissions.sources import stem_of
from arena.temporary import TemporaryFolder
from arena.text import megabytes, printable, without_password

_COPIES, _TOOLS_BYTES = 4, 256 * 2**20
"""The most copies of a bot that an installation holds, and the room for its build tools."""
_OFFLINE_NOTE = (
    "The package index cannot be reached, so the bot was checked where it lies, with this "
    "machine's libraries. Its installation is untested."
)


def shown(source: str) -> str:
    return printable(without_password(source))


@dataclass(frozen=True)
class Examiner:
    """Installs and checks bots under one set of rules. Threads may share it."""

    context: Context
    level: Level
    limits: Limits
    plan: CheckGames
    show: Callable[[str], None]
    """Called with what is being done, many times a second. It may raise, to stop the work."""
    contest: Contest | None
    """The rules of entry. None for a bot that is examined outside any contest."""
    may_fetch_urls: bool = True
    room_bytes: int | None = None
    unpacking: StepRunner | None = None
    """These three are as in `WorkArea`."""
    lacks_strict: bool = False
    """Whether `level` is a lower one than was wanted, for trusted code."""

    def vetted(self, bots: Iterable[BotSpec]) -> "Examiner":
        """Return the examiner for these bots on this machine. Raises if one may not run here."""
        level = self.context.vetting.level_for(self.level, bots)
        return dataclasses.replace(self, level=level, lacks_strict=level != self.level)

    @property
    def forbids_reference_code(self) -> bool:
        return bool(self.contest and not self.contest.allow_reference_code)

    def install(self, source: str, work: Path, command: Sequence[str], wanted: str) -> HandIn:
        """Install a bot in the empty folder `work`. `wanted` chooses among a package's bots."""
        # Slow to load, and a run needs none of it.
        from arena.submissions.installing import Installer

        if not is_url(source) and not os.path.exists(source):
            raise UsageError(f"{source} does not exist. Check the path.")
        if not command and os.path.isfile(source) and not Path(source).suffix:
            raise UsageError(f"{source} is not a .py file. Say how to start it with --command.")
        next_measuring = 0.0

        def waiting() -> None:
            nonlocal next_measuring
            self.show(f"{shown(source)}: installing")
            if self.room_bytes is not None and monotonic() > next_measuring:
                self._require_room(work, _COPIES * self.room_bytes + _TOOLS_BYTES, "to install")
                next_measuring = monotonic() + 0.5

        waiting()
        strict = self.level == "strict"
        area = WorkArea(work, strict, waiting, self.may_fetch_urls, self.room_bytes, self.unpacking)
        home = self.context.store.home.resolve()
        secrets = [home, self.context.results.resolve(), work]
        hand_in = Installer(area, home, secrets, command, wanted).install(source)
        if self.room_bytes is not None:
            self._require_room(hand_in.code.root, self.room_bytes, "with its libraries")
        return self._apply_reference_rule(hand_in)

    @contextmanager
    def check_of(self, name: str, hand_in: HandIn, options: dict[str, Any]) -> Iterator[Check]:
        with Preparer(self.context.catalog, (), self.level) as preparer:
            yield self._check(Entrant(name, preparer.read_only(hand_in.code), options))

    def examine(self, bot: BotSpec, on_step: Callable[[CheckStep], object]) -> CheckResult:
        """Check a bot. A hand-in that cannot be installed fails at a step of its own."""
        with ExitStack() as stack:
            try:
                check, hand_in = stack.enter_context(self.ready(bot))
            except (UsageError, SandboxFailure):
                raise
            except ArenaError as error:
                failure = f"{error}\n\n{error.detail}".strip()
                on_step(step := CheckStep(INSTALLS, failure=failure))
                name = bot.name or stem_of(bot.path or "")
                return CheckResult(name, Code(name), (step,), str(error))
            result = check.run(hand_in, on_step)
        if hand_in.index_failure and "ModuleNotFoundError" in result.steps[-1].failure:
            raise hand_in.index_failure
        return result

    @contextmanager
    def ready(self, bot: BotSpec) -> Iterator[tuple[Check, HandIn]]:
        """Make a bot ready to be checked. One with a `path` is installed for the while."""
        index_failure = None
        if bot.path is not None:
            with TemporaryFolder("padan-code-") as work:
                installed = self._install_if_online(bot, bot.path, work.path)
                if isinstance(installed, HandIn):
                    name = bot.name or installed.code.name
                    with self.check_of(name, installed, bot.options) as check:
                        yield check, installed
                    return
            index_failure = installed
        with Preparer(self.context.catalog, [self.context.results], self.level) as preparer:
            entrant = preparer.entrant(bot)
            code = entrant.code
            hand_in = HandIn(code, notes=(_OFFLINE_NOTE,) if index_failure else ())
            if self.forbids_reference_code and not code.is_reference:
                found = reference_code.reference_import(imports_of(code).own_files, Path(code.root))
                hand_in = self._apply_reference_rule(hand_in._replace(reference_import=found))
            entrant = Entrant(bot.name or code.name, hand_in.code, entrant.options)
            yield self._check(entrant), hand_in._replace(index_failure=index_failure)

    def _require_room(self, folder: str | Path, most: int, how: str) -> None:
        if (size := size_of(folder)) > most:
            raise ArenaError(
                f"It takes {megabytes(size)} {how}, and there is room for "
                f"{megabytes(self.room_bytes or 0)}. Delete earlier versions, or use smaller "
                "libraries."
            )

    def _apply_reference_rule(self, hand_in: HandIn) -> HandIn:
        imports = f"It imports a reference bot at {hand_in.reference_import}."
        if self.forbids_reference_code and hand_in.reference_import:
            raise ArenaError(f"{imports} {reference_code.MEND}")
        if self.forbids_reference_code:
            return hand_in._replace(code=replace(hand_in.code, hides_reference_bots=True))
        if hand_in.reference_import:
            note = imports + ("" if self.contest else " A class's contest may refuse that.")
            return hand_in._replace(notes=(*hand_in.notes, note))
        return hand_in

    def _install_if_online(self, bot: BotSpec, path: str, work: Path) -> HandIn | ArenaError:
        """Install the bot, or return the index's failure if the bot can be tried where it lies."""
        from arena.building.libraries import IndexFailure

        try:
            return self.install(path, work, bot.command, bot.name)
        except IndexFailure as error:
            with suppress(UsageError):
                read_code(Path(path), bot.command, bot.name)
                return error
            raise error

    def _check(self, entrant: Entrant) -> Check:
        return Check(entrant, self.level, self.limits, self.plan, self.show, self.lacks_strict)
