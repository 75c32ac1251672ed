"""Where the two games of a pair part, in each deal: the first decision that differs."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from arena.game import Card, Move, PlayedDeal
from arena.log.records import GameRecord, replay

Kind = Literal["pile", "lead", "reply"]


class Parting(NamedTuple):
    kind: Kind
    round: int
    """The round's number, from 1."""
    game: GameRecord
    """The game in which the decision was the bot's."""
    mirror: int
    deal: int
    """The deal's number, from 1."""
    step: int
    """How many of the deal's moves came before it."""
    move: Move
    other_move: Move


class MirroredDeal(NamedTuple):
    margin: float
    """The bot's tricks less the other's, as the mean of the two games."""
    parting: Parting | None


class _Step(NamedTuple):
    seat: int
    kind: Kind
    move: Move


def mirrored_deals(pair: tuple[GameRecord, GameRecord], bot: str) -> Iterator[MirroredDeal]:
    """Yield the deals that both games reached, but no forfeited one. Raises `BadGame`."""
    games = sorted(pair, key=lambda game: game.players.index(bot))  # by the bot's seat
    both = zip(*map(_deals, games), strict=False)
    for number, ((first, steps), (second, others)) in enumerate(both, 1):
        tricks = zip(first.tricks, second.tricks, strict=False)
        margin = float(sum(other.winner - one.winner for one, other in tricks))
        parting = None
        for at, moves in enumerate(zip(steps, others, strict=False)):
            if moves[0] != moves[1]:
                seat, kind, _ = moves[0]
                round_number = at // (2 + 2 * games[0].rules.tricks_per_pile) + 1
                place = games[seat], games[1 - seat].id, number, at
                parting = Parting(
                    kind, round_number, *place, moves[seat].move, moves[1 - seat].move
                )
                break
        yield MirroredDeal(margin, parting)


def _deals(game: GameRecord) -> list[tuple[PlayedDeal, list[_Step]]]:
    steps: list[list[_Step]] = []
    seat = 0
    for state, move in replay(game):
        if move is None:
            steps.append([])
        else:
            kind: Kind = "pile" if type(move) is not Card else "lead" if state.led else "reply"
            steps[-1].append(_Step(seat, kind, move))
        seat = state.turn
    deals = list(zip(state.history, steps, strict=True))
    return deals[:-1] if game.fault and not state.over else deals
