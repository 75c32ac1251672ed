"""Replaying logged games through the rules."""

import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from arena.game import (
    PACK,
    PILE_SIZE,
    Cards,
    Deal,
    IllegalMove,
    Move,
    Rules,
    State,
    Suit,
    parse_cards,
)
from arena.game.cards import in_order
from arena.log.reading import GameLog
from arena.log.records import DealRecord, FourPiles, GameRecord


class BadGame(ValueError):
    """A record that the rules cannot have produced."""


def verify_run(folder: Path) -> int:
    """The number of games, all sound; or raise `DamagedLog` for the first line that is not."""
    log = GameLog(folder)
    variants: dict[str, Rules] = {}
    cards: dict[tuple[str, int], list[int]] = {}
    seatings: set[int] = set()
    for game in log:
        sound(game, log)
        if variants.setdefault(game.variant, game.rules) != game.rules:
            raise log.damage(f"game {game.id} has other rules than earlier '{game.variant}' games")
        dealt = [hash((deal.dealer, deal.trumps, deal.piles)) for deal in game.deals]
        known = cards.setdefault((game.variant, game.pair), dealt)
        if known[: len(dealt)] != dealt[: len(known)]:
            raise log.damage(f"game {game.id} has other cards than earlier games of its pair")
        known += dealt[len(known) :]
        if (seating := hash((game.variant, game.pair, game.players))) in seatings:
            raise log.damage(f"game {game.id} repeats an earlier game's cards and seats")
        seatings.add(seating)
    if log.torn and not _is_being_written(log):
        raise log.damage("the last line is cut short")
    return len(seatings)


def _is_being_written(log: GameLog) -> bool:
    time.sleep(0.1)
    return any(True for _ in GameLog(log.path, log.bookmark).read_on())


def sound(game: GameRecord, log: GameLog) -> GameRecord:
    """The game just read from `log`, if the rules can have produced it."""
    try:
        for _ in replay(game):
            pass
    except BadGame as error:
        raise log.damage(f"game {game.id}: {error}") from None
    return game


def replay(game: GameRecord) -> Iterator[tuple[State, Move | None]]:
    """The state after each deal (with no move) and after each move. It is one changing object."""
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
    """Where the game's moves stop, without the cost of its earlier deals or their score."""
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
