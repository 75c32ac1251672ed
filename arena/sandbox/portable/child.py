"""A process that is started anew: a thread carries its lines, and psutil measures it."""

import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from arena.sandbox.child import (
    FIRST_SAMPLE_MS,
    KILLED,
    Child,
    Ending,
    Footprint,
    HungUp,
    Printed,
)
from arena.sandbox.limits import MB, REPLY_BYTES


class SpawnedChild(Child):
    """It prints into the file `output`, since Windows cannot look into a pipe without waiting."""

    def __init__(self, process: "subprocess.Popen[bytes]", output: Path, printed: Printed) -> None:
        self.pid, self.cpu = process.pid, self._cpu_since_start
        self._process, self._printed = process, printed
        self._output = output.open("rb", buffering=0)
        self._measured = psutil.Process(process.pid)
        self._read_cpu: Callable[[], int] = lambda: int(1e9 * sum(self._measured.cpu_times()[:2]))
        if sys.platform == "win32":
            from arena.sandbox.portable import windows

            windows.end_with_this_process(process.pid)
            self._read_cpu = windows.wine_clock(self._measured) or self._read_cpu
        self._cpu_ns = self._start_ns = 0
        self._start_ns = self._cpu_since_start()
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._carry_lines, daemon=True).start()

    def exchange(self, line: bytes) -> bytes | None:
        self._requests.put(line)
        return self.receive(FIRST_SAMPLE_MS / 1000)

    def receive(self, seconds: float) -> bytes | None:
        try:
            more = self._replies.get(timeout=max(0, seconds))
        except queue.Empty:
            return None
        if not more:
            raise HungUp
        self.partial += more
        return self._whole_reply()

    def read_output(self) -> None:
        while data := self._output.read(MB):
            self._printed(data)
            if len(data) < MB:
                return

    def listen(self, seconds: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        self.read_output()

    def footprint(self) -> Footprint | None:
        with suppress(psutil.Error):
            memory = self._measured.memory_info()
            # To count its threads, Windows would list those of every program.
            return Footprint(getattr(memory, "peak_wset", memory.rss), 1)
        return None

    def memory_of_each(self) -> list[int]:
        sizes = []
        for process in self._family():
            with suppress(psutil.Error):
                sizes.append(process.memory_info().rss)
        return sizes

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def pause(self) -> None:
        with suppress(psutil.Error):
            self._measured.suspend()

    def resume(self) -> None:
        with suppress(psutil.Error):
            self._measured.resume()

    def kill(self) -> int:
        """End it and its descendants, and return its exit code. Safe from any thread."""
        if self.has_ended():
            return self._process.returncode
        for process in self._family()[1:]:
            with suppress(psutil.Error):
                process.kill()
        self._process.kill()
        self._process.wait()
        return KILLED

    def end(self) -> Ending:
        code = self.kill()
        self._requests.put(b"")
        with self._output:
            self.read_output()
        with suppress(OSError):  # something that it left running may hold the file
            Path(self._output.name).unlink()
        return Ending(code, 0)

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self._measured, *self._measured.children(recursive=True)]
        return []

    def _cpu_since_start(self) -> int:
        with suppress(psutil.Error):
            self._cpu_ns = max(self._cpu_ns, self._read_cpu())
        return self._cpu_ns - self._start_ns

    def _carry_lines(self) -> None:
        """Send each request, and pass on its reply in pieces. An empty piece is a hang-up."""
        requests, replies = self._process.stdin, self._process.stdout
        if not (requests and replies):
            return  # a build
        with suppress(OSError), requests, replies:
            while line := self._requests.get():
                requests.write(line)
                piece, size = b"", 0
                while b"\n" not in piece and size < REPLY_BYTES:
                    if not (piece := replies.read(REPLY_BYTES)):
                        raise BrokenPipeError
                    self._replies.put(piece)
                    size += len(piece)
        self._replies.put(b"")
