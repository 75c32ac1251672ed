"""Starts each process anew, with a clean environment but with all of its user's rights."""

import json
import os
import subprocess
import sys
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

from arena.sandbox import system
from arena.sandbox.child import ENVIRONMENT, Child, Printed, Program
from arena.sandbox.failures import SandboxFailure, shortage_behind
from arena.sandbox.imports import LOADING_CODE, library_folders, own_packages
from arena.sandbox.portable.child import SpawnedChild
from arena.temporary import TemporaryFolder

_INHERITED = ("PATH", "PATHEXT", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "JAVA_HOME")
_WANTED_OPEN_FILES = 10_240
"""The most that every version of macOS allows. It starts with 256."""

# The first byte of its replies says that the arena is loaded, which a bot is not charged for.
_BOOT = f"""
import faulthandler, json, os, sys
libraries, packages, module_name, is_build = json.loads(sys.argv.pop())
requests, replies = os.dup(0), os.dup(1)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
{LOADING_CODE}
module = importlib.import_module(module_name)
with open(sys.argv.pop(), "rb") as file:
    argument = file.read()
faulthandler.enable()
os.write(replies, b"" if is_build else b"!")
module.main(argument, requests, replies)
os._exit(0)
"""


def prepare_worker(core: int | None = None) -> None:
    """Ready this process to keep many bots' pipes open."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, _WANTED_OPEN_FILES), hard))


class Launcher:
    def __init__(self, module: str = "") -> None:
        """Make a launcher. A program without a command calls the `main` of `module`."""
        self._module = module
        self._base = TemporaryFolder("padan-scratch-")
        self.working_base = str(self._base.path)
        self._children: weakref.WeakSet[SpawnedChild] = weakref.WeakSet()

    def start(self, program: Program, printed: Printed) -> Child:
        if program.strict:
            raise SandboxFailure("The strict sandbox is not available: it needs Linux.")
        fd, name = tempfile.mkstemp(dir=self.working_base)
        output, argument = Path(name), Path(f"{name}.json")
        try:
            argument.write_bytes(program.argument)
            process = self._spawn(program, fd, argument)
            if program.role == "python" and process.stdout and not process.stdout.read(1):
                process.wait()
                raise SandboxFailure(
                    "Python cannot load the arena in a process of its own. Install it again.",
                    output.read_text("utf-8", "replace"),
                )
        finally:
            os.close(fd)
        self._children.add(child := SpawnedChild(process, output, printed))
        return child

    def close(self) -> None:
        """End every process that is left. Safe from any thread."""
        for child in list(self._children):
            child.kill()
        self._base.close()

    def _spawn(self, program: Program, output: int, argument: Path) -> "subprocess.Popen[bytes]":
        is_build, own = program.role == "build", program.environment
        settings = json.dumps([library_folders(), own_packages(), self._module, is_build])
        command = program.command or (sys.executable, "-SPu", "-c", _BOOT, str(argument), settings)
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= ENVIRONMENT | own
        if "HOME" in own:
            environment |= dict.fromkeys(("USERPROFILE", "TEMP", "TMP"), own["HOME"])

        def run(words: tuple[str, ...]) -> "subprocess.Popen[bytes]":
            return system.start_apart(
                words,
                environment,
                cwd=program.folder,
                bufsize=0,
                stdin=subprocess.DEVNULL if is_build else subprocess.PIPE,
                stdout=output if is_build else subprocess.PIPE,
                stderr=output,
            )

        try:
            return run(command)
        except OSError as error:
            if not program.command or shortage_behind(error):
                raise
            # The bot's own failure, and so it ends as it does where the command is forked.
            os.write(output, f"Cannot run {command[0]}: {error}\n".encode(errors="replace"))
            return run((sys.executable, "-Sc", "raise SystemExit(127)"))
