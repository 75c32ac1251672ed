"""How often passwords and invitations may be tried, versions switched, and bots played."""

import threading
import time

from limits import RateLimitItem, RateLimitItemPerHour, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from arena.server.errors import Refusal, time_text

# A whole class may share one address, so the limits for an address alone are generous.
WRONG_PASSWORDS_FOR_A_NAME = RateLimitItemPerMinute(5, 5, "name")
WRONG_PASSWORDS = RateLimitItemPerMinute(50, 5, "password")
WRONG_INVITATIONS = RateLimitItemPerMinute(10, 5, "invitation")
JOINS = RateLimitItemPerHour(500, 1, "join")
SWITCHES = RateLimitItemPerHour(30, 1, "switch")
"""A participant's switches of version. Each costs the ladder a journal line and a new estimate."""

_limiter = MovingWindowRateLimiter(MemoryStorage())
one_at_a_time = threading.Lock()
"""A lock to hold from `require` to `count`, so that tries sent at once cannot pass a limit."""


def play_seconds(most: int) -> RateLimitItem:
    """Return the limit on the time of the bots that a person plays. A game costs 1 more."""
    return RateLimitItemPerHour(most, 1, "play")


def require(limit: RateLimitItem, *keys: str, news: str = "There were too many tries.") -> None:
    if not _limiter.test(limit, *keys):
        seconds = _limiter.get_window_stats(limit, *keys).reset_time - time.time()
        raise Refusal(429, f"{news} Wait {time_text(seconds)}.", seconds)


def count(limit: RateLimitItem, *keys: str, times: int = 1) -> None:
    for _ in range(min(times, limit.amount)):  # one hit of that cost would be all or nothing
        _limiter.hit(limit, *keys)
