"""What a new process does to itself before any of a stranger's code runs. It cannot be undone."""

import ctypes
import os
import resource
import signal
import time
from contextlib import suppress

import landlock
from msgspec import Struct

from arena.sandbox.failures import SandboxFailure

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 1, 22, 2
_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_READ_SEARCH = 1 << 2
_BPF_INSTRUCTION_BYTES = 8

_libc = ctypes.CDLL(None, use_errno=True)


class Restrictions(Struct, frozen=True):
    """The `strict` level: the paths that Landlock opens, and the seccomp filter."""

    readable: list[str]
    executable: list[str]
    writable: list[str]
    may_move: bool
    """Whether files can move between writable folders. Landlock's first version forbids that."""
    syscall_filter: bytes
    listable: list[str] = []
    """Folders whose names may be read, and not their files."""


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def die_with_parent() -> None:
    _check(_libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL), 0, 0, 0))


def set_resource_limits(limits: dict[str, int]) -> None:
    for name, wanted in limits.items():
        _, hard = resource.getrlimit(which := getattr(resource, f"RLIMIT_{name}"))
        value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(which, (value, value))


def volunteer_for_oom_killer() -> None:
    """Have the kernel kill this process, and not the runner, if memory runs short."""
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as file:
        file.write("1000")


def apply_niceness_to_session(tries: int = 1) -> None:
    """Give the session this process's niceness, since Linux may share the CPU out by session."""
    for tries_left in reversed(range(tries if os.nice(0) > 0 else 0)):
        try:
            with open("/proc/self/autogroup", "w") as file:
                file.write(str(os.nice(0)))
        except BlockingIOError:  # the kernel takes ten such changes a second
            time.sleep(0.1 * bool(tries_left))
            continue
        except OSError:
            pass
        return


def confine(allowed: Restrictions) -> None:
    _restrict_files(allowed)
    _drop_capabilities()
    code = allowed.syscall_filter
    program = _FilterProgram(len(code) // _BPF_INSTRUCTION_BYTES, code)
    mode = ctypes.c_ulong(_SECCOMP_MODE_FILTER)
    _check(_libc.prctl(_PR_SET_SECCOMP, mode, ctypes.byref(program), 0, 0))


def _restrict_files(allowed: Restrictions) -> None:
    access = landlock.FSAccess
    read = access.READ_FILE | access.READ_DIR
    # No links, pipes or sockets: the arena reads and removes what is written here.
    write = read | access.WRITE_FILE | access.MAKE_REG | access.MAKE_DIR
    write |= access.REMOVE_FILE | access.REMOVE_DIR | access.REFER | access.TRUNCATE
    ctypes.set_errno(0)  # the library takes any stale error for its own
    ruleset = landlock.Ruleset(access.all() & ~(0 if allowed.may_move else access.REFER))
    for_folders, for_files = ruleset.restrict_rules, access.all_file()
    for paths, rights in (
        (allowed.readable, read),
        (allowed.executable, read | access.EXECUTE),
        (allowed.writable, write),
        (allowed.listable, access.READ_DIR),
    ):
        for path in filter(os.path.exists, paths):
            ruleset.allow(path, rules=rights & (for_folders if os.path.isdir(path) else for_files))
    ruleset.apply()  # also sets no_new_privs
    os.close(ruleset._fd)
    for path in (*allowed.readable, *allowed.executable, *allowed.writable):
        _require_opened(path)


def _require_opened(path: str) -> None:
    """Raise if Landlock took a rule for `path` that opens nothing, or the bot would be blamed."""
    try:
        os.close(os.open(path, os.O_RDONLY | os.O_DIRECTORY))
    except PermissionError:
        if os.access(path, os.R_OK):  # Landlock has no say in this answer
            raise SandboxFailure(
                f"Landlock's rules do not work on the file system that holds {path}, as on 9p "
                "(WSL's /mnt/c). Keep Python, the arena, TMPDIR and ARENA_HOME on a Linux file "
                "system, such as your home folder."
            ) from None
    except (FileNotFoundError, NotADirectoryError):
        pass


def _drop_capabilities() -> None:
    # Root keeps one, to read an interpreter in another user's home. Landlock still binds it.
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    sets = (ctypes.c_uint32 * 6)()  # effective, permitted, inheritable; low words, then high
    _check(_libc.capget(header, sets))
    kept = (ctypes.c_uint32 * 6)(*(low & _CAP_DAC_READ_SEARCH for low in sets[:3]))
    _check(_libc.capset(header, kept))


def _check(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
