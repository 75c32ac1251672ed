"""One confined process: starting it, holding it to its space, and ending it."""

import errno
from time import monotonic

from arena.sandbox import backend, machine
from arena.sandbox.backend import Launcher
from arena.sandbox.child import Footprint, Printed, Program
from arena.sandbox.failures import OverLimit, SandboxFailure, shortage
from arena.sandbox.limits import FOLDER_BYTES, FOLDER_FILES, MB, THREADS, resource_limits
from arena.sandbox.runtimes import runtime_command, runtime_environment
from arena.sandbox.working_folder import WorkingFolder

_ATTEMPTS = 20


class ConfinedProcess:
    """A process that may read `root`, and runs `command` or the launcher's module on `argument`."""

    def __init__(
        self,
        launcher: Launcher,
        root: str,
        command: tuple[str, ...],
        argument: bytes,
        memory_mb: int,
        strict: bool,
        hides_reference_bots: bool,
        printed: Printed,
    ) -> None:
        machine.require_executable(root, bool(command) and command[0].startswith(root))
        self._launcher, self.memory_mb = launcher, memory_mb
        self._folder = WorkingFolder(launcher.working_base, root)
        folder = self._folder.path
        program = Program(
            role="command" if command else "python",
            folder=folder,
            command=runtime_command(command, memory_mb),
            argument=argument,
            environment={"HOME": folder, "TMPDIR": folder}
            | (runtime_environment(memory_mb) if command else {}),
            kernel_limits=resource_limits(memory_mb),
            strict=strict,
            readable=[root],
            writable=[folder],
            hides_reference_bots=hides_reference_bots,
        )
        self._oom_kills, self._oom_kills_read = [backend.oom_kills()] * 2, monotonic()
        """The kernel's count at two recent times when the process was alive, the earlier first."""
        self.child = launcher.start(program, printed)
        self.cpu = self.child.cpu
        self.peak_memory = self._threads = 0
        self.written = self._files = 0.0

    def check_space(self) -> None:
        """Raise `OverLimit` for too much memory, too many threads or too full a folder."""
        self.written, self._files = self._measure()
        self.check_memory()
        if self._threads > THREADS:
            raise OverLimit(f"ran {self._threads} threads; the limit is {THREADS}")
        if self.written > FOLDER_BYTES or self._files > FOLDER_FILES:
            raise OverLimit(
                f"filled its working folder; the limit is {FOLDER_BYTES // MB} MB in "
                f"{FOLDER_FILES:,} readable files"
            )

    def check_memory(self) -> None:
        if self.peak_memory > self.memory_mb * MB:
            used = f"{self.peak_memory / MB:,.0f} MB"
            raise OverLimit(f"used {used}; memory_mb is {self.memory_mb:,}")

    def excuse(self, evidence: str) -> SandboxFailure | None:
        """Return what the machine owes this process and cannot give, as of the last `check_space`.

        `evidence` is what it said as it failed. That alone excuses nothing.
        """
        if backend.tasks_left(THREADS) + self._threads < THREADS:
            return shortage(errno.EAGAIN)
        return machine.disk_shortage(
            self._launcher.working_base, self.written, self._files, evidence
        )

    def was_oom_killed(self) -> bool:
        """Return whether a SIGKILL that the arena did not send may be the kernel's, for memory."""
        return backend.oom_kills() != self._oom_kills[0]

    def end(self) -> int:
        """End the process and return its exit code."""
        try:
            ending = self.child.end()
        finally:
            self._folder.remove()
        self.peak_memory = max(self.peak_memory, ending.peak_memory)
        return ending.exit_code

    def _measure(self) -> tuple[float, float]:
        attempts = 0
        while True:
            footprint = self.child.footprint() or Footprint(0, 0)
            self.peak_memory = max(self.peak_memory, footprint.memory)
            self._threads = footprint.threads
            if footprint.threads and monotonic() - self._oom_kills_read > 1:
                self._oom_kills = [self._oom_kills[1], backend.oom_kills()]
                self._oom_kills_read = monotonic()
            try:
                return self._folder.usage(footprint.proc_folder)
            except (FileNotFoundError, PermissionError, ProcessLookupError):
                # The thread that was being read may have just ended.
                if (attempts := attempts + 1) == _ATTEMPTS:
                    raise
