"""A single-elimination bracket."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

from arena.formats.base import Format, Pairing
from arena.formats.results import MatchResult, Rounds
from arena.log.placings import BracketMatch, Placing

EXTRA_PAIRS = 5
THIRD_PLACE = "third place"
_ROUND_NAMES = {2: "final", 4: "semi-final", 8: "quarter-final"}


def bracket_order(bots: int) -> list[int]:
    """Return the seeds, from 0, in the order of the first round. Those past `bots` are byes.

    >>> bracket_order(6)
    [0, 7, 3, 4, 1, 6, 2, 5]
    """
    order = [0]
    while len(order) < bots:
        order = [seed for one in order for seed in (one, 2 * len(order) - 1 - one)]
    return order


class Knockout(Format):
    keys = ("third_place",)
    tie_breaks = (
        f"A tied match goes to the trick lead, then to as many as {EXTRA_PAIRS} extra pairs of "
        "games, then to the higher seed."
    )

    def next_round(self, rounds: Rounds) -> Iterable[Pairing]:
        return self._follow(rounds)[1]

    def bracket(self, rounds: Rounds) -> Sequence[BracketMatch]:
        return self._follow(rounds)[0]

    def placings(self, rounds: Rounds) -> Sequence[Placing]:
        places, bracket = dict.fromkeys(self.names, 1), self.bracket(rounds)
        for match in bracket:
            if match.players[1] is not None:
                same_round = sum(other.round == match.round for other in bracket)
                places[_loser(match)] = 4 if match.round == THIRD_PLACE else same_round + 1
        return [Placing(places[name], name) for name in sorted(places, key=places.__getitem__)]

    def _follow(self, rounds: Rounds) -> tuple[list[BracketMatch], list[Pairing]]:
        played: defaultdict[frozenset[str], list[MatchResult]] = defaultdict(list)
        for result in chain(*rounds):
            played[frozenset(result[:2])].append(result)
        seeds = bracket_order(len(self.names))
        left = [self.names[seed] if seed < len(self.names) else None for seed in seeds]
        decided: list[BracketMatch] = []
        losers: list[str] = []
        while len(left) > 1:
            title = _ROUND_NAMES.get(len(left), f"round of {len(left)}")
            meetings = [
                (title, list(filter(None, left[at : at + 2]))) for at in range(0, len(left), 2)
            ]
            if len(left) == len(losers) == 2 and self.stage.third_place:
                meetings.append((THIRD_PLACE, losers))
            outcomes = [self._meet(name, bots, played[frozenset(bots)]) for name, bots in meetings]
            if due := [one for one in outcomes if isinstance(one, Pairing)]:
                return decided, due
            ended = [one for one in outcomes if isinstance(one, BracketMatch)]
            decided += ended
            left = [match.winner for match in ended if match.round == title]
            losers = [_loser(match) for match in ended if match.players[1] is not None]
        return decided, []

    def _meet(
        self, title: str, bots: list[str], results: list[MatchResult]
    ) -> BracketMatch | Pairing:
        seeds = [self.names.index(name) + 1 for name in bots]
        if len(bots) == 1:
            return BracketMatch(title, (bots[0], None), (seeds[0], None), (0, 0), bots[0])
        first, second = bots
        if not results:
            return Pairing(first, second)
        own = [result.seen_by(first) for result in results]
        wins, losses = sum(one.wins for one in own), sum(one.losses for one in own)
        lead, extra = sum(one.lead for one in own), len(own) - 1
        if wins == losses and not lead and extra < EXTRA_PAIRS:
            return Pairing(first, second, 2)
        ahead = wins - losses or lead or seeds[1] - seeds[0]
        tie_break = "trick lead" if wins == losses else "extra pairs" if extra else ""
        return BracketMatch(
            title,
            (first, second),
            (seeds[0], seeds[1]),
            (wins, losses),
            first if ahead > 0 else second,
            tie_break if wins != losses or lead else "higher seed",
        )


def _loser(match: BracketMatch) -> str:
    return next(name for name in match.players if name and name != match.winner)
