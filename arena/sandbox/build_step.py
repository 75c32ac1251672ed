"""Running one step of a build to its end. It is confined, but may start processes of its own."""

import os
import resource
import selectors
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from time import monotonic

from arena.sandbox import policy, usage
from arena.sandbox.forkserver import Launch
from arena.sandbox.launcher import Child, Launcher
from arena.sandbox.limits import MB
from arena.sandbox.working_folder import folder_usage

SECONDS = 300
MEMORY_BYTES = 2048 * MB
DISK_BYTES = 2048 * MB
FILES = 50_000
PROCESSES = 64

_CHECK_SECONDS = 0.02
_KEPT_OUTPUT_BYTES = 4000


class BuildStepFailed(Exception):
    def __init__(self, reason: str, output: str) -> None:
        self.reason, self.output = reason, output


def run_build_step(
    command: Sequence[str],
    folder: str,
    environment: Mapping[str, str],
    readable: Sequence[str],
    writable: Sequence[str],
    strict: bool,
    waiting: Callable[[], object],
) -> None:
    """`waiting` is called all along, and may raise to end the step."""

    def launch(pid: int) -> Launch:
        allowed = (
            policy.restrictions("build", pid, readable, writable, command[0]) if strict else None
        )
        limits = {
            resource.RLIMIT_DATA: 2 * MEMORY_BYTES,
            resource.RLIMIT_FSIZE: DISK_BYTES,
            resource.RLIMIT_CORE: 0,
        }
        return Launch(folder, dict(environment), limits, allowed, tuple(command))

    with closing(Launcher()) as launcher:
        _watch(launcher, launcher.start(launch), writable, waiting)


def _watch(
    launcher: Launcher, child: Child, writable: Sequence[str], waiting: Callable[[], object]
) -> None:
    output, overrun, pipes = b"", None, selectors.PollSelector()
    for fd in (child.replies, child.output):
        pipes.register(fd, selectors.EVENT_READ)
    started = checked = monotonic()
    try:
        while overrun is None and (pipes.get_map() or not usage.has_ended(child.pid)):
            for key, _ in pipes.select(_CHECK_SECONDS):
                if data := os.read(key.fd, MB):
                    output = _ends_of(output + data)
                else:
                    pipes.unregister(key.fd)
            if monotonic() - checked >= _CHECK_SECONDS:
                if usage.has_ended(child.pid):  # what it left running may hold the pipes open
                    with suppress(BlockingIOError):
                        output += os.read(child.output, _KEPT_OUTPUT_BYTES)
                    break
                overrun = _overrun(child.pid, writable, monotonic() - started)
                waiting()
                checked = monotonic()
    finally:
        code = launcher.end(child).exit_code
    if overrun or code:
        raise BuildStepFailed(
            overrun or f"ended with status {code}", output.decode(errors="replace")
        )


def _ends_of(output: bytes) -> bytes:
    """A compiler's first error matters most, and a build tool's last."""
    if len(output) <= 2 * _KEPT_OUTPUT_BYTES:
        return output
    return output[: _KEPT_OUTPUT_BYTES - 5] + b"\n...\n" + output[-_KEPT_OUTPUT_BYTES:]


def _overrun(pid: int, writable: Sequence[str], seconds: float) -> str | None:
    if seconds > SECONDS:
        return f"took over {SECONDS} seconds"
    members = _session_members(pid)
    if len(members) > PROCESSES:
        return f"started over {PROCESSES} processes"
    memory = 0
    for member in members:
        try:
            memory += footprint.memory if (footprint := usage.footprint(member)) else 0
        except (FileNotFoundError, ProcessLookupError):
            continue  # it has just ended
        except OSError as error:
            return f"could not be measured ({error.strerror})"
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
