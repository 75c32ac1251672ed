"""Tells a process that sleeps from one that waits for a core."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from time import monotonic

from arena.sandbox.linux import cgroups
from arena.sandbox.linux.usage import idle_ns, thread_states

_LONGEST_INTERVAL = 0.02
_DISK_WAIT_NS = 30 * 10**9
"""The waiting on a disk that is forgiven in a process's life. It may be the process's choice."""


class SleepMeter:
    """Measures a process's sleep by sampling, so that a slow or frozen machine adds none.

    An interval counts if no thread is ready to run at its end, less the time that any ran or
    waited for a core. Threads can be made to crowd each other and so seem to wait, so time in
    which the cores stood idle counts in any case.
    """

    def __init__(self, pid: int, cpu: Callable[[], int], observer: int | None = None) -> None:
        # `observer` is the thread that samples, if it belongs to that process.
        self._pid, self._cpu, self._observer = pid, cpu, observer
        self._queued: dict[int, int] = {}
        self._disk_wait_ns = 0
        self.restart(0, 0)

    def restart(self, cpu_ns: int, seconds: float) -> None:
        """Start an interval at that CPU time, to end `seconds` from now."""
        self._cpu_before, self._interval = cpu_ns, seconds
        self._idle_before: list[int] = []
        self.due = monotonic() + seconds

    def sample(self) -> int:
        """Return the nanoseconds slept in the interval that is due, and start the next."""
        on_time = monotonic() - self.due < self._interval / 4
        cpu, interval_ns, disk_wait_ns = self._cpu(), int(1e9 * self._interval), self._disk_wait_ns
        used, before, idle = cpu - self._cpu_before, self._idle_before, []
        slept = self.slept(interval_ns, used)
        # Under a quota the cores stand idle while a process waits for its next share.
        if used + slept < 0.9 * interval_ns and not _has_quota():
            with suppress(FileNotFoundError, PermissionError):
                idle = idle_ns()
        if idle and len(idle) == len(before) and on_time and disk_wait_ns == self._disk_wait_ns:
            least = min(now - earlier for now, earlier in zip(idle, before, strict=True))
            slept = max(slept, min(least, interval_ns) - used)
        self.restart(cpu, min(2 * self._interval, _LONGEST_INTERVAL))
        self._idle_before = idle
        return slept

    def slept(self, interval_ns: int, cpu_ns: int) -> int:
        """Return the sleep that the threads show for an interval that ends now and ran `cpu_ns`."""
        if cpu_ns > 0.9 * interval_ns:
            return 0
        threads = thread_states(self._pid)
        before, self._queued = self._queued, {key: one.queued_ns for key, one in threads.items()}
        states = {one.state for key, one in threads.items() if key != self._observer}
        if b"D" in states and self._disk_wait_ns < _DISK_WAIT_NS:
            self._disk_wait_ns += interval_ns
            return 0
        if b"R" in states:
            return 0
        queued = sum(max(0, total - before.get(key, 0)) for key, total in self._queued.items())
        return max(0, interval_ns - cpu_ns - queued)


@cache
def _has_quota() -> bool:
    return math.isfinite(cgroups.cpu_quota())
