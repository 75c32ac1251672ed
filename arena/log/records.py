"""The shapes of `games.jsonl` and `run.json`. See docs/log.md."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Final, Literal

from msgspec import Meta, Struct

from arena.game import Move, PlayedDeal, Rules, Suit, View, format_cards
from arena.game.position_text import DETAIL_MARK

FORMAT: Final = 1

FaultKind = Literal["timeout", "memory", "crash", "illegal", "protocol"]
Seat = Literal[0, 1]
Count = Annotated[int, Meta(ge=0, lt=2**53)]
Points = Annotated[int, Meta(ge=0, lt=10**9)]
Milliseconds = Annotated[float, Meta(ge=0, le=1e15)]
FourPiles = tuple[str, str, str, str]


class Fault(Struct, frozen=True, gc=False):
    """Who forfeited a game, and why."""

    seat: Seat
    kind: FaultKind
    detail: str

    @property
    def message(self) -> str:
        """The `detail` without its last line's position, and so alike wherever a bug strikes."""
        message, mark, position = self.detail.rpartition(DETAIL_MARK)
        return message if mark and "\n" not in position else self.detail


class RoundRecord(Struct, frozen=True, gc=False):
    """The piles taken in one round, and the cards in order of play."""

    piles: tuple[int | None, int | None]
    """By seat; None if the game was forfeited before that seat chose."""
    cards: str


class DealRecord(Struct, frozen=True, gc=False):
    """One deal of a logged game: its cards, and the rounds that were begun."""

    dealer: Seat
    trumps: tuple[Suit, ...]
    piles: tuple[FourPiles, FourPiles]
    rounds: tuple[RoundRecord, ...]

    @classmethod
    def of(cls, played: PlayedDeal, rules: Rules) -> "DealRecord":
        cards, size = played.cards, 2 * rules.tricks_per_pile
        first, second = ((*picks, None) for picks in played.picks)
        rounds = [
            RoundRecord((first[n], second[n]), format_cards(cards[n * size : (n + 1) * size]))
            for n in range(max(map(len, played.picks)))
        ]
        deal = played.deal
        piles: Any = tuple(tuple(map(format_cards, own)) for own in deal.piles)
        return cls(as_seat(deal.dealer), deal.trumps, piles, tuple(rounds))


class GameRecord(Struct, frozen=True, gc=False, omit_defaults=True):
    """One line of the log. Pairs of values are by seat."""

    format: Literal[1]
    id: Count
    pair: Count
    variant: str
    rules: Rules
    players: tuple[str, str]
    deals: Annotated[tuple[DealRecord, ...], Meta(min_length=1)]
    score: tuple[Points, Points]
    winner: Seat | None
    fault: Fault | None
    cpu_ms: tuple[Milliseconds, Milliseconds]
    versions: tuple[str | None, str | None] | None = None
    """Such as `mine@2`. None stands for the bot, or both, as `run.json` records it."""

    def decisions(self, bot: str | None = None) -> Iterator[tuple[View, Move]]:
        """Each move in order, with the view that its bot was shown; or only those of `bot`.

        Raises `ValueError` if the rules cannot have produced the game.
        """
        from arena.log.verifying import replay  # it imports this module

        if not isinstance(bot, str | None):
            raise TypeError(f"bot is a name, such as game.players[0], not {bot!r}")
        view = None
        for state, move in replay(self):
            if view is not None and move is not None:
                yield view, move
            is_wanted = state.moves and bot in (None, self.players[state.turn])
            view = state.view(state.turn) if is_wanted else None


class BotRecord(Struct, frozen=True):
    """What a run stores of an entrant, to know it again."""

    digest: str
    """A hash of the bot's files."""
    identity: str
    """A hash of the files, the entry point and the options: equal for the same program."""


class StoreRecord(Struct, frozen=True):
    """The store that a run's submissions and class are in."""

    home: str
    identity: str
    """It stays the same when the store is moved."""


class RunRecord(Struct, frozen=True, kw_only=True):
    """`run.json`."""

    format: Literal[1] = 1
    name: str
    created: str
    seed: int | None
    """None if the file has lost it, which only `resume` minds."""
    seed_digits: str = ""
    """The seed again, as text: many JSON tools round large numbers."""
    sandbox: Literal["strict", "process", "none"]
    """The level in force."""
    versions: dict[str, str]
    config: dict[str, Any]
    bots: dict[str, BotRecord]
    left_out: dict[str, str]
    """Bots that could not start, each with the reason."""
    games: int
    """How many the first round holds; a comparison may stop sooner."""
    comparison: dict[str, Any] | None = None
    given_seed: str = ""
    """The config's seed, as text, if an author could know its cards and `seed` is made from it."""
    store: StoreRecord | None = None
    folder: str = ""
    """Where the run was when this was written, by which a copy is noticed."""
    updates: int = 0
    """The journal has at least so many `field` entries, unless it has been damaged."""

    @property
    def release(self) -> str:
        """The release that began the run, such as "1.0"."""
        return self.versions.get("padan-arena", "").rpartition(".")[0]

    def has_moved(self, folder: Path) -> bool:
        """Whether the run, which is in `folder` now, is known to have been somewhere else."""
        return self.folder not in ("", os.path.realpath(folder))

    def moved_along(self, path: str, folder: Path) -> Path:
        """Return where `path` is now, if it was moved or copied with the run to `folder`."""
        if not self.has_moved(folder):
            return Path(path)
        return (folder / os.path.relpath(os.path.realpath(path), self.folder)).resolve()


def as_seat(seat: int) -> Seat:
    return 1 if seat else 0
