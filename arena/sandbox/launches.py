"""What a bot's process is told before it starts: its command, folder, limits and walls."""

import os
import resource
import shutil
import sys

from arena.plugins.program import Program
from arena.sandbox import policy
from arena.sandbox.faults import Forfeit
from arena.sandbox.forkserver import Launch
from arena.sandbox.limits import OPEN_FILES, SCRATCH_BYTES, Limits
from arena.sandbox.syscalls import Role


def resolve_command(program: Program) -> tuple[str, ...]:
    """The command with its program found: in the bot's folder, or else on the PATH."""
    if not program.command:
        return ()
    name, *arguments = program.command
    own = os.path.normpath(os.path.join(program.root, name))
    if own.startswith(program.root + os.sep) and os.path.isfile(own):
        return own, *arguments
    # Version managers put shell scripts under these names, and those start processes.
    found = sys.executable if name in ("python", "python3") else shutil.which(name)
    if found is None or (os.sep in name and not os.path.isabs(name)):
        raise Forfeit("crash", f"'{name}' is neither in the bot's folder nor on the PATH")
    return os.path.abspath(found), *arguments


def bot_launch(
    pid: int, program: Program, command: tuple[str, ...], folder: str, limits: Limits, strict: bool
) -> Launch:
    role: Role = "command" if command else "python"
    run = command[0] if command else ""
    return Launch(
        folder=folder,
        environment={"HOME": folder, "TMPDIR": folder},
        resource_limits={
            resource.RLIMIT_DATA: limits.allocation_bytes,
            resource.RLIMIT_FSIZE: SCRATCH_BYTES,
            resource.RLIMIT_NOFILE: OPEN_FILES,
            resource.RLIMIT_CORE: 0,
        },
        walls=policy.walls(role, pid, [program.root], [folder], run) if strict else None,
        program=None if command else program,
        command=command,
    )
