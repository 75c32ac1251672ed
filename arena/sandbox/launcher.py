"""Starting and ending confined processes, through a fork server."""

import json
import os
import select
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from arena.sandbox import policy
from arena.sandbox.faults import SandboxFailure
from arena.sandbox.forkserver import END, FORK, MESSAGE, READY, Launch
from arena.sandbox.protocol import encode
from arena.sandbox.scratch import remove_tree

_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")
_ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "LANG": "C.UTF-8",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "MALLOC_ARENA_MAX": "2",
    **{f"{pool}_NUM_THREADS": "1" for pool in _THREAD_POOLS},
}
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
"""Settings without which the interpreter or NumPy may not run on this machine."""

# The arena's packages are loaded by location, so that the folder around them is on no path.
_BOOT = """
import importlib.util, json, os, sys
libraries, packages, channel, scratch = json.loads(sys.argv.pop())
sys.path += libraries
for name, folder in packages.items():
    spec = importlib.util.spec_from_file_location(name, folder + "/__init__.py")
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
from arena.sandbox.forkserver import serve
serve(channel, scratch)
os._exit(0)
"""


class Child(NamedTuple):
    """A process and the arena's ends of its pipes, none of which blocks."""

    pid: int
    requests: int
    replies: int
    output: int


class Ending(NamedTuple):
    exit_code: int
    """Negative for a signal."""
    peak_memory: int


class Launcher:
    def __init__(self) -> None:
        self.scratch_base = os.path.realpath(tempfile.mkdtemp(prefix="padan-scratch-"))
        self._channel, far_end = socket.socketpair()
        settings = [policy.library_folders(), policy.own_packages(), far_end.fileno()]
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        with far_end:
            self._server = subprocess.Popen(
                [sys.executable, "-SPu", "-c", _BOOT, json.dumps([*settings, self.scratch_base])],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
                env=_ENVIRONMENT | inherited,
                cwd="/",
                start_new_session=True,
            )

    def start(self, launch_for: Callable[[int], Launch]) -> Child:
        """A process that is confined and about to run the launch made for its id."""
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        output, their_output = os.pipe()
        theirs = [their_requests, their_replies, their_output]
        try:
            pid, _ = self._ask(FORK, 0, theirs)
        finally:
            for fd in theirs:
                os.close(fd)
        child = Child(pid, requests, replies, output)
        with open(requests, "wb", closefd=False) as pipe:
            pipe.write(encode(launch_for(pid)) + b"\n")
        if (answer := os.read(replies, len(READY))) != READY:
            if select.select([replies], [], [], 1)[0]:
                answer += os.read(replies, 4096)
            self.end(child)
            raise SandboxFailure(
                f"The sandbox could not be set up: {answer.decode(errors='replace').strip()}. "
                "If you trust the bots, set `sandbox: process`."
            )
        for fd in child[1:]:
            os.set_blocking(fd, False)
        return child

    def end(self, child: Child, last_output: Callable[[], object] = bool) -> Ending:
        """Kill the process and any that it started. `last_output` runs before its pipes close."""
        try:
            status, peak_memory = self._ask(END, child.pid, [])
            last_output()
        finally:
            for fd in child[1:]:
                os.close(fd)
        return Ending(os.waitstatus_to_exitcode(status), peak_memory)

    def close(self) -> None:
        """End every process that is left. Safe from any thread."""
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)
        self._server.wait()
        self._channel.close()
        remove_tree(self.scratch_base)

    def _ask(self, order: int, pid: int, fds: list[int]) -> tuple[int, int]:
        try:
            socket.send_fds(self._channel, [MESSAGE.pack(order, pid)], fds)
            answer = self._channel.recv(MESSAGE.size, socket.MSG_WAITALL)
        except OSError:
            answer = b""
        if not answer:
            raise LauncherLost("The process that starts bots has died. Try again.")
        return MESSAGE.unpack(answer)


class LauncherLost(SandboxFailure):
    """Its bots died with it, through no fault of theirs."""
