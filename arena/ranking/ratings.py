"""What a rating system is given, and what it returns."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.errors import ArenaError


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


@dataclass(frozen=True)
class CheckedSystem:
    """A rating system, which may be a plugin's, with its failures put in plain words."""

    name: str
    system: RatingSystem

    def __call__(self, tallies: Sequence[Tally]) -> dict[str, Rating]:
        bots = sorted({bot for tally in tallies for bot in tally[:2]})
        try:
            rated = self.system(tallies)
            ratings = {bot: Rating(*map(float, rated[bot])) for bot in bots if bot in rated}
        except Exception as error:
            problem = f"failed with {error!r}"
        else:
            finite = {bot for bot, rating in ratings.items() if all(map(math.isfinite, rating))}
            if not (unrated := [bot for bot in bots if bot not in finite]):
                return ratings
            problem = f"gave no finite rating for {', '.join(unrated)}"
        raise ArenaError(
            f"The rating system '{self.name}' {problem}. Mend its plugin, or use another."
        )
