"""Says which of a ladder's bots are due games, and against whom, by the method of `adaptive`."""

import random
from collections import Counter
from collections.abc import Container, Mapping, Sequence

import numpy as np

from arena.formats.adaptive import MINIMUM_GAMES, OPPONENTS
from arena.formats.doubt import Doubt
from arena.log.config import Evidence
from arena.tournament.matches import MatchTally, results_of


class Matchmaker:
    """Chooses matches among two or more bots, from the `tallies` of the matches that count.

    A bot is due games until it has had the minimum, and then for as long as its place is in doubt
    and it has not had its `cap`. Two bots whose match was `set_aside` are not paired again.
    """

    def __init__(
        self,
        names: Sequence[str],
        tallies: Sequence[MatchTally],
        set_aside: Container[int],
        cap: int,
        evidence: Evidence,
    ) -> None:
        self._names, self._cap = names, cap
        self._places = places = {name: at for at, name in enumerate(names)}
        self._allowed = ~np.eye(len(names), dtype=bool)
        self.games: Counter[str] = Counter()
        """Each bot's games, with those that are planned."""
        for tally in tallies:
            first, second = tally.match.players
            is_aside = tally.match.number in set_aside
            self.games[first] += tally.played if is_aside else tally.match.games
            self.games[second] += tally.played if is_aside else tally.match.games
            if is_aside:
                a, b = places[first], places[second]
                self._allowed[a, b] = self._allowed[b, a] = False
        served = {name for name in names if self.games[name] < cap}
        results = results_of((tally for tally in tallies if tally.played), evidence)
        self._doubt = Doubt(names, results, served, cap * len(names) // 2)
        for tally in tallies:
            if tally.unplayed and tally.match.number not in set_aside:
                first, second = tally.match.players
                self._doubt.expect(places[first], places[second], tally.unplayed)
        self._in_doubt = np.count_nonzero(self._doubt.in_doubt & self._allowed, axis=1).tolist()
        self._has_opponent = np.count_nonzero(self._allowed, axis=1).tolist()

    def is_owed(self, name: str) -> bool:
        return self.games[name] < min(MINIMUM_GAMES, self._cap)

    def games_due(self, name: str) -> int:
        """Return the most games that the bot's next match may have."""
        at, games = self._places[name], self.games[name]
        if not (self._in_doubt[at] or (self.is_owed(name) and self._has_opponent[at])):
            return 0
        return max(0, min(self._cap - games, max(2, games // min(len(self._names), OPPONENTS))))

    def opponent(self, name: str, games: int, seconds: Mapping[str, float]) -> str | None:
        """Choose the opponent among those in `seconds`. A slow one is met less often."""
        at = self._places[name]
        speed = np.array([1 / seconds.get(one, np.inf) for one in self._names]) * self._allowed[at]
        if not speed.any():
            return None
        return self._names[self._doubt.opponent(at, games, random.Random(), speed)]

    def expect(self, first: str, second: str, games: int) -> None:
        self.games.update({first: games, second: games})
        self._doubt.expect(self._places[first], self._places[second], games)
