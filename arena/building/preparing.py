"""Turns a bot that was asked for into an entrant whose code cannot change under it."""

import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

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
from arena.catalog.entrants import Entrant
from arena.catalog.folders import read_code
from arena.catalog.snapshots import copy_code, digest_of, keep_snapshot
from arena.errors import ArenaError
from arena.files import copy_tree
from arena.limits import Level
from arena.log.config import BotSpec
from arena.temporary import TemporaryFolder


class Preparer(ExitStack):
    """Makes a private copy of each bot's code. Its entrants can be started until it is closed.

    `secrets` are left out of every copy. `level` is the one in force. Below strict, bots could
    write to their own files, so those in the store are copied too.
    """

    def __init__(self, catalog: Catalog, secrets: Iterable[Path], level: Level) -> None:
        super().__init__()
        self._catalog, self._level = catalog, level
        self._folder = self.enter_context(TemporaryFolder("padan-code-")).path
        self._secrets = {path.resolve() for path in (self._folder, *secrets, catalog.store.home)}
        self._at_paths: dict[Code, Code] = {}

    def entrant(self, bot: BotSpec) -> Entrant:
        code = self._code(bot)
        return Entrant(bot.name, code, code.options | bot.options)

    def read_only(self, code: Code) -> Code:
        """Return `code` where the bot's writes cannot reach it. Its folder must hold only it."""
        if self._level == "strict":
            return code
        draft = copy_tree(code.root, self._draft({}))
        return replace(code, root=str(keep_snapshot(draft, self._folder)))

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
        return self._kept(replace(code, root=str(self._draft(parts))))

    def _draft(self, parts: Mapping[str, Path], to_build: bool = False) -> Path:
        """Copy each file or folder to its name in a new folder. The name "" is the top."""
        draft = Path(tempfile.mkdtemp(dir=self._folder))
        for name, source in parts.items():
            copy_code(source, draft / name, self._secrets, to_build)
        return draft

    def _at_path(self, code: Code, name: str) -> Code:
        path = Path(code.root)
        package, code = as_package_if_need_be(code)
        draft = self._draft({path.name if path.is_file() else package: path}, bool(code.build))
        code = replace(code, root=str(draft))
        imports = imports_of(code)
        make_readable(code, imports)
        if self._level != "none":  # where it imports whatever the arena can
            code, _ = add_editable_libraries(code, imports.outside, self._secrets, with_bots=True)
        if code.build:
            code = self._compiled(replace(code, source_digest=digest_of(draft)), name)
        return self._kept(code)

    def _compiled(self, code: Code, name: str) -> Code:
        strict = self._level == "strict"
        try:
            return compile_in_place(code, WorkArea(self._folder, strict), self._catalog.store.home)
        except ArenaError as error:
            raise type(error)(f"{name}: {error}", error.detail) from None

    def _kept(self, code: Code) -> Code:
        root = keep_snapshot(Path(code.root), self._folder)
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
            return self.enter_context(self._catalog.store.staging())
        return None
