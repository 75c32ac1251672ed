"""Tells that a process sleeps, where the system does not say what its threads wait for."""

from collections.abc import Callable
from time import monotonic

_INTERVAL = 0.02
_WINDOW_NS = 500_000_000
_AWAKE_SHARE = 0.05


class SleepMeter:
    """Counts as sleep each half second of waiting for a process in which it has hardly run.

    One that merely shares its core with other programs runs for more than that.
    """

    def __init__(self, pid: int, cpu: Callable[[], int], observer: int | None = None) -> None:
        self._cpu = cpu
        self._waited_ns = self._ran_ns = 0
        self.restart(0, 0)

    def restart(self, cpu_ns: int, seconds: float) -> None:
        """Start an interval at that CPU time, to end `seconds` from now."""
        self._cpu_before, self._interval = cpu_ns, seconds
        self.due = monotonic() + seconds

    def sample(self) -> int:
        """Return the nanoseconds slept up to the interval that is due, and start the next."""
        cpu = self._cpu()
        slept = self.slept(int(1e9 * self._interval), cpu - self._cpu_before)
        self.restart(cpu, _INTERVAL)
        return slept

    def slept(self, interval_ns: int, cpu_ns: int) -> int:
        """Return the sleep that is known after one more interval, which ran `cpu_ns`."""
        waited, ran = self._waited_ns + interval_ns, self._ran_ns + cpu_ns
        if waited < _WINDOW_NS:
            self._waited_ns, self._ran_ns = waited, ran
            return 0
        self._waited_ns = self._ran_ns = 0
        return waited - ran if ran < _AWAKE_SHARE * waited else 0
