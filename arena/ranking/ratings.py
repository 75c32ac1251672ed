"""What a rating system is given, and what it returns."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


class Rating(NamedTuple):
    """A skill and its uncertainty. Bots are ranked by `mu - 3 * sigma`."""

    mu: float
    sigma: float


class Tally(NamedTuple):
    """All the games between two bots, from the first one's side."""

    first: str
    second: str
    wins: int
    losses: int
    draws: int


RatingSystem = Callable[[Sequence[Tally]], Mapping[str, Rating]]
