"""The calls of Windows that neither Python nor psutil offers."""

import ctypes
import sys
import weakref
from collections.abc import Callable
from ctypes import wintypes
from functools import cache

import psutil

assert sys.platform == "win32"

_EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE = 9, 0x2000
_SET_QUOTA_AND_TERMINATE, _QUERY_THREAD = 0x101, 0x40
_kernel = ctypes.WinDLL("kernel32")


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("transfers", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


def end_with_this_process(pid: int) -> None:
    """Have Windows kill a process when this one ends, even if it is paused or in a loop."""
    if process := _kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid):
        _kernel.AssignProcessToJobObject(_job(), wintypes.HANDLE(process))
        _kernel.CloseHandle(wintypes.HANDLE(process))


@cache
def _job() -> wintypes.HANDLE:
    job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
    limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE)
    _kernel.SetInformationJobObject(
        job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
    )
    return job


def wine_clock(process: psutil.Process) -> Callable[[], int] | None:
    """Under Wine, return a reader of the CPU time of a process's main thread.

    Asked for another process's time, Wine 8 gives the asker's own.
    """
    if not hasattr(ctypes.windll.ntdll, "wine_get_version"):
        return None
    try:
        main = process.threads()[0].id
    except (psutil.Error, IndexError):
        return int
    thread = wintypes.HANDLE(_kernel.OpenThread(_QUERY_THREAD, False, main))
    times = [ctypes.c_int64() for _ in ("created", "ended", "kernel", "user")]

    def read() -> int:
        _kernel.GetThreadTimes(thread, *map(ctypes.byref, times))
        return 100 * (times[2].value + times[3].value)

    weakref.finalize(read, _kernel.CloseHandle, thread)
    return read
