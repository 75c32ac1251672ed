"""What a format is given, and what it returns. Plugins use these types too."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, ClassVar, Literal, NamedTuple

from msgspec import Struct

from arena.game import Rules, Variant
from arena.log.placings import BracketMatch, Placing

Cards = Literal["shared", "fresh"]
CLASSIC = (Variant("classic", Rules()),)


class Stage(Struct, frozen=True, kw_only=True):
    """The settings of one stage, as in docs/formats.md. A config without `stages` is one stage."""

    name: str = ""
    schedule: str = "round-robin"
    games: int = 200
    """For each match and variant."""
    variants: tuple[Variant, ...] = CLASSIC
    cards: Cards = "shared"
    challengers: tuple[str, ...] = ()
    rounds: int | None = None
    budget: int | None = None
    third_place: bool = False
    schedule_options: dict[str, Any] = {}
    """For a plugin's format."""
    groups: int = 1
    advance: int | None = None
    """How many of each group go on to the next stage. None for all."""


class Pairing(NamedTuple):
    """A match that a format asks for. A plain pair of names will do too."""

    first: str
    second: str
    games: int | None = None
    """Under each of the stage's variants; by default the stage's `games`."""


class MatchResult(NamedTuple):
    """A match over all its variants, from the side of `first`."""

    first: str
    second: str
    wins: int
    losses: int
    draws: int = 0
    lead: int = 0
    """Its tricks less the other's. A forfeit counts as worse than any finished game."""
    mirrored: bool = False
    """Whether both games of every pair ended alike, as they do between copies of one program."""

    @property
    def games(self) -> int:
        return self.wins + self.losses + self.draws

    def seen_by(self, name: str) -> "MatchResult":
        """With `name` as `first`."""
        first, second, wins, losses, draws, lead, mirrored = self
        if name == first:
            return self
        return MatchResult(second, first, losses, wins, draws, -lead, mirrored)


Rounds = Sequence[Sequence[MatchResult]]


class Format(ABC):
    """Extend this, and offer the class through the hook `padan_formats`.

    A format is asked only between rounds, and a new one may be built at any time, as on `resume`.
    So its answers must follow from its arguments alone. Each of its matches gets new cards.

    Args:
        names: the bots, from the top seed.
        stage: the config's settings.
        earlier: the results among those bots from before the latest `arena update`.

    Attributes:
        keys: which of `rounds`, `budget`, `third_place`, `challengers` and `schedule_options` a
            config may give it. It finds them in `stage`.
        default_games: for a match, if the config does not say.
        takes_updates: whether `arena update` may change its field. If so, a run of it ends in
            the leaderboard, and has no placings.
        tie_breaks: a sentence that is shown with its placings.
    """

    keys: ClassVar[tuple[str, ...]] = ()
    default_games: ClassVar[int] = 200
    takes_updates: ClassVar[bool] = False
    tie_breaks: ClassVar[str] = (
        "Places go by games won, allowing for opponents; then by trick lead."
    )

    def __init__(
        self, names: Sequence[str], stage: Stage, earlier: Sequence[MatchResult] = ()
    ) -> None:
        self.names, self.stage, self.earlier = list(names), stage, earlier

    def check(self) -> None:
        """Called as the config is read. Raise `UsageError` for settings that cannot work."""

    @abstractmethod
    def next_round(self, rounds: Rounds) -> Iterable[Pairing | tuple[str, str]]:
        """The matches to play after `rounds`. With none, the stage is over."""

    def placings(self, rounds: Rounds) -> Sequence[Placing]:
        """Every bot, from the winner. By default by the strength that the games show."""
        return by_strength(self.names, [*self.earlier, *chain(*rounds)])

    def bracket(self, rounds: Rounds) -> Sequence[BracketMatch]:
        """To be drawn in place of a table."""
        return ()


def results_by_bot(
    names: Iterable[str], results: Iterable[MatchResult]
) -> dict[str, list[MatchResult]]:
    own: dict[str, list[MatchResult]] = {name: [] for name in names}
    for result in results:
        for name in own.keys() & result[:2]:
            own[name].append(result.seen_by(name))
    return own


def record_text(results: Sequence[MatchResult]) -> str:
    """Games won, lost and drawn."""
    counts = [(result.wins, result.losses, result.draws) for result in results]
    return "-".join(str(sum(column)) for column in zip((0, 0, 0), *counts, strict=True))


def by_strength(names: Sequence[str], results: Sequence[MatchResult]) -> list[Placing]:
    """Where all have played all, that is the order of games won."""
    from arena.formats.estimates import estimate

    own = results_by_bot(names, results)
    fitted = estimate(names, results)[0].round(5) if results else [0] * len(names)
    strengths = dict(zip(names, fitted, strict=True))
    leads = {name: sum(result.lead for result in own[name]) for name in names}
    order = sorted(names, key=lambda name: (-strengths[name], -leads[name]))
    return [
        Placing(
            place, name, {"won-lost-drawn": record_text(own[name]), "lead": f"{leads[name]:+,}"}
        )
        for place, name in enumerate(order, 1)
    ]
