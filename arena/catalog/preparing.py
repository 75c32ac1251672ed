"""From a bot that was asked for to an entrant whose code cannot change under it."""

from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from arena.catalog.catalog import Catalog
from arena.catalog.code import SUBMITTED, Code
from arena.catalog.entrants import BotSpec, Entrant
from arena.catalog.folders import read_code
from arena.catalog.snapshots import Snapshots, digest_of
from arena.errors import ArenaError
from arena.temporary import TemporaryFolder


class Preparer:
    """Its entrants can be started until it is closed.

    `secrets` are left out of every copy. Unless bots are `confined`, they could write to their
    own files, so those in the store are copied too.
    """

    def __init__(self, catalog: Catalog, secrets: Iterable[Path], confined: bool) -> None:
        self._catalog, self._confined = catalog, confined
        self._stack = ExitStack()
        folder = self._stack.enter_context(TemporaryFolder("padan-code-"))
        self._snapshots = Snapshots(folder.path, [*secrets, catalog.store.home])

    def entrant(self, bot: BotSpec) -> Entrant:
        return Entrant(bot.name, self._code(bot), bot.options)

    def read_only(self, code: Code) -> Code:
        """`code`, whose folder holds nothing else, where the bot's writes cannot reach that."""
        if self._confined:
            return code
        return replace(code, root=str(self._snapshots.take_whole(Path(code.root))))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._stack.close()

    def _code(self, bot: BotSpec) -> Code:
        if bot.bot is not None:
            code = self._catalog.find_pinned(bot.bot)
            if code.origin == SUBMITTED:
                return self.read_only(self._stored(code))
            parts = {path.name: path for path in self._catalog.files_of(code)}
        elif bot.path is not None:
            path = Path(bot.path)
            code = read_code(path, bot.command, bot.name)
            parts = {path.name if path.is_file() else "": path}
        else:
            code, parts = Code(bot.name, command=bot.command), {}
        root = self._snapshots.take(parts)
        return replace(code, root=str(root), digest=root.name)

    def _stored(self, code: Code) -> Code:
        if self._holder:
            code = self._catalog.store.hold(code.label, self._holder)
        digest = digest_of(Path(code.root))
        if code.digest not in ("", digest):
            raise ArenaError(
                f"The files of {code.label} in {code.root} have changed since it was submitted. "
                "Restore them, or submit the bot again as a new version."
            )
        return replace(code, digest=digest)

    @cached_property
    def _holder(self) -> TemporaryFolder | None:
        with suppress(OSError):  # a store that may only be read can still be played from
            return self._stack.enter_context(self._catalog.store.staging())
        return None
