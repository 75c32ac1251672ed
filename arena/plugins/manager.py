"""Loading and calling the trusted plugins that extend the arena itself."""

import logging
from collections.abc import Callable, Mapping, Sequence, Set
from importlib import metadata
from typing import Any, Self

import pluggy

import arena
from arena.errors import ArenaError, UsageError
from arena.game import Rules
from arena.plugins.guarding import guard
from arena.plugins.hooks import PROJECT, ArenaHooks, BotHooks, Schedule
from arena.plugins.variants import YIELDING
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
    """Hooks are called by pluggy's rules. A plugin that fails is left out, with one warning."""

    def __init__(self) -> None:
        self._manager = pluggy.PluginManager(PROJECT)
        self._manager.add_hookspecs(ArenaHooks)
        self._offers: dict[str, dict[str, Any]] = {}
        self._owners: dict[tuple[str, str], dict[str, None]] = {}
        """By hook and name, the plugins that offer it."""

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
        """Add a module or an object that implements hooks."""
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
        """The variant's own spelling of `name`, and its rules."""
        return self._choose("padan_variants", name)

    def schedule(self, name: str) -> tuple[str, Schedule]:
        return self._choose("padan_schedules", name)

    def format(self, name: str) -> tuple[str, "type[arena.Format] | None"]:
        """What a config's `schedule` names: a format, or None for a plain schedule."""
        # A plugin's schedule keeps its name, even if a format has come to have it too.
        offers = self._offered("padan_formats") | dict.fromkeys(self._offered("padan_schedules"))
        if (found := find(name, offers)) is None:
            raise UsageError(f"There is no schedule '{name}'. {suggest(name, offers)}")
        return found, offers[found]

    def is_format(self, name: str) -> bool:
        return name in self._offered("padan_formats").keys() - self._offered("padan_schedules")

    def rating_system(self, name: str) -> tuple[str, Any]:
        return self._choose("padan_rating_systems", name)

    def pairings(
        self, schedule: str, names: Sequence[str], challengers: Sequence[str]
    ) -> list[tuple[str, str]]:
        """A schedule's pairings, each once: a second match would repeat the first's games."""
        function = self.schedule(schedule)[1]
        places = {name: place for place, name in enumerate(names)}
        found: dict[frozenset[str], tuple[str, str]] = {}
        try:
            given = function(list(names), list(challengers))
            for first, second in _in_fixed_order(given, places):
                if first == second or not {first, second} <= places.keys():
                    raise ValueError(f"it paired {first!r} with {second!r}")
                found.setdefault(frozenset((first, second)), (first, second))
        except UsageError:
            raise
        except Exception as error:
            raise UsageError(
                f"The schedule '{schedule}' failed: {error!r}. Choose another."
            ) from None
        return list(found.values())

    def game_finished(self, game: object) -> None:
        self._manager.hook.padan_game_finished(game=game)

    def _acceptor(self, hook: str, plugin: str) -> Callable[[Any], Any]:
        """Checks what one plugin returns from a hook, and notes whose offers they are."""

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

    def _offered(self, hook: str) -> dict[str, Any]:
        if (offers := self._offers.get(hook)) is not None:
            return offers
        offers = {}
        for offered in reversed(getattr(self._manager.hook, hook)()):
            for name in offers.keys() & offered.keys():
                if YIELDING.get(name) is offered[name]:
                    offered[name] = offers[name]
                    continue
                if YIELDING.get(name) is offers[name]:
                    continue
                owners = " and ".join(self._owners.get((hook, name), ()))
                raise ArenaError(
                    f"The plugins {owners} both offer the {_OFFERS[hook][0]} '{name}'. "
                    "Uninstall one of them."
                )
            offers |= offered
        self._offers[hook] = offers
        return offers

    def _choose(self, hook: str, name: str) -> tuple[str, Any]:
        offers = self._offered(hook)
        if (found := find(name, offers)) is None:
            raise UsageError(f"There is no {_OFFERS[hook][0]} '{name}'. {suggest(name, offers)}")
        return found, offers[found]


def _in_fixed_order(pairings: Any, places: Mapping[str, int]) -> list[Any]:
    """A set's order changes from one process to the next, so the config's order stands in."""

    def place(name: str) -> int:
        return places.get(name, -1)

    fixed = [sorted(one, key=place) if isinstance(one, Set) else tuple(one) for one in pairings]
    if isinstance(pairings, set | frozenset):
        fixed.sort(key=lambda pairing: list(map(place, pairing)))
    return fixed
