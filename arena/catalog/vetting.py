"""Decides whose code may run on a machine that has no `strict` sandbox."""

import logging
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from arena.catalog.catalog import Catalog
from arena.catalog.code import SUBMITTED
from arena.catalog.folders import is_url
from arena.catalog.trust import Trust
from arena.errors import ArenaError, UsageError
from arena.limits import Level
from arena.log.config import BotSpec, Config
from arena.sandbox.backend import STRICT_IS_USUAL, strict_obstacle
from arena.text import printable, shell_word, without_password

logger = logging.getLogger(__name__)

_OPTING_OUT = (
    "To run it all the same, with access to your files and network, set `sandbox: process` in a "
    "config that you trust. A command that plays no config takes --sandbox process."
)


class Vetting(NamedTuple):
    catalog: Catalog
    trust: Trust

    def level_for(
        self,
        wanted: Level,
        bots: Iterable[BotSpec],
        config_file: str | None = None,
        stored_in: Path | None = None,
    ) -> Level:
        """Return the level to run at: `process` for want of `strict`, if all the bots are trusted.

        Raises if one is not, so call this before any is built. A lower level that is `wanted` by
        a file or a stored run, which anyone may have written, counts only if that is trusted.
        """
        if (obstacle := strict_obstacle()) is None:
            return wanted
        source = stored_in or (Path(config_file) if config_file else None)
        # On Linux it is organisers who lack Landlock, and a config that they name decides.
        claimant = stored_in if STRICT_IS_USUAL else source
        if wanted != "strict" and (claimant is None or self.trust.covering(claimant)):
            return wanted
        for bot in bots:
            # A command can do anything, so whoever wrote it down must be trusted too.
            if bot.command and source:
                self._require_own(source)
            if bot.bot is not None:
                self._require_known(bot.bot, source if wanted != "strict" else None)
            elif bot.path is not None and is_url(bot.path):
                refuse_stranger(without_password(bot.path))
            elif bot.path is not None:
                self._require_own(Path(bot.path))
        if STRICT_IS_USUAL:
            logger.warning(
                "The strict sandbox is not available: %s. The bots run under `process`.", obstacle
            )
        return "process"

    def note_new_run(self, config: Config, folder: Path) -> None:
        """Trust a run that has just been made, if it could not otherwise be resumed."""
        if strict_obstacle() and (
            config.sandbox != "strict" or any(b.command for b in config.bots)
        ):
            with suppress(OSError, ArenaError):
                self.trust.add(folder)

    def _require_known(self, name: str, claimant: Path | None) -> None:
        code = self.catalog.find_pinned(name)
        if code.origin == SUBMITTED:
            # Not by the folders around it: the store may lie in one that is trusted.
            if not self.trust.has(Path(code.root)):
                mend = f"If you chose its sandbox yourself: arena trust {shell_word(claimant)}"
                refuse_stranger(f"The submission {code.label}", mend if claimant else "")
        elif not code.is_reference and code.root:
            self._require_own(Path(code.root))

    def _require_own(self, path: Path) -> None:
        if self.trust.covering(path):
            return
        if not _is_called_own(path):
            refuse_stranger(str(path), f"If it is your own: arena trust {shell_word(path)}")
        self.trust.add(path)


def require_strict(wanted: Level, what: str) -> None:
    """Raise if `what`, which is other people's code, cannot have the `strict` that is wanted."""
    if wanted == "strict" and strict_obstacle():
        refuse_stranger(what)


def refuse_stranger(what: str, mend: str = "") -> NoReturn:
    raise UsageError(
        f"{what} is not run, since it is not known to be your own, and the strict sandbox is not "
        f"available: {strict_obstacle()}.",
        "\n".join(filter(None, [mend, _OPTING_OUT])),
    )


def _is_called_own(path: Path) -> bool:
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        return False
    sys.stderr.write(
        "\rThis machine has no sandbox that keeps a bot from your files and your network.\n"
        f"Is {printable(str(path))} your own, or do you trust it as if it were? [y/N] "
    )
    sys.stderr.flush()
    with suppress(UnicodeError):
        return sys.stdin.readline().strip().lower() in ("y", "yes")
    return False
