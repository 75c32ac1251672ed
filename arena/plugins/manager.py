"""Loads and calls the trusted plugins that extend the arena itself."""

import logging
from collections.abc import Callable
from importlib import metadata
from typing import Any, Self

import pluggy

from arena.errors import ArenaError, UsageError
from arena.game import Rules
from arena.plugins.guarding import guard
from arena.plugins.hooks import PROJECT, ArenaHooks, BotHooks
from arena.text import find, suggest

logger = logging.getLogger(__name__)

_HOOKS = [name for name in vars(ArenaHooks) if name.startswith("padan_")]
_OFFERS: dict[str, tuple[str, Callable[[object], bool]]] = {
    "padan_variants": ("variant", lambda offer: isinstance(offer, Rules)),
    "padan_schedules": ("schedule", callable),
    "padan_formats": (
        "format",
        lambda offer: isinstance(offer, type) and hasattr(offer, "next_round"),
    ),
    "padan_rating_systems": ("rating system", callable),
}
"""For each hook that offers things by name: what it offers, and how to tell one."""


class Plugins:
    """The loaded plugins, called by pluggy's rules. One that fails is left out, with a warning."""

    def __init__(self) -> None:
        self._manager = pluggy.PluginManager(PROJECT)
        self._manager.add_hookspecs(ArenaHooks)
        self._offers: dict[tuple[str, ...], dict[str, Any]] = {}
        self._owners: dict[tuple[str, str], dict[str, None]] = {}
        """The plugins that offer each name, by hook and name."""

    @classmethod
    def installed(cls) -> Self:
        plugins = cls()
        # pluggy's own loader stops at the first failure and drops a second plugin of one name.
        for entry in metadata.entry_points(group=PROJECT):
            name = f"{entry.name} ({entry.dist.name if entry.dist else entry.value})"
            try:
                plugins.register(entry.load(), name)
            except (Exception, SystemExit) as error:
                logger.warning("The plugin %s was skipped: %r", name, error)
        return plugins

    def register(self, plugin: object, name: str) -> None:
        known = self._manager.is_registered(plugin)
        try:
            self._manager.register(plugin, name)
        except Exception:
            if not known:  # pluggy keeps the hooks that came before the bad one
                self._manager.unregister(plugin, name)
            raise
        self._offers.clear()
        for caller in self._manager.get_hookcallers(plugin) or ():
            for hook in caller.get_hookimpls():
                if hook.plugin is not plugin:
                    continue
                if caller.has_spec():
                    guard(hook, caller.name, self._acceptor(caller.name, name))
                elif not hook.optionalhook and not hasattr(BotHooks, caller.name):
                    mend = suggest(caller.name, _HOOKS)
                    logger.warning("The plugin %s has no hook %s. %s", name, caller.name, mend)

    def variants(self) -> dict[str, Rules]:
        return self._offered("padan_variants")

    def variant(self, name: str) -> tuple[str, Rules]:
        """Return the variant's own spelling of `name`, and its rules."""
        return self._choose(name, "padan_variants")

    def schedule(self, name: str) -> tuple[str, Any]:
        """Return the proper spelling of `name`, and the function or format that has it."""
        return self._choose(name, "padan_schedules", "padan_formats")

    def rating_system(self, name: str) -> tuple[str, Any]:
        return self._choose(name, "padan_rating_systems")

    def game_finished(self, game: object) -> None:
        self._manager.hook.padan_game_finished(game=game)

    def _acceptor(self, hook: str, plugin: str) -> Callable[[Any], Any]:
        """Return a function that checks a plugin's result of a hook, and notes its offers."""

        def accept(result: Any) -> Any:
            if hook not in _OFFERS or result is None:
                return result
            noun, fits = _OFFERS[hook]
            offers = dict(result)
            for name, offer in offers.items():
                if not isinstance(name, str) or not fits(offer):
                    raise TypeError(f"{name!r}: {offer!r} is no {noun}")
            for name in offers:
                self._owners.setdefault((hook, name), {})[plugin] = None
            return offers

        return accept

    def _offered(self, *hooks: str) -> dict[str, Any]:
        if (offers := self._offers.get(hooks)) is not None:
            return offers
        offers = {}
        for offered in (one for hook in hooks for one in getattr(self._manager.hook, hook)()[::-1]):
            for name in offers.keys() & offered.keys():
                owners = [one for hook in hooks for one in self._owners.get((hook, name), ())]
                raise ArenaError(
                    f"The plugins {' and '.join(owners)} both offer the {_OFFERS[hooks[0]][0]} "
                    f"'{name}'. Uninstall one of them."
                )
            offers |= offered
        self._offers[hooks] = offers
        return offers

    def _choose(self, name: str, *hooks: str) -> tuple[str, Any]:
        offers, noun = self._offered(*hooks), _OFFERS[hooks[0]][0]
        if (found := find(name, offers)) is None:
            raise UsageError(f"There is no {noun} '{name}'. {suggest(name, offers)}")
        return found, offers[found]
