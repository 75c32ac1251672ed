"""A game as the page shows it. The engine works out every step, so the page needs no rules."""

from typing import Any

from arena.game import Card, format_cards
from arena.log.records import GameRecord
from arena.log.verifying import replay


def frames_of(game: GameRecord) -> dict[str, Any]:
    """Each deal's steps are `[seat, move, trump, score0, score1, taker, round_over]`.

    A move is a pile's position or a card; the rest is as it stands after the move. A deal's first
    step is the deal itself: it has no move, and its seat is the one to lead. `taker` is the seat
    that the move gave a trick to, or -1.
    """
    deals: list[dict[str, Any]] = []
    seat = tricks = 0
    for state, move in replay(game):
        assert state.deal
        if move is None:
            piles = [list(map(format_cards, own)) for own in state.deal.piles]
            deals.append({"dealer": state.deal.dealer, "piles": piles, "steps": []})
            seat, tricks = state.leader, 0
        taker = state.tricks[-1].winner if len(state.tricks) > tricks else -1
        round_over = taker >= 0 and (state.choosing or not state.moves)
        shown = str(move) if isinstance(move, Card) else move
        deals[-1]["steps"].append([seat, shown, state.trump, *state.scores, taker, int(round_over)])
        seat, tricks = state.turn, len(state.tricks)
    return {"deals": deals, "detail": game.fault.detail if game.fault else ""}
