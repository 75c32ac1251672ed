"""Starts and ends confined processes, through a fork server."""

import json
import os
import resource
import select
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, suppress

import msgspec

from arena.sandbox.child import ENVIRONMENT, Child, Ending, Printed, Program
from arena.sandbox.failures import ForkServerLost, SandboxFailure
from arena.sandbox.imports import LOADING_CODE, library_folders, own_packages
from arena.sandbox.limits import STACK_BYTES
from arena.sandbox.linux import confinement, policy, ulimits
from arena.sandbox.linux.child import ForkedChild, Pipes
from arena.sandbox.linux.forkserver import END, FORK, GO, MESSAGE, READY, Launch
from arena.sandbox.toolchains import SYSTEM_PATH
from arena.temporary import TemporaryFolder

_SILENT_SECONDS = 40
_CLOSING_SECONDS = 4
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
"""Settings without which the interpreter or NumPy may not run on this machine."""

# It sheds what it has from the organiser's shell. The C library reads the size of threads' stacks
# as a program starts, so a change to that needs a new start.
_BOOT = f"""
import json, os, resource as r, signal, sys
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
{LOADING_CODE}
from arena.sandbox.linux.forkserver import serve
serve(*settings)
os._exit(0)
"""


def prepare_worker(core: int | None = None) -> None:
    """Ready this process to run bots: on its `core`, and free of the shell's soft limits."""
    confinement.apply_niceness_to_session(tries=5)
    if core is not None:
        # The referee and its bots take turns, and hand over fastest on one core.
        with suppress(OSError):
            os.sched_setaffinity(0, {core})
    for which in (resource.RLIMIT_NOFILE, resource.RLIMIT_NPROC, resource.RLIMIT_CPU):
        with suppress(OSError, ValueError):
            resource.setrlimit(which, (resource.getrlimit(which)[1],) * 2)


class Launcher:
    def __init__(self, module: str = "") -> None:
        """Start a fork server. It imports `module` once, for the launches that have no command."""
        ulimits.require_open_files()
        self._asking = threading.Lock()
        self._base = TemporaryFolder("padan-scratch-")
        self.working_base = str(self._base.path)
        with ExitStack() as on_failure:
            on_failure.callback(self._base.close)
            self._channel, far_end = socket.socketpair()
            on_failure.callback(self._channel.close)
            for end in (self._channel, far_end):
                end.setblocking(True)  # whatever default timeout the host program has set
            settings = [library_folders(), own_packages(), STACK_BYTES]
            settings += [far_end.fileno(), self.working_base, module]
            inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
            with far_end:
                self._server = subprocess.Popen(
                    [sys.executable, "-SPu", "-c", _BOOT, json.dumps(settings)],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[far_end.fileno()],
                    env=ENVIRONMENT | {"PATH": SYSTEM_PATH} | inherited,
                    cwd="/",
                    start_new_session=True,
                )
            on_failure.pop_all()

    def start(self, program: Program, printed: Printed) -> Child:
        """Fork and confine a process, which then runs `program`."""
        pid, pipes = self._fork()
        try:
            with suppress(BrokenPipeError), open(pipes.requests, "wb", closefd=False) as pipe:
                pipe.write(msgspec.json.encode(_launch(program, pid)) + b"\n")
            _await(pipes.replies)
            if (answer := os.read(pipes.replies, len(READY))) != READY:
                if not answer:
                    raise ForkServerLost("A process died before any of a bot's code ran.")
                raise SandboxFailure(
                    (answer + os.read(pipes.replies, 4096)).decode(errors="replace")
                )
            if program.command:
                os.write(pipes.requests, GO)
        except BaseException:
            with closing(pipes):
                self._kill(pid)
            raise
        return ForkedChild(pid, pipes, printed, self._kill)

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

    def _kill(self, pid: int) -> Ending:
        status, peak_memory = self._ask(END, pid, [])
        return Ending(os.waitstatus_to_exitcode(status), peak_memory)

    def _fork(self) -> tuple[int, Pipes]:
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
        return pid, Pipes(requests[1], replies[0], output[0])

    def _ask(self, order: int, pid: int, fds: list[int]) -> tuple[int, int]:
        with self._asking:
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


def _launch(program: Program, pid: int) -> Launch:
    allowed, run = None, next(iter(program.command), sys.executable)
    if program.strict:
        places = program.readable, program.writable
        allowed = policy.restrictions(program.role, pid, *places, run, program.hides_reference_bots)
    settings = program.environment, dict(program.kernel_limits), allowed
    return Launch(program.folder, *settings, program.command, program.argument)


def _await(fd: int) -> None:
    """Wait until `fd` can be read. select() would not take a descriptor above 1,023."""
    poller = select.poll()
    poller.register(fd, select.POLLIN)
    # A second at a time, so that a machine that was frozen does not count as silent.
    if not any(poller.poll(1000) for _ in range(_SILENT_SECONDS)):
        raise ForkServerLost("The process that starts bots does not answer. Try again.")
