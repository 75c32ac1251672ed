"""The small calls that Windows makes in another way. Any package may use them.

It imports nothing of the arena's, and little at the top, since every bot's process loads it.
"""

import os
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from subprocess import Popen

Handler = Callable[[int, FrameType | None], object]

CAN_SERVE = sys.platform != "win32"

if sys.platform == "win32":
    CPU_TICK_NS = 15_625_000
    """By how much a reading of a process's CPU time may be too high."""
    PIP_CONFIG = "pip.ini"

    def set_up_command(stop: Handler) -> None:
        """Ready a command's process. `stop` handles a signal to end it, where there are any."""
        import colorama

        colorama.just_fix_windows_console()
        # Or `node` could mean a stranger's node.exe in the current folder.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
        for stream in (sys.stdout, sys.stderr):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)  # type: ignore[union-attr]

    def call_every(seconds: float, handler: Handler) -> None:
        """Interrupt the main thread again and again, for good."""
        import threading
        import time

        def interrupt() -> None:
            while True:
                time.sleep(seconds)
                signal.raise_signal(signal.SIGINT)

        signal.signal(signal.SIGINT, handler)
        threading.Thread(target=interrupt, daemon=True).start()

    def quote(word: str) -> str:
        """Quote a word for the user's shell."""
        import re

        if re.fullmatch(r"[\w+=:./\\-][\w@+=:./\\-]*", word):
            return word
        return '"' + re.sub(r'(\\*)("|$)', lambda end: 2 * end[1] + '\\"' * len(end[2]), word) + '"'

    def is_own(status: os.stat_result) -> bool:
        """Tell whether a file in the temp folder is this user's. Here each user has their own."""
        return True

    def disk_bytes(status: os.stat_result) -> int:
        return status.st_size

    def link(source: str, target: str) -> None:
        """Make a file or folder appear at `target`. A symbolic link would need an administrator."""
        import shutil

        if os.path.isdir(source):
            shutil.copytree(source, target, copy_function=os.link)
        else:
            os.link(source, target)

    def take_lock(path: Path, wait: bool) -> ExitStack | None:
        """Lock a file or folder. Return what frees it, or None if another holds it."""
        import hashlib
        import tempfile

        import filelock

        # A folder takes no lock here, and a locked file could not be read.
        name = hashlib.sha256(os.fsencode(os.path.normcase(path.resolve(strict=True)))).hexdigest()
        file = Path(tempfile.gettempdir(), f"padan-{name[:32]}.lock")
        held, lock = ExitStack(), filelock.FileLock(file, thread_local=False)
        try:
            lock.acquire(blocking=wait, poll_interval=0.01)
        except filelock.Timeout:
            return None
        held.callback(lock.release)
        return held

    def start_apart(
        command: Sequence[str], environment: Mapping[str, str], **options: Any
    ) -> "Popen[bytes]":
        """Start a process that Ctrl-C does not reach."""
        import subprocess

        if command[0] == sys.executable:
            # A virtual environment's python.exe only starts the real one, and would be measured.
            command = [sys._base_executable, *command[1:]]  # type: ignore[attr-defined]
            environment = {**environment, "__PYVENV_LAUNCHER__": sys.executable}
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
        return subprocess.Popen(command, env=environment, creationflags=flags, **options)

    def start_connected(
        command: Sequence[str], environment: Mapping[str, str], silent_seconds: int
    ) -> "tuple[Popen[bytes], Any]":
        """Start a process, and return it with a connection to it.

        Its last argument is what it gives to `inherited_connection`.
        """
        import subprocess
        from multiprocessing import Pipe

        near_end, far_end = Pipe()
        with far_end:
            os.set_handle_inheritable(handle := far_end.fileno(), True)
            return start_apart(
                [*command, str(handle)],
                environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]}),
            ), near_end

    def inherited_connection(number: int) -> Any:
        from multiprocessing.connection import PipeConnection

        return PipeConnection(number)

else:
    CPU_TICK_NS = 0
    PIP_CONFIG = "pip.conf"

    def set_up_command(stop: Handler) -> None:
        signal.signal(signal.SIGTERM, stop)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
            signal.signal(signal.SIGHUP, stop)

    def call_every(seconds: float, handler: Handler) -> None:
        if not signal.getitimer(signal.ITIMER_REAL)[0]:
            signal.signal(signal.SIGALRM, handler)
            signal.setitimer(signal.ITIMER_REAL, seconds, seconds)

    def quote(word: str) -> str:
        import shlex

        return shlex.quote(word)

    def is_own(status: os.stat_result) -> bool:
        return status.st_uid == os.geteuid()

    def disk_bytes(status: os.stat_result) -> int:
        return 512 * status.st_blocks

    def link(source: str, target: str) -> None:
        os.symlink(source, target)

    def take_lock(path: Path, wait: bool) -> ExitStack | None:
        from filelock import lock_descriptor

        with ExitStack() as held:
            fd = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)  # NFS wants it writable
            held.callback(os.close, fd)
            is_taken = lock_descriptor(fd, blocking=wait, poll_interval=0.01)
            return held.pop_all() if is_taken else None

    def start_apart(
        command: Sequence[str], environment: Mapping[str, str], **options: Any
    ) -> "Popen[bytes]":
        import subprocess

        # It stays in this session, so that if it is paused when this process dies, it is hung up.
        return subprocess.Popen(command, env=environment, process_group=0, **options)

    def start_connected(
        command: Sequence[str], environment: Mapping[str, str], silent_seconds: int
    ) -> "tuple[Popen[bytes], Any]":
        import socket
        import struct
        import subprocess
        from multiprocessing.connection import Connection

        near_end, far_end = socket.socketpair()
        with near_end, far_end:
            for end in (near_end, far_end):
                end.setblocking(True)  # whatever default timeout the host program has set
            for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):  # for a hang in mid-message
                near_end.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", silent_seconds, 0))
            return subprocess.Popen(
                [*command, str(far_end.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
                env=environment,
                start_new_session=True,
            ), Connection(near_end.detach())

    def inherited_connection(number: int) -> Any:
        from multiprocessing.connection import Connection

        return Connection(number)
