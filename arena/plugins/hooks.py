"""Hook specifications. The built-in variants, schedules and ratings use these too."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import pluggy

import arena
from arena.game import Rules
from arena.plugins.bot import Bot

PROJECT = "padan_arena"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)

Schedule = Callable[[Sequence[str], Sequence[str]], Iterable[tuple[str, str]]]
"""From the names of all entrants, and of the config's `challengers`, to the pairings."""
# By name, so that a bot's process, which loads this module, does not load these too.
RatingSystem = Callable[[Sequence["arena.Tally"]], Mapping[str, "arena.Rating"]]


class BotHooks:
    """For the entry-point group `padan_arena.bots`. Called inside the sandbox."""

    @hookspec(firstresult=True)
    def padan_create_bot(self, name: str, options: dict[str, Any]) -> Bot | None:
        """A new bot for one game. `name` is the entry point's."""


class ArenaHooks:
    """For the entry-point group `padan_arena`. Called in the runner, and trusted."""

    @hookspec
    def padan_variants(self) -> Mapping[str, Rules] | None:
        """Named variants."""

    @hookspec
    def padan_schedules(self) -> Mapping[str, Schedule] | None:
        """Named schedules."""

    @hookspec
    def padan_formats(self) -> Mapping[str, "type[arena.Format]"] | None:
        """Named formats: schedules that see the results."""

    @hookspec
    def padan_rating_systems(self) -> Mapping[str, RatingSystem] | None:
        """Named rating systems."""

    @hookspec
    def padan_game_finished(self, game: "arena.GameRecord") -> None:
        """Called once for each game, after it has been logged."""
