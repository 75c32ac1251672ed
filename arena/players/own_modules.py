"""Keeps apart the modules of bots that share one interpreter."""

import os
import sys
from importlib.machinery import all_suffixes
from types import ModuleType


class OwnModules:
    """One bot's modules. While it is entered, imports find these and no other bot's.

    Entering and leaving happen at every move, so they look through `sys.modules` only if they must.
    """

    def __init__(self, root: str, import_folder: str | None) -> None:
        self._root = root + os.sep
        self._path = [*filter(None, [import_folder]), *sys.path]
        self._names = importable_names(import_folder) if import_folder else set()
        self._names -= {"arena", *(sys.stdlib_module_names & sys.modules.keys())}
        self._own: dict[str, ModuleType] = {}
        self._hidden: dict[str, ModuleType] = {}
        self._count = 0

    def enter(self) -> None:
        modules = sys.modules
        self._path, sys.path = sys.path, self._path
        if not modules.keys().isdisjoint(self._names):
            clashing = [name for name in modules if name.partition(".")[0] in self._names]
            self._hidden = {name: modules.pop(name) for name in clashing}
        modules.update(self._own)
        self._count = len(modules)

    def leave(self) -> None:
        modules = sys.modules
        self._path, sys.path = sys.path, self._path
        if len(modules) != self._count:
            self._own = {name: one for name, one in list(modules.items()) if self._owns(name, one)}
        for name in self._own:
            modules.pop(name, None)
        if self._hidden:
            modules.update(self._hidden)
            self._hidden = {}

    def _owns(self, name: str, module: object) -> bool:
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        return name.partition(".")[0] in self._names or str(file).startswith(self._root)


def importable_names(folder: str) -> set[str]:
    with os.scandir(folder) as entries:
        return {
            entry.name.partition(".")[0]
            for entry in entries
            if entry.name.endswith(tuple(all_suffixes()))
            or (entry.is_dir() and "." not in entry.name)
        }
