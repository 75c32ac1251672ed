"""Who plays whom. A schedule only emits pairings."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from arena.errors import UsageError
from arena.plugins.extensions import Extensions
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


def pairings(
    extensions: Extensions, schedule: str, names: Sequence[str], challengers: Sequence[str]
) -> list[tuple[str, str]]:
    """A schedule's pairings, each once: a second match would repeat the first's games."""
    found: dict[frozenset[str], tuple[str, str]] = {}
    known = set(names)
    try:
        for first, second in extensions.schedule(schedule)[1](names, challengers):
            if first == second or not {first, second} <= known:
                raise ValueError(f"it paired {first!r} with {second!r}")
            found.setdefault(frozenset((first, second)), (first, second))
    except UsageError:
        raise
    except Exception as error:
        raise UsageError(f"The schedule '{schedule}' failed: {error!r}. Choose another.") from None
    return list(found.values())
