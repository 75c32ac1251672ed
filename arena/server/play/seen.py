"""A game as the person in seat 0 may see it, in the form that parts/felt.js draws.

Every card that a browser is sent of such a game passes through here. A hidden one is None.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from arena.game import PILE_SIZE, PILES, Card, Cards, PlayedDeal, State
from arena.game.rounds import rounds_of

PERSON, BOT = 0, 1

Step = dict[str, Any]
SeenDeal = dict[str, Any]


def deals_in_play(state: State, deals_looked_at: int, is_looking: bool) -> list[SeenDeal]:
    """Return the last two deals. Of the person's unplayed cards, only the hand is shown.

    A deal that they have yet to look at has no trump and no moves, and during the look its piles.
    """
    *earlier, last = _deals(state, max(0, state.deal_number - 1))
    view = state.view(PERSON)
    if last["number"] > deals_looked_at:
        last["steps"] = [last["steps"][0] | {"trump": None}]
        if is_looking:
            last["piles"][PERSON] = list(view.piles.values())
    elif view.hand and not state.over:
        position = state.history[-1].picks[PERSON][-1]
        last["piles"][PERSON][position] = state.history[-1].deal.piles[PERSON][position]
    return [*earlier, last]


def deals_to_replay(state: State) -> list[SeenDeal]:
    """Return every deal of a game that has ended, with all the person's own cards."""
    deals = _deals(state, 0)
    for seen, played in zip(deals, state.history, strict=True):
        seen["piles"][PERSON] = played.deal.piles[PERSON]
        seen["trumps"] = list(dict.fromkeys(step["trump"] for step in seen["steps"]))
        first, *rest = seen["steps"]
        seen["steps"] = [first, *(step for step in rest if "pile" in step or "card" in step)]
    return deals


def _deals(state: State, first: int) -> list[SeenDeal]:
    """Return the deals from `first` on, with only the cards that have been played."""
    history = state.history[first:]
    winners = [trick.winner for played in history for trick in played.tricks]
    score = [state.scores[seat] - winners.count(seat) for seat in (PERSON, BOT)]
    return [
        {
            "number": number,
            "dealer": played.deal.dealer,
            "piles": _piles(played),
            "steps": list(_steps(played, state, score)),
        }
        for number, played in enumerate(history, first + 1)
    ]


def _piles(played: PlayedDeal) -> list[list[Sequence[Card | None]]]:
    def spent(pile: Cards) -> list[Card | None]:
        # In the order of play: a card's place in its sorted pile would tell of its neighbours.
        cards = [card for card in played.cards if card in pile]
        return [*cards, *[None] * (PILE_SIZE - len(cards))]

    own, other = played.deal.piles
    taken = [other[position] for position in played.picks[BOT]]
    return [list(map(spent, own)), list(map(spent, [*taken, *[()] * PILES][:PILES]))]


def _steps(played: PlayedDeal, state: State, score: list[int]) -> Iterator[Step]:
    """Yield each round's start and each move, and add the tricks to `score`."""
    deal, picks = played.deal, played.picks
    for index, one in enumerate(rounds_of(state.rules, deal.dealer, deal.trumps, played.cards)):
        if state.over and index == len(picks[PERSON]):
            return  # the game ended before this round, whose trump may never have been turned
        moves: list[Step] = [{"seat": one.leader}]
        for seat in (one.leader, 1 - one.leader):
            if index < len(picks[seat]):
                # The bot's choice is secret, so its piles are numbered as it takes them.
                moves.append({"seat": seat, "pile": index if seat == BOT else picks[seat][index]})
        for trick in one.tricks:
            moves.append({"seat": trick.leader, "card": trick.led, "taker": -1})
            moves.append({"seat": 1 - trick.leader, "card": trick.followed, "taker": trick.winner})
        if played.led and index == len(picks[PERSON]) - 1:
            moves.append({"seat": one.next_leader, "card": played.led, "taker": -1})
        for move in moves:
            if move.get("taker", -1) >= 0:
                score[move["taker"]] += 1
            yield move | {"round": index + 1, "trump": one.trump, "score": tuple(score)}
