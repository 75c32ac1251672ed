"""The test that decides a mark: does a bot beat its opponent? docs/marks.md gives the method."""

import math
from collections.abc import Sequence

from arena.ranking.likelihood import log_sum

EVEN, CLEARLY_BETTER = 0.5, 0.55
FALSE_PASSES = 0.025
"""The most that a bot which is no better than even passes, over all its author's attempts."""
MOST_PAIRS = 5000
_FALSE_FAILS = 0.005
"""Half of the 1% that is promised. The rest is for tests that reach `MOST_PAIRS`."""
_FIRST_PAIRS = 16
_STAKES = (0.9, 0.5, 0.25, 0.12, 0.06)


def pairs_in_next_round(played: int) -> int:
    return min(max(_FIRST_PAIRS, played // 4), MOST_PAIRS - played)


def verdict(pairs: Sequence[int], attempt: int = 1) -> bool | None:
    """Return whether the bot has passed, or None if it must play on.

    `pairs` counts the pairs of games in which it scored 0, ½, 1, 1½ and 2. Each later `attempt`
    gets a smaller share of `FALSE_PASSES`, and the shares add up to 1.

    >>> verdict([0, 0, 3, 0, 13]), verdict([5, 0, 6, 0, 5]), verdict([13, 0, 3, 0, 0])
    (True, None, False)
    """
    scores = [halves / 4 for halves in range(5)]
    above_even = [(score - EVEN) / EVEN for score in scores]
    if _log_capital(pairs, above_even) >= math.log(attempt * (attempt + 1) / FALSE_PASSES):
        return True
    below_clear = [(CLEARLY_BETTER - score) / (1 - CLEARLY_BETTER) for score in scores]
    if _log_capital(pairs, below_clear) >= -math.log(_FALSE_FAILS) or sum(pairs) >= MOST_PAIRS:
        return False
    return None


def _log_capital(counts: Sequence[int], gains: Sequence[float]) -> float:
    """Return the logarithm of what bets on each gain have made of 1, as `BoundedEvidence` does."""
    capitals = [
        sum(count * math.log1p(stake * gain) for count, gain in zip(counts, gains, strict=True))
        for stake in _STAKES
    ]
    return log_sum(capitals) - math.log(len(_STAKES))
