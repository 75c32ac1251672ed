"""What an update changes, and whether a run can take that."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from arena.catalog.entrants import Entrant
from arena.config.model import PLAY_KEYS, Config
from arena.errors import UsageError
from arena.text import listed
from arena.tournament.stored_run import RunState

_SETTINGS = (*PLAY_KEYS, "stages", "limits", "sandbox")


class Changes(Struct, frozen=True):
    """How a run's config differs from the one that it last played. False if in nothing."""

    new: tuple[str, ...]
    changed: tuple[str, ...]
    """Bots with other code or options."""
    gone: tuple[str, ...]
    settings: tuple[str, ...]
    """Keys of the config, such as `games`."""
    versions: Mapping[str, str]
    """Such as `mine@2`, for each bot that is a submission."""

    def __bool__(self) -> bool:
        return any((self.new, self.changed, self.gone, self.settings))


def changes_between(state: RunState, config: Config, entrants: Sequence[Entrant]) -> Changes:
    """Raises for a change that would make earlier games mean something else."""
    before, now = state.season.current.bots, {one.name: one.record() for one in entrants}
    if config.seed not in (None, state.config.seed):
        raise UsageError(
            "The config has another `seed` than the run. Remove it, or start a new run. An update "
            "deals new cards in any case."
        )
    rules = {tally.match.variant: tally.match.rules for tally in state.matches.tallies}
    if clash := [
        one.name for one in config.variants if rules.get(one.name, one.rules) != one.rules
    ]:
        raise UsageError(
            f"The variant {listed(clash)} has other rules than in the run's games. Give the new "
            "rules a name of their own."
        )
    return Changes(
        new=tuple(name for name in now if name not in before),
        changed=tuple(name for name in now if before.get(name, now[name]) != now[name]),
        gone=tuple(name for name in before if name not in now),
        settings=tuple(
            key for key in _SETTINGS if getattr(config, key) != getattr(state.config, key)
        ),
        versions={one.name: one.code.label for one in entrants if one.code.number},
    )
