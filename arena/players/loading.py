"""Imports a Python bot. This runs its code, so it belongs in the bot's own process."""

import importlib
import importlib.util
import os
import random
import sys
from functools import reduce
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

import pluggy

import arena
from arena.catalog.code import Code
from arena.limits import Limits
from arena.players.faults import NotABot
from arena.players.own_modules import importable_names
from arena.plugins.bot import Bot
from arena.plugins.hooks import PROJECT, BotHooks
from arena.text import printable


class BotFactory:
    """Loads a bot's code once, and builds a bot from it for each game."""

    def __init__(self, code: Code) -> None:
        self._name = code.entry_name
        manager = pluggy.PluginManager(PROJECT)
        manager.add_hookspecs(BotHooks)
        arena.__all__ = arena._FOR_BOTS  # `from arena import *` should not load the runner
        _seed_global_generators(0)
        target = _import(code)
        if not _is_bot_class(target):
            manager.register(target)
        self._hook = manager.hook.padan_create_bot
        self._class = None if self._hook.get_hookimpls() else _bot_class(target, code)

    def create(self, options: dict[str, Any], seed: int, limits: Limits) -> Bot:
        _seed_global_generators(seed)
        Bot.limits = limits  # on the class, so that a bot's own attribute of that name wins
        Bot._next_seed = seed
        try:
            if self._class is None:
                bot = self._hook(name=self._name, options=options)
            else:
                bot = self._class(**options)
        finally:
            Bot._next_seed = None
        if not isinstance(bot, Bot):
            raise NotABot(f"padan_create_bot returned {bot!r}; it must return an arena.Bot")
        return bot


def origin_of(bot: Bot, code: Code) -> str:
    """Return the bot's class as `FILE:CLASS`, or as `MODULE:CLASS` if it is not in its files."""
    module = type(bot).__module__
    file = str(getattr(sys.modules.get(module), "__file__", ""))
    place = os.path.relpath(file, code.root) if file.startswith(code.root + os.sep) else module
    return printable(f"{place.replace(os.sep, '/')}:{type(bot).__name__}")[:300]


def _seed_global_generators(seed: int) -> None:
    # Many bots call `random.choice` in place of `self.rng.choice`; let theirs repeat too.
    random.seed(seed + 1)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)


def _is_bot_class(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Bot)


def _bot_class(target: Any, code: Code) -> type[Bot]:
    candidates, file = [target], os.path.basename(getattr(target, "__file__", None) or code.entry)
    if isinstance(target, ModuleType):
        classes = {value for value in vars(target).values() if _is_bot_class(value)} - {Bot}
        own = {cls for cls in classes if cls.__module__ == target.__name__} or classes
        # A base class beside the bot that extends it is not a second bot.
        candidates = [cls for cls in own if not any(cls in other.__mro__[1:] for other in own)]
    if len(candidates) == 1 and _is_bot_class(candidates[0]):
        bot_class: type[Bot] = candidates[0]
        return bot_class
    if len(candidates) > 1:
        names = ", ".join(sorted(cls.__name__ for cls in candidates))
        raise NotABot(f"{file} defines several bots ({names}); keep one in the file")
    raise NotABot(f"{file} gives no bot; define a subclass of arena.Bot there")


def import_folder(code: Code) -> str | None:
    """Return where the bot's imports start; None for a single file, which has nothing beside it."""
    if code.entry_is_file and not code.import_dir:
        return None
    return os.path.normpath(os.path.join(code.root, code.import_dir))


def _import(code: Code) -> Any:
    if folder := import_folder(code):
        _put_first(folder)
    path = os.path.join(code.root, code.entry if code.entry_is_file else f"{code.entry}.py")
    taken = code.entry in sys.stdlib_module_names or code.entry == "arena"
    if code.entry_is_file or (taken and os.path.isfile(path)):
        # Under a name of our own: the file may be called random.py, or MY-BOT.PY.
        name = f"padan_bot_{code.digest[:12]}"
        loader = SourceFileLoader(name, path)
        spec = importlib.util.spec_from_file_location(name, path, loader=loader)
        assert spec
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        loader.exec_module(module)
        return module
    module_name, _, attribute = code.entry.partition(":")
    module = importlib.import_module(module_name)
    return reduce(getattr, attribute.split("."), module) if attribute else module


def _put_first(folder: str) -> None:
    """Let the bot's own modules and libraries win over any of the same name, even loaded ones."""
    sys.path[:] = [folder, *(path for path in sys.path if path != folder)]
    own = importable_names(folder) - sys.stdlib_module_names - {"arena"}
    for top in own & sys.modules.keys():
        if not (getattr(sys.modules[top], "__file__", None) or "").startswith(folder + os.sep):
            for name in [name for name in sys.modules if name.partition(".")[0] == top]:
                del sys.modules[name]
