"""The seccomp allow-list. A call that is not named here fails with EPERM."""

import errno
import fcntl
import mmap
import os
import sys
import termios
from functools import cache

from arena.sandbox.child import Role

# Landlock decides which paths these reach.
_FILES = """read write readv writev pread64 pwrite64 preadv preadv2 pwritev pwritev2 lseek _llseek
    close dup dup2 dup3 pipe pipe2 stat lstat fstat newfstatat statx stat64 lstat64
    fstat64 fstatat64 access faccessat faccessat2 readlink readlinkat getdents getdents64 getcwd
    chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate fsync
    fdatasync umask sendfile copy_file_range fadvise64"""
_MEMORY = "brk munmap mremap mprotect madvise msync membarrier pkey_alloc pkey_free pkey_mprotect"
_THREADS = """futex futex_time64 set_robust_list set_tid_address rseq arch_prctl gettid sched_yield
    sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max
    sched_get_priority_min getcpu exit exit_group"""
_WAITING = """poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2 nanosleep clock_nanosleep pause restart_syscall timerfd_create
    timerfd_settime timerfd_gettime alarm setitimer getitimer timer_create timer_settime
    timer_gettime timer_delete"""
_OWN_SIGNALS = """rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigtimedwait
    rt_sigsuspend sigaltstack"""
_FACTS = """getpid getppid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups uname
    sysinfo getrlimit getrusage times time gettimeofday clock_gettime clock_getres getrandom
    capget"""
# For a connected pair, which asyncio needs. Nothing else can make a socket.
_SOCKET_PAIRS = "recvfrom getsockname getpeername getsockopt shutdown"
_PROCESSES = "fork vfork wait4 waitid"
# Landlock does not cover these. For commands and builds they succeed and do nothing.
_METADATA = """chmod fchmod fchmodat fchmodat2 utime utimes utimensat futimesat chown fchown lchown
    fchownat flock"""
# Their arguments lie behind a pointer that a filter cannot read. The C library falls back.
_OPAQUE = "clone3 openat2"
_EXTENDED_ATTRIBUTES = "listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr"

_CLONE_FILES, _CLONE_THREAD, _CLONE_NAMESPACES = 0x400, 0x10000, 0x7E020000
_CLOSE_RANGE_UNSHARE = 2
_PR_SET_NAME, _PR_GET_NAME = 15, 16
_PR_SVE_GET_VL, _PR_SME_GET_VL = 51, 64  # on Arm, numerical libraries ask for the vectors' length
_AF_UNIX, _SOCK_STREAM, _SOCK_SEQPACKET = 1, 1, 5
_F_OFD_SETLK, _F_OFD_SETLKW = 37, 38
_O_TMPFILE_BIT = 0o20000000
_OWN_PID = 0x7ADA5EED
"""Stands for the process id, so that the filter is compiled once and not for each process."""


def syscall_filter(role: Role, pid: int) -> bytes:
    placeholder, own = (number.to_bytes(4, sys.byteorder) for number in (_OWN_PID, pid))
    return _compile(role).replace(placeholder, own)


@cache
def _compile(role: Role) -> bytes:
    import pyseccomp as seccomp

    rules, do_nothing = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM)), seccomp.ERRNO(0)

    def add(names: str, *conditions: object, action: int = seccomp.ALLOW) -> None:
        for name in names.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
                rules.add_rule(action, name, *conditions)

    def bits(argument: int, mask: int, value: int) -> object:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    def equal(argument: int, value: int) -> object:
        return bits(argument, 0xFFFFFFFF, value)

    for group in (_FILES, _MEMORY, _THREADS, _WAITING, _OWN_SIGNALS, _FACTS, _SOCKET_PAIRS):
        add(group)
    add(_OPAQUE, action=seccomp.ERRNO(errno.ENOSYS))
    add(_EXTENDED_ATTRIBUTES, action=seccomp.ERRNO(errno.EOPNOTSUPP))

    # Before Landlock's third version, O_RDONLY | O_TRUNC empties a file that is only readable.
    # O_TMPFILE would make a file that the arena does not see appear.
    for name, flags in (("open", 1), ("openat", 2)):
        add(name, bits(flags, os.O_TRUNC | _O_TMPFILE_BIT, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add(name, bits(flags, os.O_ACCMODE | os.O_TRUNC | _O_TMPFILE_BIT, mode | os.O_TRUNC))
    # Shared anonymous memory can be held without being resident in any process.
    shared = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    for flags in (0, mmap.MAP_SHARED, mmap.MAP_ANONYMOUS):
        add("mmap mmap2", bits(3, shared, flags))
    add("mmap mmap2", bits(3, shared, shared), action=seccomp.ERRNO(errno.ENOMEM))
    # No locks, leases or owners: each would let one process signal another. SQLite must be told
    # that it has its lock, and .NET that it has its core.
    for name in ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL", "GETLK"):
        add("fcntl fcntl64", equal(1, getattr(fcntl, f"F_{name}")))
    for request in (fcntl.F_SETLK, fcntl.F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW):
        add("fcntl fcntl64", equal(1, request), action=do_nothing)
    add("sched_setaffinity", action=do_nothing)
    for name in ("TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX"):
        add("ioctl", equal(1, getattr(termios, name)))
    for option in (_PR_SET_NAME, _PR_GET_NAME, _PR_SVE_GET_VL, _PR_SME_GET_VL):
        add("prctl", equal(0, option))
    add("socketpair", equal(0, _AF_UNIX), bits(1, 0xF, _SOCK_STREAM))
    add("sendto", seccomp.Arg(4, seccomp.EQ, 0))
    add("prlimit64", equal(0, 0))
    add("kill tgkill tkill", equal(0, _OWN_PID))
    # A thread with a table of descriptors of its own could hide deleted files there.
    thread = _CLONE_THREAD | _CLONE_FILES
    add("clone", bits(0, thread | _CLONE_NAMESPACES, thread))
    add("close_range", bits(2, _CLOSE_RANGE_UNSHARE, 0))
    if role != "python":
        add("execve")
        add(_METADATA, action=do_nothing)
    if role == "build":
        add(_PROCESSES)
        add("clone", bits(0, _CLONE_THREAD | _CLONE_NAMESPACES, 0))
        add("socketpair", equal(0, _AF_UNIX), bits(1, 0xF, _SOCK_SEQPACKET))  # Rust starts with it
        add("recvmsg statfs fstatfs setresuid setresgid")
        add("setpgid", action=do_nothing)  # the whole build must end with one signal

    # The temp disk may be full, and conda's Python has no memfd_create. A filter fits in a pipe.
    reader, writer = os.pipe()
    with open(reader, "rb") as exported:
        with open(writer, "wb") as pipe:
            rules.export_bpf(pipe)
        return exported.read()
