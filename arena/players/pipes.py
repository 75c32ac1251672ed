"""Carries lines to and from a bot's process, and collects what it prints."""

import io
import os
import select
from contextlib import suppress

from arena.players.faults import Forfeit
from arena.players.player import Output
from arena.players.protocol import NEWLINE, REPLY_BYTES
from arena.sandbox.launcher import Child
from arena.sandbox.sleep_meter import FIRST_SAMPLE_MS

_USUAL_REPLY_BYTES = 256


class HungUp(Exception):
    """The bot has closed a pipe, as it does when it dies."""


class Pipes:
    def __init__(self, child: Child, output: Output) -> None:
        self._child, self._output = child, output
        self._requests = child.requests
        self._poller = select.poll()
        self._poller.register(child.replies, select.POLLIN)
        self._poller.register(child.output, select.POLLIN)
        self._poll = self._poller.poll
        self._read = io.FileIO(child.replies, closefd=False).read
        self._reply_only = [(child.replies, select.POLLIN)]
        self._unsent = b""
        self.partial = b""
        """What has come of a reply that is not yet whole."""

    def exchange(self, line: bytes) -> bytes | None:
        """Send a request, and return its reply if that comes at once. If not, call `receive`."""
        try:
            sent = os.write(self._requests, line)
        except OSError:
            sent = 0
        # On a shared core the bot has usually answered by the time that `write` returns.
        data = self._read(_USUAL_REPLY_BYTES)
        if data is None and sent == len(line) and self._poll(FIRST_SAMPLE_MS) == self._reply_only:
            data = self._read(_USUAL_REPLY_BYTES)
        if data and data[-1] == NEWLINE:
            return data
        self._unsent, self.partial = line[sent:], data or b""
        return None

    def receive(self, seconds: float) -> bytes | None:
        """Wait up to `seconds` for the reply, and return it once it is whole."""
        if self._unsent:
            self._send_more()
        for fd, _ in self._poll(1 if self._unsent else max(0, 1000 * seconds)):
            if fd == self._child.output:
                self.read_output()
            elif more := self._read(REPLY_BYTES - len(self.partial)):
                self.partial += more
            elif more is not None:  # None if the bot has taken back what it wrote
                raise HungUp
        if b"\n" in self.partial:
            reply, self.partial = self.partial, b""
            return reply
        if len(self.partial) >= REPLY_BYTES:
            raise Forfeit("protocol", f"sent a line of over {REPLY_BYTES // 1024} KB")
        return None

    def read_output(self) -> None:
        with suppress(BlockingIOError):
            if data := os.read(self._child.output, 2**16):
                self._output.add(data)
            else:
                with suppress(KeyError):
                    self._poller.unregister(self._child.output)

    def _send_more(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._requests, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            raise HungUp from None
