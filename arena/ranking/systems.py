"""The built-in rating systems. NumPy loads only when one is used."""

from collections.abc import Mapping, Sequence

from pluggy import HookimplMarker

from arena.ranking.ratings import Rating, RatingSystem, Tally

# Its own marker, since ranking may not import the plugins package.
hookimpl = HookimplMarker("padan_arena")


def trueskill(tallies: Sequence[Tally]) -> Mapping[str, Rating]:
    from arena.ranking.skill import rate

    return rate(tallies)


def elo(tallies: Sequence[Tally]) -> Mapping[str, Rating]:
    from arena.ranking.strength import elo_ratings

    return elo_ratings(tallies)


@hookimpl
def padan_rating_systems() -> dict[str, RatingSystem]:
    return {"trueskill": trueskill, "elo": elo}
