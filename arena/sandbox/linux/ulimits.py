"""Whether the limits of the organiser's shell leave a bot all that it is promised."""

import math
import os
import re
import resource
from contextlib import suppress
from pathlib import Path

from arena.sandbox.failures import SandboxFailure
from arena.sandbox.limits import OPEN_FILES, resource_limits
from arena.sandbox.linux import cgroups
from arena.sandbox.linux.usage import read_proc

_ULIMITS = {
    "NOFILE": ("n", 1),
    "STACK": ("s", 1024),
    "DATA": ("d", 1024),
    "FSIZE": ("f", 1024),
    "AS": ("v", 1024),
    "CPU": ("t", 1),
}
"""Each limit's letter and unit in bash."""


def require_open_files() -> None:
    """Refuse a low `ulimit -n`. Even reference bots need it, as their pipes have high numbers."""
    _require("NOFILE", OPEN_FILES)


def require_limits(memory_mb: int) -> None:
    """Refuse a shell whose hard limits would hold a bot to less than it is promised."""
    promised = resource_limits(memory_mb)
    for which in _ULIMITS:
        _require(which, promised.get(which, math.inf))


def _require(which: str, needed: float) -> None:
    hard = resource.getrlimit(getattr(resource, f"RLIMIT_{which}"))[1]
    if hard != resource.RLIM_INFINITY and hard < needed:
        letter, unit = _ULIMITS[which]
        wanted = "unlimited" if needed == math.inf else f"at least {int(needed) // unit}"
        raise SandboxFailure(
            f"The hard limit `ulimit -{letter}` is {hard // unit}, so bots would get less than "
            f"they are promised. Start the arena from a shell where it is {wanted}."
        )


def tasks_left(enough: int) -> float:
    """Return how many more processes and threads may start. It is exact only below `enough`."""
    left = cgroups.tasks_left()
    limit = resource.getrlimit(resource.RLIMIT_NPROC)[1]
    if limit == resource.RLIM_INFINITY or os.getuid() == 0 or not os.path.isdir("/proc"):
        return left
    everyone = int(read_proc("/proc/loadavg").split()[3].partition(b"/")[2])
    return min(left, limit - (everyone if limit - everyone >= enough else _own_tasks()))


def _own_tasks() -> int:
    pattern, tasks = re.compile(rb"\nUid:\t(\d+).*\nThreads:\t(\d+)", re.DOTALL), 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            found = pattern.search(read_proc(f"{process}/status"))
            tasks += int(found[2]) if found and int(found[1]) == os.getuid() else 0
    return tasks
