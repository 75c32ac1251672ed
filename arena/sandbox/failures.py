"""The ways in which running a confined process goes wrong, by who is to blame."""

import errno

from arena.errors import ArenaError

_FREE_DISK = "Free some space, or set TMPDIR to a folder on another disk."
_MENDS = {
    errno.ENOSPC: ("space in the temp folder", _FREE_DISK),
    errno.EDQUOT: ("space in the temp folder", _FREE_DISK),
    errno.EMFILE: ("open files", "Raise `ulimit -n`, or use fewer --workers."),
    errno.ENFILE: ("open files", "End other programs, or use fewer --workers."),
    errno.EAGAIN: ("processes and threads", "Raise `ulimit -u`, or use fewer --workers."),
    errno.ENOMEM: ("memory", "End other programs, or use fewer --workers."),
}


class OverLimit(Exception):
    """The process has taken more space than it may. The message says how."""


class SandboxFailure(ArenaError):
    """The machine cannot run a bot as promised. That is never the bot's fault."""


class ForkServerLost(SandboxFailure):
    """The fork server has died or hung, and its processes with it. A new one may well work."""


def shortage(code: int) -> SandboxFailure:
    lack, mend = _MENDS[code]
    return SandboxFailure(f"This machine has run short of {lack}. {mend}")


def shortage_behind(error: BaseException) -> SandboxFailure | None:
    """Return what the machine lacks, if that is why a call of the arena's own raised `error`."""
    if isinstance(error, OSError) and error.errno in _MENDS:
        return shortage(error.errno)
    if isinstance(error, RuntimeError) and "start new thread" in str(error):
        return shortage(errno.EAGAIN)
    if isinstance(error, FileNotFoundError) and "temporary directory" in str(error):
        return shortage(errno.ENOSPC)
    return None
