"""Trusted plugins that extend the arena itself."""

import logging
from importlib import metadata
from typing import Any

import pluggy

from arena.errors import ArenaError, UsageError
from arena.game import Rules
from arena.plugins.hooks import PROJECT, ArenaHooks, Schedule
from arena.text import find, suggest

logger = logging.getLogger(__name__)


class Extensions:
    """What the installed plugins offer. One that fails to load is skipped with a warning."""

    def __init__(self) -> None:
        self._manager = pluggy.PluginManager(PROJECT)
        self._manager.add_hookspecs(ArenaHooks)
        # pluggy's own loader stops at the first failure and drops a second plugin of one name.
        for entry in metadata.entry_points(group=PROJECT):
            label = f"{entry.name} ({entry.dist.name if entry.dist else entry.value})"
            try:
                self._manager.register(entry.load(), name=label)
            except Exception as error:
                logger.warning("The plugin %s was skipped: %r", label, error)

    def variants(self) -> dict[str, Rules]:
        return self._collect("padan_variants", "variant")

    def schedules(self) -> dict[str, Schedule]:
        return self._collect("padan_schedules", "schedule")

    def variant(self, name: str) -> tuple[str, Rules]:
        """The variant's own spelling of `name`, and its rules."""
        return _choose(name, self.variants(), "variant")

    def schedule(self, name: str) -> tuple[str, Schedule]:
        return _choose(name, self.schedules(), "schedule")

    def rating_system(self, name: str) -> tuple[str, Any]:
        systems = self._collect("padan_rating_systems", "rating system")
        return _choose(name, systems, "rating system")

    @property
    def has_listeners(self) -> bool:
        return bool(self._manager.hook.padan_game_finished.get_hookimpls())

    def game_finished(self, game: object) -> None:
        """Tell the listeners. One that raises hears no more, and the run goes on."""
        for listener in self._manager.hook.padan_game_finished.get_hookimpls():
            try:
                listener.function(*[game for _ in listener.argnames])
            except Exception as error:
                logger.warning("The listener %s was dropped: %r", listener.plugin_name, error)
                self._manager.unregister(listener.plugin)

    def _collect(self, hook: str, noun: str) -> dict[str, Any]:
        offers: dict[str, Any] = {}
        owners: dict[str, str] = {}
        for plugin in getattr(self._manager.hook, hook).get_hookimpls():
            try:
                offered = dict(plugin.function() or {})
            except Exception as error:
                logger.warning("The plugin %s was skipped: %r", plugin.plugin_name, error)
                continue
            for name, offer in offered.items():
                if name in owners:
                    raise ArenaError(
                        f"The plugins {owners[name]} and {plugin.plugin_name} both offer the "
                        f"{noun} '{name}'. Uninstall one of them."
                    )
                offers[name], owners[name] = offer, plugin.plugin_name
        return offers


def _choose(name: str, offers: dict[str, Any], noun: str) -> tuple[str, Any]:
    if (found := find(name, offers)) is None:
        raise UsageError(f"There is no {noun} '{name}'. {suggest(name, offers)}")
    return found, offers[found]
