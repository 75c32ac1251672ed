"""Running one confined command to its end. Builds use it: they may start processes of their own."""

import os
import resource
import select
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic

from arena.sandbox import gauges, policy
from arena.sandbox.forkserver import Launch
from arena.sandbox.launcher import Launcher
from arena.sandbox.limits import MB
from arena.sandbox.scratch import folder_usage

SECONDS = 300
MEMORY_BYTES = 2048 * MB
DISK_BYTES = 2048 * MB
FILES = 50_000
PROCESSES = 64

_PATROL_SECONDS = 0.02
_KEPT_OUTPUT_BYTES = 4000


class JobFailed(Exception):
    def __init__(self, reason: str, output: str) -> None:
        self.reason, self.output = reason, output


def run_job(
    launcher: Launcher,
    command: Sequence[str],
    folder: str,
    environment: Mapping[str, str],
    readable: Sequence[str],
    writable: Sequence[str],
    strict: bool,
) -> None:
    def launch(pid: int) -> Launch:
        walls = policy.walls("build", pid, readable, writable, command[0]) if strict else None
        limits = {
            resource.RLIMIT_DATA: 2 * MEMORY_BYTES,
            resource.RLIMIT_FSIZE: DISK_BYTES,
            resource.RLIMIT_CORE: 0,
        }
        return Launch(folder, dict(environment), limits, walls, command=tuple(command))

    child = launcher.start(launch)
    output, open_pipes, overrun = b"", [child.replies, child.output], None
    started = checked = monotonic()
    try:
        while overrun is None and (open_pipes or not gauges.has_ended(child.pid)):
            for fd in select.select(open_pipes, [], [], _PATROL_SECONDS)[0]:
                if data := os.read(fd, MB):
                    output = (output + data)[-_KEPT_OUTPUT_BYTES:]
                else:
                    open_pipes.remove(fd)
            if monotonic() - checked >= _PATROL_SECONDS:
                if gauges.has_ended(child.pid):  # what it left running may hold the pipes open
                    with suppress(BlockingIOError):
                        output += os.read(child.output, _KEPT_OUTPUT_BYTES)
                    break
                overrun = _overrun(child.pid, writable, monotonic() - started)
                checked = monotonic()
    finally:
        code = launcher.end(child).exit_code
    if overrun or code:
        raise JobFailed(overrun or f"ended with status {code}", output.decode(errors="replace"))


def _overrun(pid: int, writable: Sequence[str], seconds: float) -> str | None:
    if seconds > SECONDS:
        return f"took over {SECONDS} seconds"
    members = _session_members(pid)
    if len(members) > PROCESSES:
        return f"started over {PROCESSES} processes"
    memory = 0
    for member in members:
        with suppress(OSError):
            memory += gauges.footprint(member).memory
    if memory > MEMORY_BYTES:
        return f"used over {MEMORY_BYTES // MB:,} MB of memory"
    size, files = map(sum, zip(*(folder_usage(path, FILES) for path in writable), strict=True))
    if size > DISK_BYTES or files > FILES:
        return f"wrote over {DISK_BYTES // MB:,} MB or {FILES:,} files"
    return None


def _session_members(leader: int) -> list[int]:
    """Under `strict` no process can leave its session."""
    members = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getsid(int(entry.name)) == leader:
                members.append(int(entry.name))
    return members or [leader]
