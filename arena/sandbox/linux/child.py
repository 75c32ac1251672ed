"""A process that the fork server has started: its pipes, and what the kernel says of it."""

import io
import os
import select
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arena.sandbox.child import (
    FIRST_SAMPLE_MS,
    Child,
    Ending,
    Footprint,
    HungUp,
    Printed,
)
from arena.sandbox.limits import REPLY_BYTES
from arena.sandbox.linux import usage

_USUAL_REPLY_BYTES = 256
_NEWLINE = ord("\n")


class Pipes(NamedTuple):
    """The arena's ends of a process's pipes."""

    requests: int
    replies: int
    output: int

    def close(self) -> None:
        for fd in self:
            os.close(fd)


class ForkedChild(Child):
    def __init__(
        self, pid: int, pipes: Pipes, printed: Printed, kill: Callable[[int], Ending]
    ) -> None:
        self.pid, self.cpu = pid, usage.cpu_clock(pid)
        self._pipes, self._printed, self._kill = pipes, printed, kill
        for fd in pipes:
            os.set_blocking(fd, False)
        self._requests = pipes.requests
        self._poller = select.poll()
        self._poller.register(pipes.replies, select.POLLIN)
        self._poller.register(pipes.output, select.POLLIN)
        self._poll = self._poller.poll
        self._read = io.FileIO(pipes.replies, closefd=False).read
        self._reply_only = [(pipes.replies, select.POLLIN)]
        output_poller = select.poll()  # several times cheaper than a read that finds nothing
        output_poller.register(pipes.output, select.POLLIN)
        self._has_output = output_poller.poll
        self._unsent = b""

    def exchange(self, line: bytes) -> bytes | None:
        try:
            sent = os.write(self._requests, line)
        except OSError:
            sent = 0
        # On a shared core the bot has usually answered by the time that `write` returns.
        data = self._read(_USUAL_REPLY_BYTES)
        if data is None and sent == len(line) and self._poll(FIRST_SAMPLE_MS) == self._reply_only:
            data = self._read(_USUAL_REPLY_BYTES)
        if data and data[-1] == _NEWLINE:
            return data
        self._unsent, self.partial = line[sent:], data or b""
        return None

    def receive(self, seconds: float) -> bytes | None:
        if self._unsent:
            self._send_more()
        for fd, _ in self._poll(1 if self._unsent else max(0, 1000 * seconds)):
            if fd == self._pipes.output:
                self.read_output()
            elif more := self._read(REPLY_BYTES - len(self.partial)):
                self.partial += more
            elif more is not None:  # None if the bot has taken back what it wrote
                raise HungUp
        return self._whole_reply()

    def read_output(self) -> None:
        if self._has_output(0):
            self._pass_on(self._pipes.output)

    def listen(self, seconds: float) -> None:
        for fd, _ in self._poll(1000 * seconds):
            self._pass_on(fd)

    def footprint(self) -> Footprint | None:
        return usage.footprint(self.pid)

    def memory_of_each(self) -> list[int]:
        # Under `strict` no process can leave its session.
        sizes = []
        for pid in (int(entry.name) for entry in Path("/proc").glob("[0-9]*")):
            with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
                if _session_of(pid) == self.pid:
                    sizes.append(found.memory if (found := usage.footprint(pid)) else 0)
        return sizes

    def has_ended(self) -> bool:
        return usage.has_ended(self.pid)

    def pause(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGSTOP)

    def resume(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGCONT)

    def end(self) -> Ending:
        try:
            ending = self._kill(self.pid)
            self.read_output()
        finally:
            self._pipes.close()
        return ending

    def _pass_on(self, fd: int) -> None:
        with suppress(BlockingIOError):
            if data := os.read(fd, 2**16):
                self._printed(data)
            else:
                with suppress(KeyError):
                    self._poller.unregister(fd)

    def _send_more(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._requests, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            raise HungUp from None


def _session_of(pid: int) -> int | None:
    with suppress(OSError):  # another user's may be hidden
        return os.getsid(pid)
    return None
