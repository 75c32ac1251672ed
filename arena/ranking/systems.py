"""The built-in rating systems. NumPy loads only when one is used."""

from collections.abc import Mapping, Sequence

from pluggy import HookimplMarker

from arena.errors import UsageError
from arena.log.config import Evidence
from arena.ranking.ratings import Rating, RatingSystem, Tally

# Its own marker, since ranking may not import the plugins package.
hookimpl = HookimplMarker("padan_arena")

DEFAULT_SYSTEM = "trueskill"


def evidence_for(system: str, asked: Evidence | None, usual: Evidence = "tricks") -> Evidence:
    """Return what a system is to rate by. A plugin's, like the functions here, is told who won."""
    if system in padan_rating_systems():
        return asked or usual
    if asked == "tricks":
        raise UsageError(f"The rating system '{system}' is told only who won. Use `wins`.")
    return "wins"


def trueskill(tallies: Sequence[Tally]) -> Mapping[str, Rating]:
    from arena.ranking.skill import rate

    return rate(tallies)


def elo(tallies: Sequence[Tally]) -> Mapping[str, Rating]:
    from arena.ranking.strength import elo_ratings

    return elo_ratings(tallies)


@hookimpl
def padan_rating_systems() -> dict[str, RatingSystem]:
    return {"trueskill": trueskill, "elo": elo}
