"""A bot's time limits. Its player measures; this keeps the count and judges it."""

import math
from typing import Literal

from arena.limits import Limits
from arena.players.faults import Forfeit
from arena.sandbox.system import CPU_TICK_NS

MS = 1_000_000

Phase = Literal["loading", "building", "playing"]


class Clock:
    """Counts a bot's time in nanoseconds. A method raises `Forfeit` for a limit that is broken."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._game_ns = math.inf if limits.game_ms is None else limits.game_ms * MS
        self.phase: Phase = "loading"
        self.moves_ns = 0
        """The CPU time of this game's moves."""
        self.all_moves_ns = 0
        """The CPU time of the moves of all the games that have ended."""
        self.slowest_move_ns = self.slowest_start_ns = self.longest_game_ns = 0
        self._building_ns = self._slept_ns = self._earlier_ns = 0
        self._moves_budget_ns = self._game_ns

    @property
    def total_ns(self) -> int:
        """All the CPU time and sleep since this clock was made."""
        return self._earlier_ns + self.moves_ns + self._slept_ns

    def start(self, phase: Phase) -> None:
        self.phase, self._earlier_ns = phase, self.total_ns
        self.moves_ns = self._slept_ns = 0

    def end_game(self) -> None:
        if self.phase == "playing":
            self.longest_game_ns = max(self.longest_game_ns, self._building_ns + self.moves_ns)
        self.all_moves_ns += self.moves_ns
        self.start("building")

    def add_start(self, used: int) -> None:
        """Count the time taken to load the bot or to build it for a game; start the next phase."""
        self.check(used)
        self.slowest_start_ns = max(self.slowest_start_ns, used + self._slept_ns)
        self._earlier_ns += used
        self._building_ns, self._moves_budget_ns = used, self._game_ns - used
        if self.phase == "loading":
            self.start("building")
        else:
            self.phase = "playing"  # what it slept while it was built stays counted

    def add_move(self, used: int) -> None:
        self.moves_ns += used
        if used > self.slowest_move_ns or self.moves_ns > self._moves_budget_ns:
            self._check_move(used, self.moves_ns, "on one move")
            self.slowest_move_ns = used

    def add_sleep(self, slept: int) -> None:
        self._slept_ns += slept
        if self.phase != "loading" and self._slept_ns > (limit := self._limits.sleep_ms) * MS:
            raise Forfeit(
                "timeout",
                f"gave no answer in {limit:,} ms of sleeping or waiting, which is all that one "
                "game allows",
            )

    def check(self, used: int, when: str = "on one move") -> None:
        """Raise if `used`, the CPU time since the bot's last answer, breaks a limit."""
        if self.phase == "playing":
            self._check_move(used, self.moves_ns + used, when)
        elif (taken := used + self._slept_ns) > self._limits.start_ms * MS:
            raise Forfeit(
                "timeout",
                f"took {taken / MS:,.0f} ms to start, {used / MS:,.0f} ms of that on the CPU; "
                f"start_ms is {self._limits.start_ms:,}",
            )
        elif self.phase == "building":
            self._check_game(used)

    def allowed_ns(self) -> float:
        """Return the CPU time that the next answer may take."""
        if self.phase == "playing":
            return min(self._limits.move_ms * MS, self._moves_budget_ns - self.moves_ns)
        start_ns = self._limits.start_ms * MS - self._slept_ns
        return start_ns if self.phase == "loading" else min(start_ns, self._game_ns)

    def _check_move(self, used: int, moves_ns: int, when: str) -> None:
        if used - CPU_TICK_NS > (limit := self._limits.move_ms) * MS:
            raise Forfeit(
                "timeout", f"used {used / MS:,.0f} ms of CPU {when}; move_ms is {limit:,}"
            )
        self._check_game(self._building_ns + moves_ns)

    def _check_game(self, used: int) -> None:
        if used - CPU_TICK_NS > self._game_ns:
            limit = f"game_ms is {self._limits.game_ms:,}"
            raise Forfeit("timeout", f"used {used / MS:,.0f} ms of CPU in one game; {limit}")
