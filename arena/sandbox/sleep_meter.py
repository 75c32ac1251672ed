"""Telling a process that sleeps from one that waits for a core."""

from collections.abc import Callable
from time import monotonic

from arena.sandbox.usage import thread_states

FIRST_SAMPLE_MS = 5
_LONGEST_INTERVAL = 0.02


class SleepMeter:
    """Counts only sleep that it has seen, so a slow or frozen machine adds none.

    An interval counts if no thread is ready to run at its end, less the time that any ran or
    waited for a core. Waiting is forgiven within its interval alone: threads that crowd each
    other would otherwise earn their process a credit to sleep on.
    """

    def __init__(self, pid: int, cpu: Callable[[], int], observer: int | None = None) -> None:
        """`observer` is the thread that samples, if it belongs to that process."""
        self._pid, self._cpu, self._observer = pid, cpu, observer
        self._queued: dict[int, int] = {}
        self.restart(0, 0)

    def restart(self, cpu_ns: int, seconds: float) -> None:
        """The next interval starts at that CPU time, and ends `seconds` from now."""
        self._cpu_before, self._interval = cpu_ns, seconds
        self.due = monotonic() + seconds

    def sample(self) -> int:
        """The nanoseconds slept in the interval now due. The next one starts."""
        cpu = self._cpu()
        slept = self.slept(int(1e9 * self._interval), cpu - self._cpu_before)
        self.restart(cpu, min(2 * self._interval, _LONGEST_INTERVAL))
        return slept

    def slept(self, interval_ns: int, cpu_ns: int) -> int:
        """Of an interval that ends now, in which the process ran for `cpu_ns`."""
        if cpu_ns > 0.9 * interval_ns:
            return 0
        threads = thread_states(self._pid)
        before, self._queued = self._queued, {key: one.queued_ns for key, one in threads.items()}
        if any(one.runnable for key, one in threads.items() if key != self._observer):
            return 0
        queued = sum(max(0, total - before.get(key, 0)) for key, total in self._queued.items())
        return max(0, interval_ns - cpu_ns - queued)
