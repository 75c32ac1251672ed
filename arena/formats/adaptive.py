"""Spends a budget of games where the order is most in doubt."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from arena.errors import UsageError
from arena.formats.base import Format, Pairing
from arena.formats.results import MatchResult, Rounds

GAMES_PER_BOT = 500
"""The default budget, for each bot in the field."""
MINIMUM_GAMES = 60
# A round adds about this share to the games so far. Larger rounds keep more workers busy.
_ROUND_SHARE = 0.2
OPPONENTS = 16
"""Matches are kept short enough for a bot's games to reach this many opponents."""


class Adaptive(Format):
    keys = ("budget",)
    default_games = 20
    takes_updates = True

    @property
    def _budget(self) -> int:
        return self.stage.budget or GAMES_PER_BOT * len(self.names)

    def check(self) -> None:
        if self._budget < (least := 2 * len(self.stage.variants) * len(self.names)):
            raise UsageError(
                f"A `budget` of {self._budget:,} games cannot rank {len(self.names)} bots. Give "
                f"at least {least:,}; {GAMES_PER_BOT * len(self.names):,} is usual."
            )

    def next_round(self, rounds: Rounds) -> Iterable[Pairing]:
        from arena.formats.doubt import Doubt

        names, variants = self.names, len(self.stage.variants)
        results = [*self.earlier, *chain(*rounds)]
        left = self._allowance() - sum(result.games for result in chain(*rounds))
        if len(names) < 2 or left < 2 * variants:
            return []
        if not rounds and (opening := self._opening()):
            return opening[: left // (2 * variants)]
        games = _games_by_bot(results)
        played = games.total() // 2
        even_share = played / len(names) / min(len(names), OPPONENTS) / 2
        step = min(self.stage.games, _even(min(even_share, left) / variants))
        wanted = max(len(names) // 2, int(_ROUND_SHARE * played / (step * variants)))
        minimum = min(MINIMUM_GAMES, self._budget // len(names))
        owed = [minimum - games[name] for name in names]
        # What an update may spend past the budget is for the new versions alone.
        served = self._newcomers() if played >= self._budget else names
        doubt = Doubt(names, results, served, self._budget)
        matches = doubt.matches(owed, step * variants, seed=len(results))
        chosen = Counter(islice(matches, min(wanted, left // (step * variants))))
        return [Pairing(names[a], names[b], times * step) for (a, b), times in chosen.items()]

    def _allowance(self) -> int:
        """Return the games that may be played. Each new version may add its share of the budget."""
        shares = min(self._budget, 2 * self._budget * len(self._newcomers()) // len(self.names))
        return max(self._budget - sum(result.games for result in self.earlier), shares)

    def _newcomers(self) -> set[str]:
        games = _games_by_bot(self.earlier)
        return {name for name in self.names if not games[name]}

    def _opening(self) -> list[Pairing]:
        """Give each bot that has had no games one pair against a few opponents."""
        names, newcomers = self.names, self._newcomers()
        # Neighbours come first, so that a chain of games links everyone.
        pairings = {
            frozenset(pair): Pairing(*pair, 2)
            for offset in (1, 1 + len(names) // 5, 1 + 2 * len(names) // 5)
            for pair in zip(names, names[offset:] + names[:offset], strict=True)
            if not newcomers.isdisjoint(pair)
        }
        return list(pairings.values())


def _even(games: float) -> int:
    return max(2, 2 * int(games / 2))


def _games_by_bot(results: Sequence[MatchResult]) -> Counter[str]:
    games: Counter[str] = Counter()
    for result in results:
        games.update({result.first: result.games, result.second: result.games})
    return games
