"""The results of matches, as a format sees them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class MatchResult(NamedTuple):
    """A match over all its variants, from the side of `first`."""

    first: str
    second: str
    wins: int
    losses: int
    draws: int = 0
    lead: int = 0
    """The first bot's tricks less the other's. A forfeit is worse than any finished game."""
    mirrored: bool = False
    """Whether both games of every pair ended alike, as they do between copies of one program."""
    credit: float | None = None
    """The sum of the first bot's credit for its tricks. None where the run rates by wins alone."""

    @property
    def games(self) -> int:
        return self.wins + self.losses + self.draws

    def seen_by(self, name: str) -> "MatchResult":
        first, second, wins, losses, draws, lead, mirrored, credit = self
        if name == first:
            return self
        credit = None if credit is None else self.games - credit
        return MatchResult(second, first, losses, wins, draws, -lead, mirrored, credit)


Rounds = Sequence[Sequence[MatchResult]]


def results_by_bot(
    names: Iterable[str], results: Iterable[MatchResult]
) -> dict[str, list[MatchResult]]:
    own: dict[str, list[MatchResult]] = {name: [] for name in names}
    for result in results:
        for name in own.keys() & result[:2]:
            own[name].append(result.seen_by(name))
    return own


def record_text(results: Sequence[MatchResult]) -> str:
    """Write the games won, lost and drawn, as in 12-7-1."""
    counts = [(result.wins, result.losses, result.draws) for result in results]
    return "-".join(str(sum(column)) for column in zip((0, 0, 0), *counts, strict=True))
