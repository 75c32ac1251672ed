"""Runs one step of a build to its end. It is confined, but may start processes of its own."""

import errno
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import NamedTuple

from arena.sandbox import backend
from arena.sandbox.backend import Launcher
from arena.sandbox.child import KILLED, Child, Program
from arena.sandbox.failures import shortage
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
        limits = {"DATA": step.limits.data_bytes, "FSIZE": step.limits.disk_bytes, "CORE": 0}
        run = step.folder, tuple(step.command), step.argument, dict(step.environment)
        program = Program("build", *run, limits, strict, step.readable, step.writable)
        printed = bytearray()

        def keep(data: bytes) -> None:
            printed[:] = _ends_of(bytes(printed) + data)

        oom_kills = backend.oom_kills()
        with self._launcher() as launcher:
            child = launcher.start(program, keep)
            try:
                overrun = _watch(child, step, waiting)
            finally:
                code = child.end().exit_code
        output = printed.decode(errors="replace")
        was_killed = not overrun and (code == KILLED or _CHILD_WAS_KILLED.search(output))
        if code and was_killed and backend.oom_kills() != oom_kills:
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


def _watch(child: Child, step: BuildStep, waiting: Callable[[], object]) -> str | None:
    """Wait until the step ends, or return the limit that it breaks."""
    started = checked = monotonic()
    while not child.has_ended():
        child.listen(_CHECK_SECONDS)
        if monotonic() - checked >= _CHECK_SECONDS:
            if overrun := _overrun(child, step.writable, monotonic() - started, step.limits):
                return overrun
            waiting()
            checked = monotonic()
    child.listen(0)
    return None


def _ends_of(output: bytes) -> bytes:
    # A compiler's first error matters most, and a build tool's last.
    if len(output) <= 2 * _KEPT_OUTPUT_BYTES:
        return output
    return output[: _KEPT_OUTPUT_BYTES - 5] + b"\n...\n" + output[-_KEPT_OUTPUT_BYTES:]


def _overrun(
    child: Child, writable: Sequence[str], seconds: float, limits: StepLimits
) -> str | None:
    if seconds > limits.seconds:
        return f"took over {max(0, limits.seconds):.0f} seconds"
    try:
        memory = child.memory_of_each()
    except OSError as error:
        return f"could not be measured ({error.strerror})"
    if len(memory) > PROCESSES:
        return f"started over {PROCESSES} processes"
    if sum(memory) > MEMORY_BYTES:
        return f"used over {MEMORY_BYTES // MB:,} MB of memory"
    used = [folder_usage(path, limits.files) for path in writable]
    size, files = map(sum, zip(*used, strict=True))
    if size > limits.disk_bytes or files > limits.files:
        return f"wrote over {limits.disk_bytes // MB:,} MB or {limits.files:,} files"
    return None
