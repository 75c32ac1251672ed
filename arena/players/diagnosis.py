"""Names the real cause when a bot's process fails, and whether the machine is to blame."""

import errno
import signal
from time import sleep

from arena.players.clock import MS
from arena.players.faults import Forfeit, without_root
from arena.players.player import Output
from arena.sandbox.child import KILLED, HungUp, LineTooLong
from arena.sandbox.failures import OverLimit, SandboxFailure, shortage
from arena.sandbox.limits import MB, REPLY_BYTES
from arena.sandbox.process import ConfinedProcess

_ALLOCATION_FAILURES = (
    *("out of memory", "std::bad_alloc", "allocation failed", "MemoryError"),
    *("Out of memory", "OutOfMemoryException", "memory allocation of"),
)
"""What runtimes print as they die when the kernel refuses them memory."""
_LONGEST_GRACE_NS = 2000 * MS
_OWN_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)
"""The errors in watching a bot that the bot cannot have caused."""


def may_run_out_of_memory(
    process: ConfinedProcess, memory_before: int, used_ns: int, allowed_ns: float
) -> bool:
    """Return whether a bot that is out of time is about to reach its memory limit too.

    It has lost either way, and is let run to that limit so that the fault names the real cause.
    """
    growth = (process.peak_memory - memory_before) / max(used_ns, 1)
    time_left = allowed_ns + min(3 * allowed_ns, _LONGEST_GRACE_NS) - used_ns
    return time_left > 0 and process.peak_memory + growth * time_left > process.memory_mb * MB


def end_and_diagnose(
    error: Exception, process: ConfinedProcess, output: Output, root: str
) -> Forfeit:
    """End the process after any `error`, and return its forfeit. Raises if the arena ran short."""
    if isinstance(error, HungUp):
        sleep(0.02)  # a dying process hangs up a moment before its status is final
    elif isinstance(error, LineTooLong):
        error = Forfeit("protocol", f"sent a line of over {REPLY_BYTES // 1024} KB")
    excuse, died, child = None, False, process.child
    try:
        if not isinstance(error, OverLimit):
            child.pause()  # so that it cannot make the shortage that would excuse it
            process.check_space()
            child.read_output()
            died = child.has_ended()
            excuse = process.excuse(f"{error} {output.tail.decode(errors='replace')}")
    except Exception as graver:
        error = graver
    finally:
        code = process.end()
    try:
        process.check_memory()
    except OverLimit as graver:
        error = graver
    if isinstance(error, OverLimit):
        return Forfeit("memory", str(error))
    if isinstance(error, HungUp):
        forfeit = _hang_up(code, child.partial, output.tail, root)
    elif isinstance(error, Forfeit) and error.kind == "timeout" and child.partial:
        text = child.partial[:200].decode(errors="replace")
        forfeit = Forfeit("protocol", f"sent {text!r} and did not end the line")
    elif isinstance(error, Forfeit):
        forfeit = error
    elif isinstance(error, SandboxFailure):
        raise error
    elif isinstance(error, OSError) and error.errno in _OWN_SHORTAGES:
        raise shortage(error.errno) from None
    else:
        return Forfeit("crash", f"could not be inspected: {error!r}")
    if died and code == KILLED and process.was_oom_killed():
        excuse = shortage(errno.ENOMEM)
    forfeit.excuse = excuse
    return forfeit


def _hang_up(code: int, partial: bytes, last_output: bytes, root: str) -> Forfeit:
    if code == KILLED:
        reason = "closed its pipes, or was killed"
    elif code < 0:
        reason = f"was ended by signal {-code} ({signal.strsignal(-code)})"
    else:
        reason = f"exited with status {code}"
    if partial:
        reason += f" in the middle of the line {partial[:200].decode(errors='replace')!r}"
    tail = without_root(last_output.decode(errors="replace"), root)
    detail = f"{reason}. Its last output:\n{tail.strip()}" if tail.strip() else reason
    if any(sign in tail for sign in _ALLOCATION_FAILURES):
        return Forfeit("memory", detail)
    return Forfeit("protocol" if partial else "crash", detail)
