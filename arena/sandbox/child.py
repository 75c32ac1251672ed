"""What a launcher is asked to start, and the process that it gives back, on any platform."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from arena.sandbox.limits import REPLY_BYTES

Role = Literal["python", "command", "build"]
Printed = Callable[[bytes], object]

KILLED = -9
"""The exit code of a process that was ended from outside."""
FIRST_SAMPLE_MS = 5
"""How long an answer may take before anyone looks at what the process is doing."""
ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "MALLOC_ARENA_MAX": "2",
    **{f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")},
}


class Program(NamedTuple):
    """A `command` to run in `folder`; or without one, an `argument` for the launcher's module."""

    role: Role
    folder: str
    command: tuple[str, ...]
    argument: bytes
    environment: dict[str, str]
    kernel_limits: Mapping[str, int]
    """By their names after RLIMIT_. Only Linux has them."""
    strict: bool
    readable: Sequence[str]
    writable: Sequence[str]
    hides_reference_bots: bool = False


class Footprint(NamedTuple):
    memory: int
    threads: int
    proc_folder: str = ""
    """The /proc folder of a running thread. An ended thread's shows no memory and no files."""


class Ending(NamedTuple):
    exit_code: int  # negative for a signal
    peak_memory: int


class HungUp(Exception):
    """The process has closed a pipe, as it does when it dies."""


class LineTooLong(Exception):
    """A reply has reached `REPLY_BYTES` without ending."""


class Child(ABC):
    """A running process, with which lines are exchanged. What it prints goes to a `Printed`."""

    pid: int
    cpu: Callable[[], int]
    """Reads the nanoseconds that all its threads have run."""
    partial = b""
    """What has come of a reply that is not yet whole."""

    @abstractmethod
    def exchange(self, line: bytes) -> bytes | None:
        """Send a request, and return its reply if that comes at once. If not, call `receive`."""

    @abstractmethod
    def receive(self, seconds: float) -> bytes | None:
        """Wait up to `seconds` for the reply, and return it once it is whole."""

    @abstractmethod
    def read_output(self) -> None:
        """Pass on what it has printed, without waiting."""

    @abstractmethod
    def listen(self, seconds: float) -> None:
        """Wait up to `seconds` for a build, all of whose output counts as printed."""

    @abstractmethod
    def footprint(self) -> Footprint | None:
        """Return its memory and threads, or None once it has ended."""

    @abstractmethod
    def memory_of_each(self) -> list[int]:
        """Return the memory of this process and of each that it has started."""

    @abstractmethod
    def has_ended(self) -> bool: ...

    @abstractmethod
    def pause(self) -> None: ...

    @abstractmethod
    def resume(self) -> None: ...

    @abstractmethod
    def end(self) -> Ending:
        """Kill it and any process that it started, and pass on the last that it printed."""

    def _whole_reply(self) -> bytes | None:
        if b"\n" in self.partial:
            reply, self.partial = self.partial, b""
            return reply
        if len(self.partial) >= REPLY_BYTES:
            raise LineTooLong
        return None
