"""Gives each match its ids and cards, and cuts its unplayed games into batches.

Nothing here depends on the number of workers.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.execution.kept_players import GAMES_PER_PROCESS
from arena.formats.base import MatchPlan
from arena.formats.results import MatchResult
from arena.game import Variant
from arena.log.config import Evidence
from arena.log.ids import IdSet
from arena.log.journal import MatchRecord
from arena.log.records import GameRecord
from arena.ranking.credit import credit
from arena.ranking.forfeits import tie_break_lead

# Long enough to pay for starting two processes, short enough to share out evenly.
_FEWEST_PAIRS, _MOST_PAIRS = 25, GAMES_PER_PROCESS


@dataclass(slots=True)
class MatchTally:
    """A match and its games so far, from the side of its first player."""

    match: MatchRecord
    played: int = 0
    wins: int = 0
    losses: int = 0
    lead: int = 0
    credit: int = 0
    """In millionths, so that the sum does not depend on the order of the games."""
    asymmetry: int = 0
    """A checksum, in which the two games of a pair cancel out if they ended alike."""

    @property
    def unplayed(self) -> int:
        return self.match.games - self.played

    def result(self, evidence: Evidence) -> MatchResult:
        draws = self.played - self.wins - self.losses
        record = self.wins, self.losses, draws, self.lead
        credited = self.credit / 1e6 if evidence == "tricks" else None
        return MatchResult(*self.match.players, *record, not self.asymmetry, credited)

    def add(self, game: GameRecord) -> None:
        seat = game.players.index(self.match.players[0])
        self.played += 1
        self.wins += game.winner == seat
        self.losses += game.winner == 1 - seat
        self.lead += tie_break_lead(game, seat)
        self.credit += round(1e6 * credit(game, seat))
        forfeiter = game.fault.seat if game.fault else 2
        self.asymmetry += (1 - 2 * seat) * hash((game.pair, *game.score, forfeiter))

    def include(self, other: "MatchTally") -> None:
        self.played += other.played
        self.wins += other.wins
        self.losses += other.losses
        self.lead += other.lead
        self.credit += other.credit
        self.asymmetry += other.asymmetry


def results_of(tallies: Iterable[MatchTally], evidence: Evidence) -> list[MatchResult]:
    """Add up the tallies of each two bots, in that order, over all variants."""
    totals: dict[tuple[str, str], MatchTally] = {}
    for tally in tallies:
        totals.setdefault(tally.match.players, MatchTally(tally.match)).include(tally)
    return [tally.result(evidence) for tally in totals.values()]


def evening_out(tallies: Iterable[MatchTally], variants: Sequence[Variant]) -> list[MatchPlan]:
    """Plan the matches after which two bots have met equally often under each of `variants`."""
    planned: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for match in (tally.match for tally in tallies):
        first, second = match.players
        players = (second, first) if (second, first) in planned else (first, second)
        planned[players][match.variant] += match.games
    return [
        MatchPlan(players, variant, lacking, own_cards=True)
        for players, games in planned.items()
        for variant in variants
        if (lacking := max(games.values()) - games[variant.name])
    ]


class BatchPlan(NamedTuple):
    """Games of one match that have the same bot in seat 0."""

    match: MatchRecord
    ids: list[int]


class Matches:
    def __init__(self, rounds: Iterable[Sequence[MatchRecord]] = ()) -> None:
        self.rounds: list[list[MatchTally]] = []
        self.tallies: list[MatchTally] = []
        self.dropped: set[int] = set()
        """The numbers of the matches of versions and variants that no longer play."""
        self.played = IdSet()
        self.games = self.games_played = self._next_pair = 0
        for matches in rounds:
            self.add_round(matches)

    def plan_round(self, plans: Sequence[MatchPlan]) -> list[MatchRecord]:
        """Return the next round's records, with cards that no round before it has had."""
        shared = max((plan.games // 2 for plan in plans if not plan.own_cards), default=0)
        next_id, next_pair = self.games, self._next_pair + shared
        matches: list[MatchRecord] = []
        for plan in plans:
            pairs = plan.games // 2
            usual_batch = min(max(pairs // 8, _FEWEST_PAIRS), _MOST_PAIRS)
            first_pair = next_pair if plan.own_cards else self._next_pair
            matches.append(
                MatchRecord(
                    number=len(self.tallies) + len(matches),
                    players=plan.players,
                    variant=plan.variant.name,
                    rules=plan.variant.rules,
                    games=plan.games,
                    first_id=next_id,
                    first_pair=first_pair if plan.first_pair is None else plan.first_pair,
                    batch_pairs=plan.batch_pairs or usual_batch,
                    own_cards=plan.own_cards,
                    stage=plan.stage,
                )
            )
            next_id += plan.games
            next_pair += pairs if plan.own_cards else 0
        return matches

    def skip_cards(self, pairs: int) -> None:
        self._next_pair += pairs

    def add_round(self, matches: Sequence[MatchRecord]) -> None:
        self.rounds.append([MatchTally(match) for match in matches])
        self.tallies += self.rounds[-1]
        for match in matches:
            self.games += match.games
            self._next_pair = max(self._next_pair, match.first_pair + match.games // 2)

    def add_game(self, game: GameRecord) -> None:
        """Count a game towards its match. Raises `ValueError` if no match holds it."""
        if game.id >= self.games:
            raise ValueError(f"the run's matches have no game {game.id}")
        number = bisect_right(self.tallies, game.id, key=lambda tally: tally.match.first_id) - 1
        tally = self.tallies[number]
        match = tally.match
        planned = match.players_of(game.id), match.variant, match.pair_of(game.id)
        if (game.players, game.variant, game.pair) != planned:
            raise ValueError(f"game {game.id} should be {' against '.join(planned[0])}")
        tally.add(game)
        self.played.add(game.id)
        self.games_played += 1

    def unfinished(self, set_aside: Container[int]) -> list[MatchTally]:
        return [
            tally
            for number, tally in enumerate(self.tallies)
            if tally.unplayed and number not in self.dropped and number not in set_aside
        ]

    def batches(self, set_aside: Container[int] = ()) -> Iterator[BatchPlan]:
        """Yield the unplayed games. Matches advance together, so a part is a fair sample."""
        matches = [tally.match for tally in self.unfinished(set_aside)]
        step = 0
        while matches := [one for one in matches if 2 * step * one.batch_pairs < one.games]:
            for match in matches:
                size = 2 * match.batch_pairs
                block = match.ids[step * size : (step + 1) * size]
                for seat in (0, 1):
                    if ids := [one for one in block[seat::2] if one not in self.played]:
                        yield BatchPlan(match, ids)
            step += 1
