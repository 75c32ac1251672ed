"""A run's matches: giving each its ids and cards, and cutting what is unplayed into batches.

Nothing here depends on the number of workers.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from arena.errors import ArenaError
from arena.log.ids import IdSet
from arena.log.journal import MatchRecord
from arena.log.records import GameRecord
from arena.tournament.formats import MatchResult, Pairing

# Long enough to pay for starting two processes, short enough to share out evenly.
_FEWEST_PAIRS, _MOST_PAIRS = 25, 250


class BatchPlan(NamedTuple):
    """Games of one match that have the same bot in seat 0."""

    match: MatchRecord
    ids: list[int]


class Matches:
    def __init__(self, rounds: Iterable[Sequence[MatchRecord]] = ()) -> None:
        self.rounds: list[list[MatchResult]] = []
        self.results: list[MatchResult] = []
        """By the match's number."""
        self.played = IdSet()
        self.games = self.games_played = self._next_pair = 0
        for matches in rounds:
            self.add_round(matches)

    def plan_round(self, pairings: Iterable[Pairing]) -> list[MatchRecord]:
        """The records of the next round. Raises if any game would be played a second time."""
        pairings = list(pairings)
        shared = (pairing.games // 2 for pairing in pairings if not pairing.fresh_cards)
        next_id, next_pair = self.games, max(self._next_pair, max(shared, default=0))
        met = set()
        matches: list[MatchRecord] = []
        for players, variant, games, fresh_cards, batch_pairs in pairings:
            if players[0] == players[1] or games < 2 or games % 2:
                raise ArenaError(
                    f"A format asked for {games} games of {' against '.join(players)}."
                )
            if not fresh_cards:
                if self.rounds or (meeting := (frozenset(players), variant.name)) in met:
                    raise ArenaError(
                        f"A format asked for {' against '.join(players)} on cards that have been "
                        "dealt before. A second match, or a later round, needs fresh cards."
                    )
                met.add(meeting)
            pairs = games // 2
            matches.append(
                MatchRecord(
                    number=len(self.results) + len(matches),
                    players=players,
                    variant=variant.name,
                    rules=variant.rules,
                    games=games,
                    first_id=next_id,
                    first_pair=next_pair if fresh_cards else 0,
                    batch_pairs=batch_pairs or min(max(pairs // 8, _FEWEST_PAIRS), _MOST_PAIRS),
                )
            )
            next_id += games
            next_pair += pairs if fresh_cards else 0
        return matches

    def add_round(self, matches: Sequence[MatchRecord]) -> None:
        self.rounds.append([MatchResult(match) for match in matches])
        self.results += self.rounds[-1]
        for match in matches:
            self.games += match.games
            self._next_pair = max(self._next_pair, match.first_pair + match.games // 2)

    def add_game(self, game: GameRecord) -> None:
        """Raises `ValueError` for a game that no match holds."""
        if game.id >= self.games:
            raise ValueError(f"the run's matches have no game {game.id}")
        number = bisect_right(self.results, game.id, key=lambda result: result.match.first_id) - 1
        result = self.results[number]
        match = result.match
        planned = match.players_of(game.id), match.variant, match.pair_of(game.id)
        if (game.players, game.variant, game.pair) != planned:
            raise ValueError(f"game {game.id} should be {' against '.join(planned[0])}")
        result.add(game)
        self.played.add(game.id)
        self.games_played += 1

    def batches(self) -> Iterator[BatchPlan]:
        """The games not yet played. Matches advance together, so a part is a fair sample."""
        matches = [result.match for result in self.results if result.unplayed]
        step = 0
        while matches := [one for one in matches if 2 * step * one.batch_pairs < one.games]:
            for match in matches:
                size = 2 * match.batch_pairs
                block = match.ids[step * size : (step + 1) * size]
                for seat in (0, 1):
                    if ids := [one for one in block[seat::2] if one not in self.played]:
                        yield BatchPlan(match, ids)
            step += 1
