"""The folder in which one bot is unpacked and built, and the programs that run there."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from arena.building.compilers import write_stand_ins
from arena.errors import ArenaError
from arena.sandbox import machine
from arena.sandbox.build_step import BuildStep, BuildStepFailed, StepLimits, StepRunner
from arena.sandbox.failures import SandboxFailure
from arena.sandbox.runtimes import java_options
from arena.sandbox.toolchains import build_path
from arena.text import gist, shorten

# A build ends before Java's best compiler has paid for itself.
_BUILD_JAVA_OPTIONS = *java_options(memory_mb=1024), "-XX:TieredStopAtLevel=1"
_COMPILER_ERROR = re.compile(
    r"^(?P<file>[^\s:][^:\n]*):(?P<line>\d+):(?:\d+:)? (?:fatal )?(?:error|ERROR):? (?P<text>.*)",
    re.MULTILINE,
)
_RUST_ERROR = re.compile(
    r"^error(?:\[\w+\])?: (?P<text>.*)\n *--> (?P<file>[^:\n]+):(?P<line>\d+)", re.MULTILINE
)
_WROTE_TOO_MUCH = re.compile("wrote over|File too large|File size limit exceeded")
_MENDS = {
    "unmappable character": "Save the file as UTF-8.",
    "Invalid cross-device link": "This kernel lets no build move a file; Linux 5.19 and later do.",
    "missing separator": "Indent a Makefile's commands with a tab.",
    "offline mode": "Put its crates in the folder with `cargo vendor`.",
}


@dataclass(frozen=True)
class WorkArea:
    folder: Path
    strict: bool
    waiting: Callable[[], object] = bool
    """Called while a program runs. It may raise, to end that program."""
    may_fetch_urls: bool = True
    """Whether libraries may come from git, and not only from the index and the bot's own files."""
    room_bytes: int | None = None
    """The most that the bot may take, with its libraries."""
    unpacking: StepRunner | None = None
    """Shared by a batch of bots, so that each archive needs no fork server of its own."""

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def run_trusted(
        self, command: Sequence[str], environment: Mapping[str, str], seconds: float
    ) -> None:
        """Run uv or git. Raises `TimeoutExpired`, or `CalledProcessError` with its `stderr`."""
        deadline = monotonic() + seconds
        with tempfile.TemporaryFile(dir=self.folder) as said:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=said,
            )
            try:
                while process.poll() is None:
                    if monotonic() > deadline:
                        raise subprocess.TimeoutExpired(command, seconds)
                    self.waiting()
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(0.1)
            finally:
                process.kill()
                status = process.wait()
            if status:
                said.seek(0)
                text = said.read(2**16).decode(errors="replace")
                raise subprocess.CalledProcessError(status, command, stderr=text)

    def run_confined(
        self,
        command: Sequence[str],
        project: Path,
        environment: Mapping[str, str],
        readable: Sequence[Path] = (),
        writable: Sequence[Path] = (),
    ) -> None:
        """Run a stranger's build in `project`. Raises `ArenaError` with its first error.

        The programs in `bin` of the `readable` folders are on its PATH.
        """
        home, stand_ins, path = self.new_folder(), self.new_folder(), build_path()
        if self.strict:
            write_stand_ins(stand_ins, path)
        settings = {
            "HOME": str(home),
            "TMPDIR": str(home),
            "PATH": os.pathsep.join(
                map(str, [stand_ins, *(folder / "bin" for folder in readable), path])
            ),
            "CARGO_NET_OFFLINE": "true",
            "JAVA_TOOL_OPTIONS": " ".join(_BUILD_JAVA_OPTIONS),
            **environment,
        }
        places = list(map(str, [stand_ins, *readable])), list(map(str, [project, home, *writable]))
        # Half, since a build that filled the disk would fail everyone's writes, at each new try.
        room, allowed = shutil.disk_usage(self.folder).free // 2, StepLimits().disk_bytes
        limits = StepLimits(disk_bytes=min(room, allowed))
        step = BuildStep(str(project), *places, command, settings, limits=limits)
        try:
            with closing(StepRunner()) as runner:
                runner.run(step, self.strict, self.waiting)
        except BuildStepFailed as failure:
            was_cut = room < allowed and _WROTE_TOO_MUCH.search(failure.reason + failure.output)
            if was_cut or machine.disk_shortage(str(self.folder), 0, 0, failure.output):
                raise SandboxFailure(
                    f"The disk of {self.folder.parent} has no room for a build. Free some space."
                ) from None
            output = re.sub("Picked up JAVA_TOOL_OPTIONS.*\n", "", failure.output)
            output = without_work_paths(output.replace(f"{project}{os.sep}", ""), self.folder)
            raise ArenaError(_explain(failure, output), output) from None


def without_work_paths(text: str, work: Path) -> str:
    """Cut the work folder off the paths in `text`, since it means nothing to a bot's author."""
    inside = r"([/\\](?:code|tmp\w{8}|[0-9a-f]{32,64})\b)?([/\\]?)"
    return re.sub(rf"{re.escape(str(work))}{inside}", lambda at: "" if at[2] else ".", text)


def _explain(failure: BuildStepFailed, output: str) -> str:
    mend = next((mend for sign, mend in _MENDS.items() if sign in output), "")
    if error := _COMPILER_ERROR.search(output) or _RUST_ERROR.search(output):
        place = f"{error['file'].removeprefix('../')}, line {error['line']}"
        text = shorten(error["text"].rstrip("."), 200)
        return f"The build fails at {place}: {text}. {mend or 'Mend that line.'}"
    lines = output.strip().splitlines()
    telling = [line for line in lines if re.search(r"(?i)error\b|undefined ref|\*\*\*", line)]
    line = gist(output) if "Traceback" in output else next(iter(telling or lines[-1:]), "")
    said = f": {shorten(line.strip(), 200).rstrip('.')}" if line and not failure.overrun else ""
    mend = mend or "It runs without a network, and sees only the bot's own files."
    return f"The build {failure.reason}{said}. {mend}"
