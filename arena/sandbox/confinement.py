"""What a new process does to itself before any of a stranger's code runs. It cannot be undone."""

import ctypes
import os
import resource
import signal
import sys

from msgspec import Struct

if sys.platform == "linux":
    import landlock

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 1, 22, 2
_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_READ_SEARCH = 1 << 2
_BPF_INSTRUCTION_BYTES = 8

_libc = ctypes.CDLL(None, use_errno=True)


class Walls(Struct, frozen=True):
    """The `strict` level: the paths that Landlock opens, and the seccomp filter."""

    readable: list[str]
    executable: list[str]
    writable: list[str]
    syscall_filter: bytes


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def die_with_parent() -> None:
    if sys.platform == "linux":
        _check(_libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL), 0, 0, 0))


def set_resource_limits(limits: dict[int, int]) -> None:
    for which, wanted in limits.items():
        _, hard = resource.getrlimit(which)
        value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        try:
            resource.setrlimit(which, (value, value))
        except (ValueError, OSError):
            if sys.platform == "linux":  # macOS refuses some; the watchdog still holds them
                raise


def volunteer_for_oom_killer() -> None:
    """If the machine runs short, the kernel should take a bot and not the runner."""
    try:
        with open("/proc/self/oom_score_adj", "w") as file:
            file.write("1000")
    except OSError:
        pass


def confine(walls: Walls) -> None:
    _restrict_files(walls)
    _drop_capabilities()
    code = walls.syscall_filter
    program = _FilterProgram(len(code) // _BPF_INSTRUCTION_BYTES, code)
    mode = ctypes.c_ulong(_SECCOMP_MODE_FILTER)
    _check(_libc.prctl(_PR_SET_SECCOMP, mode, ctypes.byref(program), 0, 0))


def _restrict_files(walls: Walls) -> None:
    access = landlock.FSAccess
    read = access.READ_FILE | access.READ_DIR
    # No links, pipes or sockets: the arena reads and removes what is written here.
    write = read | access.WRITE_FILE | access.MAKE_REG | access.MAKE_DIR
    write |= access.REMOVE_FILE | access.REMOVE_DIR | access.REFER | access.TRUNCATE
    ctypes.set_errno(0)  # the library takes any stale error for its own
    ruleset = landlock.Ruleset()
    for_folders, for_files = ruleset.restrict_rules, access.all_file()
    for paths, rights in (
        (walls.readable, read),
        (walls.executable, read | access.EXECUTE),
        (walls.writable, write),
    ):
        for path in filter(os.path.exists, paths):
            ruleset.allow(path, rules=rights & (for_folders if os.path.isdir(path) else for_files))
    ruleset.apply()  # also sets no_new_privs
    os.close(ruleset._fd)


def _drop_capabilities() -> None:
    """Root keeps one, to read an interpreter in another user's home. Landlock still binds it."""
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    sets = (ctypes.c_uint32 * 6)()  # effective, permitted, inheritable; low words, then high
    _check(_libc.capget(header, sets))
    kept = (ctypes.c_uint32 * 6)(*(low & _CAP_DAC_READ_SEARCH for low in sets[:3]))
    _check(_libc.capset(header, kept))


def _check(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
