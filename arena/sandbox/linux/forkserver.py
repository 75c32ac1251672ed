"""A small, clean interpreter that forks confined processes, far faster than starting new ones.

Its memory is copied into every one, so it learns nothing: not the seed, not the config, not even
whose process it forks. The child reads its `Launch` from its own pipe.
"""

import faulthandler
import gc
import importlib
import os
import signal
import socket
import struct
import sys
from contextlib import suppress
from typing import Any, NoReturn

import msgspec

from arena.sandbox.failures import SandboxFailure, shortage_behind
from arena.sandbox.linux import confinement

MESSAGE = struct.Struct("qq")
"""(FORK, 0) is answered by (pid, 0) or (0, errno); (END, pid) by (wait status, peak memory)."""
FORK, END = 1, 2
READY, GO = b"ready\n", b"go\n"

# Far from the descriptors that a careless bot writes to.
_REQUESTS, _REPLIES = 100, 101


class Launch(msgspec.Struct):
    """What a new process runs: `command`, or else the server's module's `main` on `argument`."""

    folder: str
    environment: dict[str, str]
    resource_limits: dict[str, int]
    restrictions: confinement.Restrictions | None
    command: tuple[str, ...] = ()
    argument: bytes = b""


_decode_launch = msgspec.json.Decoder(Launch).decode


def serve(channel_fd: int, working_base: str, module_name: str) -> None:
    """Fork and end processes until the owner hangs up or dies; then leave nothing behind."""
    channel = socket.socket(fileno=channel_fd)
    module = importlib.import_module(module_name) if module_name else None
    children: set[int] = set()
    confinement.apply_niceness_to_session(tries=5)
    # An interrupt is the runner's to handle; this process must outlive it to clean up.
    _set_stop_signals(signal.SIG_IGN)
    gc.freeze()
    try:
        while True:
            message, fds, _, _ = socket.recv_fds(channel, MESSAGE.size, 3)
            if not message:
                return
            order, pid = MESSAGE.unpack(message)
            if order == FORK:
                pid, error = _fork(fds, channel, module)
                children.update(filter(None, [pid]))
                channel.sendall(MESSAGE.pack(pid, error))
            else:
                children.remove(pid)
                channel.sendall(MESSAGE.pack(*_end(pid)))
    except ConnectionError:
        pass
    finally:
        for pid in children:
            _end(pid)
        _remove(working_base)


def _remove(folder: str) -> None:
    try:
        os.rmdir(folder)  # it is usually empty, and the import takes a tenth of a start
    except OSError:
        from arena.temporary import remove_tree  # late, to keep it out of every child's memory

        remove_tree(folder)


def _set_stop_signals(handler: signal.Handlers) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, handler)


def _end(pid: int) -> tuple[int, int]:
    """Kill and reap a child. Nothing else reaps one, so its id is not reused while it is held."""
    for kill in (os.killpg, os.kill):
        with suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)
    _, status, usage = os.wait4(pid, 0)
    return status, 1024 * usage.ru_maxrss


def _fork(fds: list[int], channel: socket.socket, module: Any) -> tuple[int, int]:
    try:
        if (pid := os.fork()) == 0:
            try:
                channel.close()  # whoever holds it can start a process with no restrictions
                _become(module, *fds)
            finally:
                os._exit(70)
    except OSError as error:
        return 0, error.errno or 0
    finally:
        for fd in fds:
            os.close(fd)
    return pid, 0


def _become(module: Any, requests: int, replies: int, output: int) -> NoReturn:
    try:
        os.setsid()
        confinement.die_with_parent()
        _set_stop_signals(signal.SIG_DFL)
        with open(requests, "rb", closefd=False) as pipe:
            launch = _decode_launch(pipe.readline())
        os.dup2(output, 2)
        if launch.command:
            requests, replies = os.dup2(requests, 0), os.dup2(replies, 1)
        else:
            # Opened afresh: the flags of one that all share could carry a message.
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(output, 1)
            requests, replies = os.dup2(requests, _REQUESTS), os.dup2(replies, _REPLIES)
        os.closerange(3, _REQUESTS)
        os.chdir(launch.folder)
        os.environ.update(launch.environment)
        confinement.volunteer_for_oom_killer()
        confinement.apply_niceness_to_session()
        confinement.set_resource_limits(launch.resource_limits)
        if launch.restrictions:
            confinement.confine(launch.restrictions)
    except Exception as error:
        os.write(replies, _explain(error).encode(errors="replace"))
        os._exit(71)
    os.write(replies, READY)

    if not launch.command:
        faulthandler.enable()
        module.main(launch.argument, requests, replies)
        os._exit(0)
    os.read(requests, len(GO))  # or the command could take READY back out of its own pipe
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execv(launch.command[0], launch.command)
    except (OSError, ValueError) as error:
        print(f"Cannot run {launch.command[0]}: {error}", file=sys.stderr)
    os._exit(127)


def _explain(error: Exception) -> str:
    if known := error if isinstance(error, SandboxFailure) else shortage_behind(error):
        return str(known)
    return (
        f"The sandbox could not be set up: {error}. If you trust the bots, set `sandbox: process`."
    )
