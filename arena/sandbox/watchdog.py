"""Holding one process to its limits."""

from arena.sandbox import gauges
from arena.sandbox.faults import Forfeit
from arena.sandbox.limits import MB, SCRATCH_BYTES, SCRATCH_FILES, THREADS, Limits
from arena.sandbox.scratch import Scratch

MS = 1_000_000
_GRACE_NS = 100 * MS
_HOARDING_BYTES_PER_NS = 10 * MB / 1e9


class Watchdog:
    def __init__(self, pid: int, limits: Limits, scratch: Scratch) -> None:
        self._pid, self._limits, self._scratch = pid, limits, scratch
        self.cpu = gauges.cpu_clock(pid)
        self.peak_memory = 0
        self._overrun: tuple[int, int, int] | None = None
        """Once out of time: the CPU clock and the memory at the last look, and the grace given."""

    def check_space(self) -> None:
        memory, threads = gauges.footprint(self._pid)
        self.check_memory(memory)
        if threads > THREADS:
            raise Forfeit("memory", f"ran {threads} threads; the limit is {THREADS}")
        size, files = self._scratch.usage(self._pid)
        if size > SCRATCH_BYTES or files > SCRATCH_FILES:
            raise Forfeit(
                "memory",
                f"filled its working folder; the limit is {SCRATCH_BYTES // MB} MB in "
                f"{SCRATCH_FILES:,} readable files",
            )

    def check_memory(self, memory: int) -> None:
        self.peak_memory = max(self.peak_memory, memory)
        if memory > (limit := self._limits.memory_mb) * MB:
            raise Forfeit("memory", f"used {memory / MB:,.0f} MB; memory_mb is {limit:,}")

    def may_be_hoarding(self) -> bool:
        """Asked of a bot that is out of time. Filling memory takes time too, and a bot that is
        still at it is allowed to reach the limit that names its real fault."""
        cpu, grace = self.cpu(), _GRACE_NS
        if self._overrun is not None:
            cpu_before, memory_before, grace = self._overrun
            if cpu - cpu_before < grace:
                return True
            if self.peak_memory - memory_before < grace * _HOARDING_BYTES_PER_NS:
                return False
            grace *= 2  # a garbage collector's pauses grow with the heap
        self._overrun = cpu, self.peak_memory, grace
        return True


class Stopwatch:
    """Wall time that is the bot's own: not spent queueing for a core, or on a frozen machine."""

    _LONGEST_TICK = 0.25

    def __init__(self, pid: int, now: float) -> None:
        self._pid, self._last, self._seconds = pid, now, 0.0
        self._queued_before = gauges.queued_ns(pid)

    def elapsed_ms(self, now: float) -> float:
        self._seconds += min(now - self._last, self._LONGEST_TICK)
        self._last = now
        return 1000 * self._seconds - (gauges.queued_ns(self._pid) - self._queued_before) / MS


def out_of_cpu(used: int, when: str, name: str, limit: int) -> Forfeit:
    return Forfeit("timeout", f"used {used / MS:,.0f} ms of CPU {when}; {name} is {limit:,}")
