"""Runs one step of a build to its end. It is confined, but may start processes of its own."""

import errno
import os
import re
import resource
import selectors
import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from arena.sandbox import machine, policy, usage
from arena.sandbox.failures import shortage
from arena.sandbox.forkserver import Launch
from arena.sandbox.launcher import Child, Launcher
from arena.sandbox.limits import MB
from arena.sandbox.working_folder import folder_usage

MEMORY_BYTES = 2048 * MB
PROCESSES = 64

_CHECK_SECONDS = 0.02
_KEPT_OUTPUT_BYTES = 4000
_CHILD_WAS_KILLED = re.compile(r"status -9\b|Killed|SIGKILL")  # as shells and build tools say it


class StepLimits(NamedTuple):
    seconds: float = 300
    disk_bytes: int = 2048 * MB
    files: int = 50_000
    data_bytes: int = 2 * MEMORY_BYTES
    """The most that the kernel lets one process allocate."""


class BuildStepFailed(Exception):
    """The step was ended for the limit that `overrun` describes, or else it failed by itself."""

    def __init__(self, overrun: str | None, exit_code: int, output: str) -> None:
        self.overrun, self.output = overrun, output
        self.reason = overrun or f"ended with status {exit_code}"


class BuildStep(NamedTuple):
    """A `command` to run in `folder`; or without one, an `argument` for a fork server's module."""

    folder: str
    readable: Sequence[str]
    writable: Sequence[str]
    command: Sequence[str] = ()
    environment: Mapping[str, str] = {}
    argument: bytes = b""
    limits: StepLimits = StepLimits()


class StepRunner:
    """Runs steps, and keeps its fork servers for later ones until it is closed.

    Threads may share it. A step without a command calls the `main` of `module`.
    """

    def __init__(self, module: str = "") -> None:
        self._module = module
        self._idle: list[Launcher] = []

    def run(self, step: BuildStep, strict: bool, waiting: Callable[[], object]) -> str:
        """Run a step and return what it printed. `waiting` is called all along, and may raise."""
        command, program = tuple(step.command), next(iter(step.command), sys.executable)
        limits = {
            resource.RLIMIT_DATA: step.limits.data_bytes,
            resource.RLIMIT_FSIZE: step.limits.disk_bytes,
            resource.RLIMIT_CORE: 0,
        }

        def launch(pid: int) -> Launch:
            places = step.readable, step.writable
            allowed = policy.restrictions("build", pid, *places, program) if strict else None
            environment = dict(step.environment)
            return Launch(step.folder, environment, limits, allowed, command, step.argument)

        oom_kills = machine.oom_kills()
        with self._launcher() as launcher:
            overrun, code, output = _watch(launcher, launcher.start(launch), step, waiting)
        was_killed = not overrun and (code == -signal.SIGKILL or _CHILD_WAS_KILLED.search(output))
        if code and was_killed and machine.oom_kills() != oom_kills:
            raise shortage(errno.ENOMEM)
        if overrun or code:
            raise BuildStepFailed(overrun, code, output)
        return output

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _launcher(self) -> Iterator[Launcher]:
        try:
            launcher = self._idle.pop()
        except IndexError:
            launcher = Launcher(self._module)
        try:
            yield launcher
        except BaseException:
            launcher.close()
            raise
        self._idle.append(launcher)


def _watch(
    launcher: Launcher, child: Child, step: BuildStep, waiting: Callable[[], object]
) -> tuple[str | None, int, str]:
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
                overrun = _overrun(child.pid, step.writable, monotonic() - started, step.limits)
                waiting()
                checked = monotonic()
    finally:
        code = launcher.end(child).exit_code
    return overrun, code, output.decode(errors="replace")


def _ends_of(output: bytes) -> bytes:
    # A compiler's first error matters most, and a build tool's last.
    if len(output) <= 2 * _KEPT_OUTPUT_BYTES:
        return output
    return output[: _KEPT_OUTPUT_BYTES - 5] + b"\n...\n" + output[-_KEPT_OUTPUT_BYTES:]


def _overrun(pid: int, writable: Sequence[str], seconds: float, limits: StepLimits) -> str | None:
    if seconds > limits.seconds:
        return f"took over {max(0, limits.seconds):.0f} seconds"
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
    used = [folder_usage(path, limits.files) for path in writable]
    size, files = map(sum, zip(*used, strict=True))
    if size > limits.disk_bytes or files > limits.files:
        return f"wrote over {limits.disk_bytes // MB:,} MB or {limits.files:,} files"
    return None


def _session_members(leader: int) -> list[int]:
    # Under `strict` no process can leave its session.
    members = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getsid(int(entry.name)) == leader:
                members.append(int(entry.name))
    return members or [leader]
