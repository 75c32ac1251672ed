"""A logged game, and replaying it through the rules. docs/log.md has the format."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any, Final, Literal

from msgspec import Meta, Struct

from arena.game import (
    PACK,
    PILE_SIZE,
    Cards,
    Deal,
    IllegalMove,
    Move,
    PlayedDeal,
    Rules,
    State,
    Suit,
    View,
    format_cards,
    parse_cards,
)
from arena.game.cards import in_order
from arena.game.position_text import DETAIL_MARK

FORMAT: Final = 1

FaultKind = Literal["timeout", "memory", "crash", "illegal", "protocol"]
Seat = Literal[0, 1]
Count = Annotated[int, Meta(ge=0, lt=2**53)]
Points = Annotated[int, Meta(ge=0, lt=10**9)]
Milliseconds = Annotated[float, Meta(ge=0, le=1e15)]
FourPiles = tuple[str, str, str, str]


class BadGame(ValueError):
    """A record that the rules cannot have produced."""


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
    """Each seat's pile, or None if the game was forfeited before that seat chose."""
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
    """Each bot's version, such as `mine@2`. None stands for the one that `run.json` records."""

    def decisions(self, bot: str | None = None) -> Iterator[tuple[View, Move]]:
        """Yield each move in order with the view that its bot was shown, or only those of `bot`.

        Raises `ValueError` if the rules cannot have produced the game.
        """
        if not isinstance(bot, str | None):
            raise TypeError(f"bot is a name, such as game.players[0], not {bot!r}")
        view = None
        for state, move in replay(self):
            if view is not None and move is not None:
                yield view, move
            is_wanted = state.moves and bot in (None, self.players[state.turn])
            view = state.view(state.turn) if is_wanted else None


def as_seat(seat: int) -> Seat:
    return 1 if seat else 0


def replay(game: GameRecord) -> Iterator[tuple[State, Move | None]]:
    """Yield the state after each deal (with no move) and each move. It is one changing object."""
    state = State(game.rules)
    for number, record in enumerate(game.deals, 1):
        try:
            if state.deal and state.deal.dealer == record.dealer:
                raise BadGame("the deal did not alternate")
            state.start_deal(_deal(record, game.rules))
            yield state, None
            for move in _moves(record, state):
                state.play(move)
                yield state, move
        except (IllegalMove, BadGame) as error:
            raise BadGame(f"in deal {number}, {error}") from None
    _check_ending(game, state)


def last_deal(game: GameRecord) -> State:
    """Return the state where the game's moves stop, replaying only its last deal."""
    state, record = State(game.rules), game.deals[-1]
    try:
        state.start_deal(_deal(record, game.rules))
        for move in _moves(record, state):
            state.play(move)
    except (IllegalMove, BadGame) as error:
        raise BadGame(f"in deal {len(game.deals)}, {error}") from None
    return state


def _cards(text: str) -> Cards:
    try:
        return parse_cards(text)
    except ValueError as error:
        raise BadGame(str(error)) from None


def _deal(record: DealRecord, rules: Rules) -> Deal:
    return _deal_of(record.dealer, record.trumps, record.piles, rules.trump_change)


@lru_cache(maxsize=4096)  # a pair's games, and often every match, have the same deals
def _deal_of(
    dealer: int, trumps: tuple[Suit, ...], texts: tuple[FourPiles, FourPiles], trump_change: bool
) -> Deal:
    piles = [_cards(text) for own in texts for text in own]
    if any(len(pile) != PILE_SIZE for pile in piles):
        raise BadGame(f"a pile does not have {PILE_SIZE} cards")
    pack = sum(piles, ())
    if in_order(pack) != PACK:
        raise BadGame("the piles hold a card twice")
    if not len(trumps) == len(set(trumps)) == 1 + trump_change:
        raise BadGame("the trumps do not fit the rules")
    return Deal.from_pack(dealer, trumps, pack)


def _moves(record: DealRecord, state: State) -> Iterator[Move]:
    for round_record in record.rounds:
        if not state.choosing:
            raise BadGame("a round starts before the last has ended")
        for seat in (state.leader, 1 - state.leader):
            if (position := round_record.piles[seat]) is not None:
                if state.turn != seat:
                    raise BadGame("the leader took no pile")
                yield position
        yield from _cards(round_record.cards)


def _check_ending(game: GameRecord, state: State) -> None:
    if game.score != state.scores:
        raise BadGame(f"the score is {list(game.score)}, but the moves give {list(state.scores)}")
    if not game.fault and not state.over:
        raise BadGame("the moves stop before the game is over")
    winner = 1 - game.fault.seat if game.fault else state.winner
    if game.winner != winner:
        raise BadGame(f"the winner is given as {game.winner}, but should be {winner}")
