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
"""A function from the names of all entrants, and of the `challengers`, to the pairings."""
# By name, so that a bot's process, which loads this module, does not load these too.
RatingSystem = Callable[[Sequence["arena.Tally"]], Mapping[str, "arena.Rating"]]


class BotHooks:
    """The hook of the entry-point group `padan_arena.bots`. It is called inside the sandbox."""

    @hookspec(firstresult=True)
    def padan_create_bot(self, name: str, options: dict[str, Any]) -> Bot | None:
        """Return a new bot for one game. `name` is the entry point's."""


class ArenaHooks:
    """The hooks of the entry-point group `padan_arena`. They run in the runner, and are trusted."""

    @hookspec
    def padan_variants(self) -> Mapping[str, Rules] | None:
        """Offer variants by name."""

    @hookspec
    def padan_schedules(self) -> Mapping[str, Schedule] | None:
        """Offer by name functions that list all of a run's pairings at once."""

    @hookspec
    def padan_formats(self) -> Mapping[str, "type[arena.Format]"] | None:
        """Offer by name formats, which see the results of each round."""

    @hookspec
    def padan_rating_systems(self) -> Mapping[str, RatingSystem] | None:
        """Offer rating systems by name."""

    @hookspec
    def padan_game_finished(self, game: "arena.GameRecord") -> None:
        """Hear of each game once, after it has been logged."""
