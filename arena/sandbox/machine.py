"""What this machine has to give, and whether that covers what each process is promised."""

import errno
import logging
import math
import os
import re
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from arena.sandbox import backend
from arena.sandbox.failures import SandboxFailure, shortage, shortage_behind
from arena.sandbox.limits import (
    FOLDER_BYTES,
    FOLDER_FILES,
    MB,
    THREADS,
)
from arena.sandbox.linux import cgroups
from arena.text import count

logger = logging.getLogger(__name__)

_TASKS_PER_WORKER = 2 * THREADS + 8
_PROBE_BYTES = MB // 4
_DISK_FULL = re.compile("No space left on device|ENOSPC|[Qq]uota exceeded")


def cores() -> list[int]:
    """Return the usable cores, starting at this process's, so that two runs tend to keep apart."""
    if sys.platform != "linux":
        return []
    allowed = sorted(os.sched_getaffinity(0))
    with suppress(OSError, ValueError, IndexError):
        here = allowed.index(
            int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[36])
        )
        return allowed[here:] + allowed[:here]
    return allowed


def available_cores() -> int:
    return math.ceil(min(len(cores()) or os.cpu_count() or 1, cgroups.cpu_quota()))


def workers_that_fit(wanted: int) -> int:
    """Return how many of the wanted workers can run if every bot takes all that it may."""
    needed = wanted * _TASKS_PER_WORKER
    if (tasks := backend.tasks_left(needed)) < _TASKS_PER_WORKER:
        raise SandboxFailure(
            f"Two bots may start {THREADS} threads each, and only {max(tasks, 0):,.0f} more "
            "processes and threads can start here. Raise `ulimit -u`, or the container's "
            f"pids.max, by at least {_TASKS_PER_WORKER - tasks:,.0f}."
        )
    folder = tempfile.gettempdir()
    free_bytes, free_files = _room(folder)
    by_tasks = int(min(tasks, needed)) // _TASKS_PER_WORKER
    by_disk = int(min(free_bytes / FOLDER_BYTES, free_files / FOLDER_FILES)) // 2
    workers = max(1, min(by_tasks, by_disk))
    if by_disk < by_tasks:
        room, promised = f"{free_bytes // MB} MB free", f"{FOLDER_BYTES // MB} MB"
        if free_files / FOLDER_FILES < free_bytes / FOLDER_BYTES:
            room, promised = f"room for {free_files:,} more files", f"{FOLDER_FILES:,}"
        logger.warning(
            "The temp folder %s has %s, and each bot may write %s. Playing on %s; the run stops "
            "if the disk fills. Set TMPDIR to use another disk.",
            *(folder, room, promised, count(workers, "worker")),
        )
    elif workers < wanted:
        logger.warning(
            "Playing on %s: `ulimit -u`, or pids.max, leaves too few threads for more.",
            count(workers, "worker"),
        )
    return workers


def free_memory() -> float:
    return min(backend.available_memory(), cgroups.memory_left())


def can_spare(held: int, memory_mb: int, workers: int) -> bool:
    """Return whether one of that many workers may keep frozen processes that hold `held` bytes."""
    free = free_memory()
    free_bytes, free_files = _room(tempfile.gettempdir())
    return (
        free >= 2 * memory_mb * MB
        and held <= (free + held) / (2 * workers)
        and min(free_bytes / FOLDER_BYTES, free_files / FOLDER_FILES) >= 2 * workers
        and backend.tasks_left(workers * _TASKS_PER_WORKER) >= workers * _TASKS_PER_WORKER
    )


def disk_shortage(
    folder: str, written: float, files: float, evidence: str
) -> SandboxFailure | None:
    """Return the shortage, if a full disk failed a process that holds that and said `evidence`."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:  # finds quotas and inodes too
            probe.write(bytes(_PROBE_BYTES))
    except OSError as error:
        if error.errno != errno.EFBIG:
            return shortage_behind(error)
    # Room may have come free since: the bot cleaned up, or the kernel released another's files.
    free_bytes, free_files = _room(folder)
    too_small = free_bytes + written < FOLDER_BYTES or free_files + files < FOLDER_FILES
    return shortage(errno.ENOSPC) if too_small and _DISK_FULL.search(evidence) else None


def _room(folder: str) -> tuple[int, float]:
    """Return the free bytes and inodes; the inodes are infinite if the disk does not count them."""
    if sys.platform != "linux":
        return shutil.disk_usage(folder).free, math.inf
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize, disk.f_favail if disk.f_files else math.inf


def require_executable(folder: str, has_program: bool) -> None:
    """Refuse a disk on which the compiled code under `folder` could not run."""
    if sys.platform != "linux":
        return
    if os.statvfs(folder).f_flag & os.ST_NOEXEC and (
        has_program or any(map(_is_compiled, Path(folder).rglob("*")))
    ):
        setting = "TMPDIR" if "padan-code" in folder else "ARENA_HOME"
        raise SandboxFailure(
            f"Compiled code cannot run from {folder}, since that disk is mounted noexec. Set "
            f"{setting} to a folder on another disk."
        )


def _is_compiled(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
    return False
