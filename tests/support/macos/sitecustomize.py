"""Makes an interpreter on Linux look like one on macOS: it lacks what macOS lacks."""

import os
import resource
import select
import signal
import socket
import ssl  # noqa: F401
import sys
import sysconfig
import time
import urllib.request  # noqa: F401

import psutil  # noqa: F401

# Those would now look for macOS's own libraries, had they not been loaded.
sysconfig.get_config_vars()
sys.platform = "darwin"
sys.modules.update(dict.fromkeys(["landlock", "pyseccomp"]))
for module, names in {
    os: "sched_getaffinity sched_setaffinity pipe2 memfd_create pidfd_open eventfd fdatasync "
    "posix_fadvise posix_fallocate copy_file_range splice waitid "
    "getresuid getrandom O_PATH ST_NOEXEC",
    select: "epoll poll",
    signal: "pidfd_send_signal sigwaitinfo sigtimedwait",
    resource: "prlimit",
    socket: "SO_PEERCRED SOCK_CLOEXEC SOCK_NONBLOCK",
    time: "pthread_getcpuclockid CLOCK_BOOTTIME",
}.items():
    for name in names.split():
        vars(module).pop(name, None)
for name in ("selectors", "subprocess"):  # they chose their calls as they were loaded
    sys.modules.pop(name, None)


def _hide_linuxs_files(event, arguments):
    is_reading = event in ("open", "os.listdir", "os.scandir")
    if not (is_reading and str(arguments[0]).startswith(("/proc", "/sys/"))):
        return
    if "psutil" not in sys._getframe(1).f_code.co_filename:  # which has other ways on macOS
        raise FileNotFoundError(2, "No such file or directory", arguments[0])


sys.addaudithook(_hide_linuxs_files)
