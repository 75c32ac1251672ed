"""Works out the matches of a run without a journal, such as one made by release 1.0."""

from collections.abc import Iterable, Sequence

from arena.formats.base import MatchPlan
from arena.log.records import GameRecord


def in_logged_order(pairings: Sequence[MatchPlan], games: Iterable[GameRecord]) -> list[MatchPlan]:
    """Order the pairings so that each logged game keeps its id.

    A schedule need not give the same order twice, so the log decides wherever it can.
    Raises `ValueError` if the games do not fit.
    """
    unplaced = {(frozenset(one.players), one.variant.name): one for one in pairings}
    placed: dict[int, MatchPlan] = {}
    for game in games:
        number, within = divmod(game.id, pairings[0].games)
        if number not in placed:
            pairing = unplaced.pop((frozenset(game.players), game.variant), None)
            if pairing is None or number >= len(pairings):
                raise ValueError(f"game {game.id} is of no match, or of one that is logged twice")
            first, second = game.players
            players = (second, first) if within % 2 else (first, second)
            placed[number] = pairing._replace(players=players)
    # A match that has not begun keeps its own place, if that is free.
    places = {id(pairing): number for number, pairing in enumerate(pairings)}
    displaced = [
        one for one in unplaced.values() if placed.setdefault(places[id(one)], one) is not one
    ]
    return [placed.get(number) or displaced.pop(0) for number in range(len(pairings))]
