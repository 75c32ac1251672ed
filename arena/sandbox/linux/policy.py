"""What `strict` lets a process read and run, and whether this machine can enforce it."""

import ctypes
import glob
import os
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from arena.errors import UsageError
from arena.sandbox import toolchains
from arena.sandbox.child import Role
from arena.sandbox.failures import shortage_behind
from arena.sandbox.imports import REFERENCE_PACKAGE, library_folders, own_packages
from arena.sandbox.linux.confinement import Restrictions
from arena.sandbox.linux.syscalls import syscall_filter

_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/local/lib64")
_PROGRAMS = ("/bin", "/usr/bin", "/usr/local/bin", "/usr/libexec")
_SYSTEM_DATA = (
    *("/usr/share", "/etc/ld.so.cache", "/etc/localtime", "/etc/ssl/openssl.cnf"),
    *("/proc/cpuinfo", "/sys/devices/system/cpu", "/dev/urandom", "/dev/random", "/dev/zero"),
    *(f"/proc/self/{name}" for name in ("maps", "stat", "statm", "status")),
)
_HEADERS = ("/usr/include", "/usr/local/include", sysconfig.get_path("include"))


@cache
def strict_obstacle() -> str | None:
    """Return why `strict` cannot be had here, if it cannot."""
    if _landlock_abi() < 1:
        return "this kernel or container does not offer Landlock (Linux 5.13 or later)"
    try:
        syscall_filter("python", 1)
    except (RuntimeError, OSError) as error:
        if lack := shortage_behind(error):
            raise lack from None
        return f"libseccomp is missing or unusable ({error})"
    return None


def _landlock_abi() -> int:
    try:
        import landlock

        ctypes.set_errno(0)  # the library takes any stale error for its own
        return int(landlock.landlock_abi_version())
    except Exception:
        return 0


def restrictions(
    role: Role,
    pid: int,
    own: Iterable[str],
    writable: Sequence[str],
    run: str,
    hides_reference_bots: bool = False,
) -> Restrictions:
    """Return what a process may do. `own` are its code's folders, and `run` is its program."""
    code = [*_libraries(), *own]
    readable = list(_SYSTEM_DATA)
    executable = []
    if role == "python":
        readable += code
    else:
        real = Path(run).resolve()
        executable = [*code, *_PROGRAMS, str(real), os.path.realpath(sys.executable)]
        if real.parent.name == "bin":  # a runtime outside the system, such as a user's Node.js
            executable.append(str(real.parent.parent / "lib"))
        executable += toolchains.installed_parts(run)
        readable += [os.path.join(sys.prefix, "pyvenv.cfg"), *glob.glob("/etc/java*")]
    if role == "build":
        readable += _HEADERS
        executable += writable  # a build runs what it has just compiled
        for tool in (sys.executable, *toolchains.build_tools()):
            executable += toolchains.installed_parts(tool)
    listable = []
    if hides_reference_bots and (hidden := own_packages().get(REFERENCE_PACKAGE)):
        hidden = os.path.realpath(hidden)
        listable = [path for path in (*readable, *executable) if _holds(path, hidden)]
        readable, executable = (
            [part for path in paths for part in _without(path, hidden)]
            for paths in (readable, executable)
        )
    may_move, calls = _landlock_abi() >= 2, syscall_filter(role, pid)
    return Restrictions(readable, executable, [os.devnull, *writable], may_move, calls, listable)


def _holds(folder: str, path: str) -> bool:
    return f"{path}/".startswith(f"{os.path.realpath(folder)}/")


def _without(folder: str, hidden: str) -> list[str]:
    """Return paths that cover `folder` except for `hidden`, since Landlock can only allow."""
    if not _holds(folder, hidden):
        return [folder]
    parts, at = [], Path(os.path.realpath(folder))
    for step in Path(hidden).relative_to(at).parts:
        with os.scandir(at) as entries:
            # A rule on a link would open whatever it leads to.
            parts += [one.path for one in entries if one.name != step and not one.is_symlink()]
        at /= step
    return parts


def require_hidden(paths: Iterable[Path]) -> None:
    """Refuse to keep secrets where every bot may read."""
    for path in paths:
        for folder in (*_libraries(), *_PROGRAMS, *_SYSTEM_DATA):
            if path.resolve().is_relative_to(os.path.realpath(folder)):
                raise UsageError(
                    f"{path} lies under {folder}, which bots may read. Move it somewhere else."
                )


@cache
def _libraries() -> list[str]:
    """Return the library folders, without nested ones: each rule costs time at every start."""
    python = [os.path.join(prefix, "lib") for prefix in (sys.base_prefix, sys.prefix)]
    python += [sysconfig.get_path("stdlib"), *library_folders(), *own_packages().values()]
    real = {Path(folder).resolve() for folder in (*_LIBRARIES, *python) if os.path.isdir(folder)}
    return sorted(str(folder) for folder in real if real.isdisjoint(folder.parents))
