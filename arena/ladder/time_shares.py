"""How much of the workers' time each entrant of a ladder has had, and how fast its bot plays."""

from collections import defaultdict
from time import monotonic

# Used time fades, so an entrant neither saves up while it rests nor pays long for a slow game.
HALF_LIFE_SECONDS = 120
_NEW_PACE_WEIGHT = 0.3


class TimeShares:
    """The time that each name has used. A new version starts with what the last one used."""

    def __init__(self) -> None:
        self._used: defaultdict[str, float] = defaultdict(float)
        self._aged = monotonic()
        self.paces: dict[str, float] = {}
        """The seconds that each name's current version takes of a game, if it has played."""

    def used(self, name: str) -> float:
        return self._used[name]

    def charge(self, seconds: dict[str, float], sponsor: str) -> None:
        """Charge each bot its own time in a game, and the one it was chosen for both bots' time."""
        if (age := monotonic() - self._aged) > 1:
            for name in self._used:
                self._used[name] *= 0.5 ** (age / HALF_LIFE_SECONDS)
            self._aged += age
        for name, own in seconds.items():
            self._used[name] += sum(seconds.values()) if name == sponsor else own
            pace = self.paces.get(name, own)
            self.paces[name] = pace + _NEW_PACE_WEIGHT * (own - pace)
