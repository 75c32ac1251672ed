"""The built-in schedules: who plays whom, whatever the results."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from arena.errors import UsageError
from arena.plugins.hooks import Schedule, hookimpl


def round_robin(names: Sequence[str], challengers: Sequence[str]) -> Iterable[tuple[str, str]]:
    if challengers:
        raise UsageError("A round-robin has no `challengers`. Remove them, or use a gauntlet.")
    return combinations(names, 2)


def gauntlet(names: Sequence[str], challengers: Sequence[str]) -> Iterable[tuple[str, str]]:
    """Each challenger plays everyone else, and the field does not play itself."""
    chosen = set(challengers or names[:1])
    return (pairing for pairing in combinations(names, 2) if not chosen.isdisjoint(pairing))


@hookimpl
def padan_schedules() -> dict[str, Schedule]:
    return {"round-robin": round_robin, "gauntlet": gauntlet}
