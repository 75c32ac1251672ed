"""What a process has used, as the kernel tells it. The bot has no say in these figures."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import clock_gettime_ns
from typing import NamedTuple

_STATUS = re.compile(rb"\n(VmHWM|VmPTE|VmSwap|Threads):\s*(\d+)")


class Footprint(NamedTuple):
    memory: int
    threads: int


if sys.platform == "linux":

    def cpu_clock(pid: int) -> Callable[[], int]:
        """Reads the nanoseconds that all the threads of a process have run."""
        return partial(clock_gettime_ns, (~pid << 3) | 2)  # as clock_getcpuclockid(3) does

    def footprint(pid: int) -> Footprint:
        status = os.open(f"/proc/{pid}/status", os.O_RDONLY)
        try:
            values = {name: int(number) for name, number in _STATUS.findall(os.read(status, 8192))}
        finally:
            os.close(status)
        threads = values.pop(b"Threads", 0)
        return Footprint(1024 * sum(values.values()), threads)

    def queued_ns(pid: int) -> int:
        """How long the main thread has stood ready with no core to run on."""
        try:
            with open(f"/proc/{pid}/schedstat", "rb") as schedstat:
                return int(schedstat.read().split()[1])
        except (OSError, IndexError):
            return 0

    def has_ended(pid: int) -> bool:
        with open(f"/proc/{pid}/stat", "rb") as stat:
            return stat.read().rpartition(b")")[2].split()[0] == b"Z"

else:
    import psutil

    def cpu_clock(pid: int) -> Callable[[], int]:
        process, last = psutil.Process(pid), 0

        def read() -> int:
            nonlocal last
            with suppress(psutil.Error):
                last = int(1e9 * sum(process.cpu_times()[:2]))
            return last

        return read

    def footprint(pid: int) -> Footprint:
        try:
            process = psutil.Process(pid)
            return Footprint(process.memory_info().rss, process.num_threads())
        except psutil.Error:
            return Footprint(0, 0)

    def queued_ns(pid: int) -> int:
        return 0

    def has_ended(pid: int) -> bool:
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.Error:
            return True
