"""From a bot that was asked for to an entrant whose code cannot change under it."""

from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from arena.building.adapting import (
    add_editable_libraries,
    as_package_if_need_be,
    imports_of,
    make_readable,
)
from arena.building.commands import compile_in_place
from arena.building.work_area import WorkArea
from arena.catalog.catalog import Catalog
from arena.catalog.code import SUBMITTED, Code
from arena.catalog.entrants import BotSpec, Entrant
from arena.catalog.folders import read_code
from arena.catalog.snapshots import Snapshots, digest_of
from arena.errors import ArenaError
from arena.sandbox.levels import level_in_force
from arena.sandbox.limits import Level
from arena.temporary import TemporaryFolder


class Preparer:
    """Its entrants can be started until it is closed.

    `secrets` are left out of every copy. Below the `level` strict, bots could write to their
    own files, so those in the store are copied too.
    """

    def __init__(self, catalog: Catalog, secrets: Iterable[Path], level: Level) -> None:
        self._catalog, self._level = catalog, level
        self._stack = ExitStack()
        self._folder = self._stack.enter_context(TemporaryFolder("padan-code-")).path
        self._snapshots = Snapshots(self._folder, [*secrets, catalog.store.home])
        self._at_paths: dict[Code, Code] = {}

    def entrant(self, bot: BotSpec) -> Entrant:
        return Entrant(bot.name, self._code(bot), bot.options)

    def read_only(self, code: Code) -> Code:
        """`code`, whose folder holds nothing else, where the bot's writes cannot reach that."""
        if self._level == "strict":
            return code
        return replace(code, root=str(self._snapshots.take_whole(Path(code.root))))

    def close(self) -> None:
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def _code(self, bot: BotSpec) -> Code:
        if bot.bot is not None:
            code = self._catalog.find_pinned(bot.bot)
            if code.origin == SUBMITTED:
                return self.read_only(self._stored(code))
            parts = {path.name: path for path in self._catalog.files_of(code)}
        elif bot.path is not None:
            code = read_code(Path(bot.path), bot.command, bot.name)
            if code not in self._at_paths:
                self._at_paths[code] = self._at_path(code, bot.name)
            return self._at_paths[code]
        else:
            code, parts = Code(bot.name, command=bot.command), {}
        return self._kept(replace(code, root=str(self._snapshots.draft(parts))))

    def _at_path(self, code: Code, name: str) -> Code:
        path, snapshots = Path(code.root), self._snapshots
        package, code = as_package_if_need_be(code)
        draft = snapshots.draft({path.name if path.is_file() else package: path}, bool(code.build))
        code = replace(code, root=str(draft))
        imports = imports_of(code)
        make_readable(code, imports)
        if self._level != "none":  # where it imports whatever the arena can
            code, _ = add_editable_libraries(
                code, imports.outside, snapshots.secrets, with_bots=True
            )
        if code.build:
            code = self._compiled(replace(code, source_digest=digest_of(draft)), name)
        return self._kept(code)

    def _compiled(self, code: Code, name: str) -> Code:
        strict = level_in_force(self._level, [name]) == "strict"
        try:
            return compile_in_place(code, WorkArea(self._folder, strict), self._catalog.store.home)
        except ArenaError as error:
            raise type(error)(f"{name}: {error}", error.detail) from None

    def _kept(self, code: Code) -> Code:
        root = self._snapshots.keep(Path(code.root))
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
