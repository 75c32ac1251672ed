"""What a format is given, and what it returns. Plugins use these types too."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain
from numbers import Integral
from typing import Any, ClassVar, NamedTuple

from arena.formats.results import MatchResult, Rounds, record_text, results_by_bot
from arena.game import Variant
from arena.log.config import MAX_GAMES, Stage
from arena.log.journal import MatchRecord
from arena.log.placings import BracketMatch, Placing


class Pairing(NamedTuple):
    """A match that a format asks for. A plain pair of names will do too."""

    first: str
    second: str
    games: int | None = None
    """How many games it has under each variant; by default the stage's `games`."""


class MatchPlan(NamedTuple):
    """A match that is yet to get its ids and cards."""

    players: tuple[str, str]
    variant: Variant
    games: int
    own_cards: bool = False
    """Whether it gets cards of its own, and not those that the round's matches share."""
    batch_pairs: int | None = None
    stage: int = 0
    first_pair: int | None = None
    """The cards that it must begin with, in place of new ones."""


class Format(ABC):
    """Decides who plays whom. Extend this, and offer the class through the hook `padan_formats`.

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
    is_one_round: ClassVar[bool] = False
    tie_breaks: ClassVar[str] = (
        "Places go by games won, allowing for opponents; then by trick lead."
    )

    def __init__(
        self, names: Sequence[str], stage: Stage, earlier: Sequence[MatchResult] = ()
    ) -> None:
        self.names, self.stage, self.earlier = list(names), stage, earlier

    def check(self) -> None:
        """Raise `UsageError` for settings that cannot work. It is called as the config is read."""

    @abstractmethod
    def next_round(self, rounds: Rounds) -> Iterable[Pairing | tuple[str, str]]:
        """Return the matches to play after `rounds`. With none, the stage is over."""

    def placings(self, rounds: Rounds) -> Sequence[Placing]:
        """Return every bot's place, from the winner; by default by the strength shown."""
        return by_strength(self.names, [*self.earlier, *chain(*rounds)])

    def bracket(self, rounds: Rounds) -> Sequence[BracketMatch]:
        """Return the matches of a bracket, which is then drawn in place of a table."""
        return ()

    def plan_round(
        self, rounds: Rounds, seeds: Sequence[str], planned: Sequence[MatchRecord]
    ) -> Iterator[MatchPlan]:
        """Turn `next_round` into matches, under each variant. The arena alone calls this.

        `seeds` has the `names` and the bots that could not start. `planned` has the matches that
        gave the `earlier` results.
        """
        names, stage = set(self.names), self.stage
        for pairing in self.next_round(rounds) if len(names) > 1 else ():
            first, second, games = checked_pairing(pairing, names)
            games = stage.games if games is None else games
            if not isinstance(games, Integral) or games % 2 or not 0 < int(games) <= MAX_GAMES:
                raise ValueError(f"it asked for {games!r} games, and they come in pairs")
            for variant in stage.variants:
                yield MatchPlan((first, second), variant, int(games), own_cards=True)


def checked_pairing(given: Any, names: Set[str]) -> Pairing:
    """Return what a plugin gave as a `Pairing`, or raise unless it is two of the `names`."""
    if isinstance(given, str):
        raise ValueError("it gave a name, where a list of pairs is wanted")
    pairing = Pairing(*given)
    if pairing.first == pairing.second or not {*pairing[:2]} <= names:
        raise ValueError(f"it paired {pairing.first!r} with {pairing.second!r}")
    return pairing


def by_strength(names: Sequence[str], results: Sequence[MatchResult]) -> list[Placing]:
    """Place the bots by fitted strength. Where all have played all, that is by games won."""
    from arena.formats.estimates import Totals  # NumPy is slow to load

    own = results_by_bot(names, results)
    fitted = Totals(names, results).strengths()[0].round(5)
    strengths = dict(zip(names, fitted, strict=True))
    leads = {name: sum(result.lead for result in own[name]) for name in names}
    order = sorted(names, key=lambda name: (-strengths[name], -leads[name]))
    return [
        Placing(
            place, name, {"won-lost-drawn": record_text(own[name]), "lead": f"{leads[name]:+,}"}
        )
        for place, name in enumerate(order, 1)
    ]
