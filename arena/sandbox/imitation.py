"""Has a Python process refuse itself what `strict` would, so that a check can tell its author.

It only watches Python's own calls, and keeps nobody out.
"""

import errno
import os
import sys
from typing import Any, NoReturn

_NEW_PROCESS = {
    *("subprocess.Popen", "_winapi.CreateProcess", "os.startfile"),
    *("os.fork", "os.forkpty", "os.exec", "os.spawn", "os.posix_spawn"),
}
_NETWORK = frozenset(("socket.connect", "socket.bind", "socket.sendto", "socket.getaddrinfo"))
_WRITING = os.O_WRONLY | os.O_RDWR
_SYSTEM_FOLDERS = ("/usr", "/lib", "/etc", "/dev", "/proc", "/sys", "/System", "/Library")


def imitate_strict(root: str, hides_reference_bots: bool) -> None:
    """From now on, hold this process to the files under `root` and its working folder."""
    from arena.sandbox.imports import REFERENCE_PACKAGE, own_packages

    work, own_names = _folder(os.getcwd()), {os.path.normcase(one) for one in os.listdir(root)}
    system = (*_SYSTEM_FOLDERS, os.environ.get("SYSTEMROOT", "/usr"))
    libraries = (sys.prefix, sys.base_prefix, *sys.path, *own_packages().values(), *system)
    own, readable = (work, _folder(root)), tuple(_folder(one) for one in libraries if one)
    hidden = _folder(own_packages()[REFERENCE_PACKAGE]) if hides_reference_bots else ()

    def on_open(name: str, is_writing: bool) -> None:
        path = os.path.abspath(name)
        real = os.path.normcase(os.path.realpath(path))
        if is_writing:
            is_own_file = real.removeprefix(work).partition(os.sep)[0] in own_names
            if not (real + os.sep).startswith(work) or (is_own_file and _is_linked(real)):
                _refuse(errno.EACCES, name)
        elif real.startswith(own):
            _require_same_capitals(path, name, own)
        elif not real.startswith(readable) or real.startswith(hidden):
            _refuse(errno.EACCES, name)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(name := arguments[0], int):
            if (name := os.fsdecode(name)) != os.devnull:
                on_open(name, bool(arguments[2] & _WRITING))
        elif event in _NEW_PROCESS or (event in _NETWORK and not _is_making_a_pair()):
            _refuse(errno.EPERM)

    if sys.platform != "win32":  # multiprocessing calls this, which raises no event
        import _posixsubprocess

        _posixsubprocess.fork_exec = lambda *_: _refuse(errno.EPERM)
    os.system = lambda command: -1  # which is all that becomes of it under `strict`
    sys.addaudithook(hook)


def _folder(path: str) -> str:
    return os.path.join(os.path.normcase(os.path.realpath(path)), "")


def _is_linked(real: str) -> bool:
    """Tell whether a path among the bot's own names is still one of its files, or beside them."""
    return not os.path.exists(real) or os.stat(real).st_nlink > 1


def _require_same_capitals(path: str, name: str, tops: tuple[str, ...]) -> None:
    while os.path.exists(path) and _folder(folder := os.path.dirname(path)).startswith(tops):
        if os.path.basename(path) not in os.listdir(folder):
            raise FileNotFoundError(errno.ENOENT, "No such file, where capitals count", name)
        path = folder


def _is_making_a_pair() -> bool:
    # Windows makes a connected pair, which asyncio needs, through a port of its own.
    return sys._getframe(2).f_code.co_name.endswith("socketpair")


def _refuse(code: int, *name: str) -> NoReturn:
    reason = "Operation not permitted" if code == errno.EPERM else "Permission denied"
    raise PermissionError(code, reason, *name)
