"""The built-in formats, offered through the same hooks as a plugin's, and finding any by name."""

from arena.formats.adaptive import Adaptive
from arena.formats.base import Format
from arena.formats.fixed import FixedFormat, gauntlet, round_robin
from arena.formats.knockout import Knockout
from arena.formats.swiss import Swiss
from arena.plugins.hooks import Schedule, hookimpl
from arena.plugins.manager import Plugins


@hookimpl
def padan_formats() -> dict[str, type[Format]]:
    return {"swiss": Swiss, "knockout": Knockout, "adaptive": Adaptive}


@hookimpl
def padan_schedules() -> dict[str, Schedule]:
    return {"round-robin": round_robin, "gauntlet": gauntlet}


def format_named(name: str, plugins: Plugins) -> type[Format]:
    """Return the format that a config's `schedule` names. Raises `UsageError` if there is none."""
    offer = plugins.schedule(name)[1]
    return offer if hasattr(offer, "next_round") else FixedFormat.of(offer)
