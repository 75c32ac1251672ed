"""Starts and ends confined processes, through a fork server."""

import json
import os
import select
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import NamedTuple

import msgspec

from arena.sandbox import machine, policy
from arena.sandbox.failures import ForkServerLost, SandboxFailure
from arena.sandbox.forkserver import END, FORK, GO, MESSAGE, READY, Launch
from arena.sandbox.limits import STACK_BYTES
from arena.sandbox.toolchains import SYSTEM_PATH
from arena.temporary import TemporaryFolder

_SILENT_SECONDS = 40
_CLOSING_SECONDS = 4
_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")
_ENVIRONMENT = {
    "PATH": SYSTEM_PATH,
    "LANG": "C.UTF-8",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "MALLOC_ARENA_MAX": "2",
    **{f"{pool}_NUM_THREADS": "1" for pool in _THREAD_POOLS},
}
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
"""Settings without which the interpreter or NumPy may not run on this machine."""

# It sheds what it has from the organiser's shell. The C library reads the size of threads' stacks
# as a program starts, so a change to that needs a new start. The arena's packages are loaded by
# location, so that the folder around them is on no path.
_BOOT = """
import importlib.util, json, os, resource as r, signal, sys
libraries, packages, stack, *settings = json.loads(sys.argv.pop())
soft, hard = r.getrlimit(r.RLIMIT_STACK)
if soft != stack and (hard == r.RLIM_INFINITY or hard >= stack):
    r.setrlimit(r.RLIMIT_STACK, (stack, hard))
    os.execv(sys.executable, sys.orig_argv)
for which in (r.RLIMIT_AS, r.RLIMIT_CPU, r.RLIMIT_DATA, r.RLIMIT_NOFILE, r.RLIMIT_NPROC):
    try: r.setrlimit(which, (r.getrlimit(which)[1],) * 2)
    except (OSError, ValueError): pass
os.umask(0o022)
signal.pthread_sigmask(signal.SIG_SETMASK, ())
signal.signal(signal.SIGCHLD, signal.SIG_DFL)
sys.path += libraries
for name, folder in packages.items():
    spec = importlib.util.spec_from_file_location(name, folder + "/__init__.py")
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
from arena.sandbox.forkserver import serve
serve(*settings)
os._exit(0)
"""


class Child(NamedTuple):
    """A process and the arena's ends of its pipes, none of which blocks."""

    pid: int
    requests: int
    replies: int
    output: int


class Ending(NamedTuple):
    exit_code: int  # negative for a signal
    peak_memory: int


class Launcher:
    def __init__(self, module: str = "") -> None:
        """Start a fork server. It imports `module` once, for the launches that have no command."""
        machine.require_open_files()
        self._base = TemporaryFolder("padan-scratch-")
        self.working_base = str(self._base.path)
        with ExitStack() as on_failure:
            on_failure.callback(self._base.close)
            self._channel, far_end = socket.socketpair()
            on_failure.callback(self._channel.close)
            for end in (self._channel, far_end):
                end.setblocking(True)  # whatever default timeout the host program has set
            settings = [policy.library_folders(), policy.own_packages(), STACK_BYTES]
            settings += [far_end.fileno(), self.working_base, module]
            inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
            with far_end:
                self._server = subprocess.Popen(
                    [sys.executable, "-SPu", "-c", _BOOT, json.dumps(settings)],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[far_end.fileno()],
                    env=_ENVIRONMENT | inherited,
                    cwd="/",
                    start_new_session=True,
                )
            on_failure.pop_all()

    def start(self, launch_for: Callable[[int], Launch]) -> Child:
        """Fork and confine a process, which then runs the launch that was made for its id."""
        child = self._fork()
        try:
            launch = launch_for(child.pid)
            with suppress(BrokenPipeError), open(child.requests, "wb", closefd=False) as pipe:
                pipe.write(msgspec.json.encode(launch) + b"\n")
            _await(child.replies)
            if (answer := os.read(child.replies, len(READY))) != READY:
                if not answer:
                    raise ForkServerLost("A process died before any of a bot's code ran.")
                raise SandboxFailure(
                    (answer + os.read(child.replies, 4096)).decode(errors="replace")
                )
            if launch.command:
                os.write(child.requests, GO)
        except BaseException:
            self.end(child)
            raise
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
        try:
            self._server.wait(_CLOSING_SECONDS)
        except subprocess.TimeoutExpired:
            self._server.kill()  # its children die with it
            self._server.wait()
        self._channel.close()
        self._base.close()

    def _fork(self) -> Child:
        with ExitStack() as theirs, ExitStack() as ours:
            ends = []
            for reader, writer in ((theirs, ours), (ours, theirs), (ours, theirs)):
                ends.append(os.pipe())
                reader.callback(os.close, ends[-1][0])
                writer.callback(os.close, ends[-1][1])
            requests, replies, output = ends
            pid, error = self._ask(FORK, 0, [requests[0], replies[1], output[1]])
            if not pid:
                raise OSError(error, os.strerror(error))
            ours.pop_all()
        return Child(pid, requests[1], replies[0], output[0])

    def _ask(self, order: int, pid: int, fds: list[int]) -> tuple[int, int]:
        try:
            socket.send_fds(self._channel, [MESSAGE.pack(order, pid)], fds)
            _await(self._channel.fileno())
            answer = self._channel.recv(MESSAGE.size, socket.MSG_WAITALL)
        except OSError:
            answer = b""
        except ForkServerLost:  # its answer may still come, and be taken for the next one's
            self._channel.shutdown(socket.SHUT_RDWR)
            raise
        if not answer:
            raise ForkServerLost("The process that starts bots has died. Try again.")
        return MESSAGE.unpack(answer)


def _await(fd: int) -> None:
    """Wait until `fd` can be read. select() would not take a descriptor above 1,023."""
    poller = select.poll()
    poller.register(fd, select.POLLIN)
    # A second at a time, so that a machine that was frozen does not count as silent.
    if not any(poller.poll(1000) for _ in range(_SILENT_SECONDS)):
        raise ForkServerLost("The process that starts bots does not answer. Try again.")
