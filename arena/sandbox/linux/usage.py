"""What a process has used, as the kernel tells it. The process has no say in these figures.

A figure that cannot be read raises `OSError`; it is never given as zero.
"""

import errno
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import clock_gettime_ns
from typing import NamedTuple

from arena.sandbox.child import Footprint

_STATUS = re.compile(rb"\n(VmHWM|VmRSS|VmPTE|VmSwap|Threads):\s*(\d+)")
_ATTEMPTS = 50


class ThreadState(NamedTuple):
    state: bytes
    """R for running or ready to, D for waiting on a disk, or another letter."""
    queued_ns: int
    """How long it has stood ready with no core to run on."""


def read_proc(path: str) -> bytes:
    """Read a /proc file up to about 16 MB. It is bytes, as a process chooses some of it."""
    fd, data = os.open(path, os.O_RDONLY), bytearray()
    try:
        while len(data) <= 2**24 and (more := os.read(fd, 2**14)):
            data += more
        return bytes(data)
    finally:
        os.close(fd)


def cpu_clock(pid: int) -> Callable[[], int]:
    """Return a function that reads the nanoseconds that all a process's threads have run."""
    return partial(clock_gettime_ns, (~pid << 3) | 2)  # as clock_getcpuclockid(3) does


def footprint(pid: int) -> Footprint | None:
    """Return a process's memory and threads, or None once every thread has ended."""
    if found := _footprint(f"/proc/{pid}"):
        return found
    for _ in range(_ATTEMPTS):
        threads = os.listdir(f"/proc/{pid}/task")
        with suppress(FileNotFoundError, ProcessLookupError):
            for thread in threads:
                if found := _footprint(f"/proc/{pid}/task/{thread}"):
                    return found
            # A listing can miss threads that come and go; the kernel's own count cannot.
            counted = _status(f"/proc/{pid}")[b"Threads"]
            if counted == len(threads) and threads == os.listdir(f"/proc/{pid}/task"):
                return None
    raise OSError(errno.EBUSY, "its threads end faster than they can be read")


def _status(folder: str) -> dict[bytes, int]:
    return {name: int(value) for name, value in _STATUS.findall(read_proc(f"{folder}/status"))}


def _footprint(folder: str) -> Footprint | None:
    values = _status(folder)
    if b"VmHWM" not in values:
        return None
    peak = max(values[b"VmHWM"], values[b"VmRSS"] + values.get(b"VmSwap", 0))
    return Footprint(1024 * (peak + values.get(b"VmPTE", 0)), values[b"Threads"], folder)


def thread_states(pid: int) -> dict[int, ThreadState]:
    states = {}
    for thread in os.listdir(f"/proc/{pid}/task"):
        folder, queued_ns = f"/proc/{pid}/task/{thread}", 0
        with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
            with suppress(FileNotFoundError):  # not every kernel counts it
                queued_ns = int(read_proc(f"{folder}/schedstat").split()[1])
            states[int(thread)] = ThreadState(_state(folder), queued_ns)
    return states


def idle_ns() -> list[int]:
    """Return how long each of the cores that this process may use has had nothing to do."""
    names = {b"cpu%d" % core for core in os.sched_getaffinity(0)}
    rows = [line.split(None, 5) for line in read_proc("/proc/stat").splitlines()]
    tick_ns = 10**9 // os.sysconf("SC_CLK_TCK")
    return [int(row[4]) * tick_ns for row in rows if row and row[0] in names]


def available_memory() -> int:
    found = re.search(rb"MemAvailable:\s*(\d+)", read_proc("/proc/meminfo"))
    return 1024 * int(found[1]) if found else 0


def _state(folder: str) -> bytes:
    return read_proc(f"{folder}/stat").rpartition(b")")[2].split()[0]


def has_ended(pid: int) -> bool:
    return _state(f"/proc/{pid}") == b"Z" and _status(f"/proc/{pid}")[b"Threads"] <= 1


def oom_kills() -> int | None:
    """Return how many processes the kernel has killed for lack of memory, if it says."""
    with suppress(FileNotFoundError, PermissionError):
        if found := re.search(rb"\noom_kill (\d+)", read_proc("/proc/vmstat")):
            return int(found[1])
    return None
