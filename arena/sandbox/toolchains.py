"""Finds the compilers and runtimes of this machine, and the folders that they need."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"

_BUILD_TOOLS = "cargo javac go dotnet node g++ gcc clang make cmake ninja"
_USUAL_PARTS = "bin lib lib64 libexec include"
_PARTS_BY_MARK = {
    "conda-meta": f"{_USUAL_PARTS} *-linux-gnu share/cmake* compiler_compat share/*compiler_compat",
    "lib/rustlib": _USUAL_PARTS,
    "lib/jvm.cfg": f"{_USUAL_PARTS} conf jmods release",
    "include/node": "bin/node lib",
    "pkg/tool": "bin lib pkg src go.env VERSION",
    "host/fxr": "dotnet host shared sdk sdk-manifests packs",
}
"""An installation's parts, by a path that marks its kind. Never all: it may be `~/.local`."""


def resolve_command(command: Sequence[str], root: str) -> tuple[str, ...] | None:
    """Return the command with its program's path, under `root` or on the PATH; None if missing."""
    name, *arguments = command
    own = os.path.normpath(os.path.join(root, name))
    for file in (own, own + sysconfig.get_config_var("EXE")):
        if file.startswith(root + os.sep) and os.path.isfile(file):
            return file, *arguments
    if (os.path.dirname(name) and not os.path.isabs(name)) or (found := find_program(name)) is None:
        return None
    return found, *arguments


def find_program(name: str) -> str | None:
    """Return a program's path, looking past version managers' stand-ins, which need a home."""
    if name in ("python", "python3"):
        return sys.executable
    if (found := shutil.which(name)) is None:
        return None
    if os.path.basename(os.path.dirname(found)) == "shims":
        found = shutil.which(name, path=SYSTEM_PATH) or found
    rustup = os.path.join(os.path.dirname(found), "rustup")
    if name in ("cargo", "rustc") and os.path.exists(rustup):
        found = _rustup_default(rustup, name) or found
    return os.path.abspath(found)


def installed_parts(program: str) -> list[str]:
    """Return the paths that a program outside the system's folders needs beside itself."""
    folder = Path(program).resolve().parent
    prefix = folder.parent if folder.name == "bin" else folder
    for mark, parts in _PARTS_BY_MARK.items():
        if (prefix / mark).exists():
            return [str(path) for part in parts.split() for path in prefix.glob(part)]
    return []


def build_tools() -> list[str]:
    """Return the organiser's own compilers, which a build such as `make` may start."""
    found = filter(None, map(find_program, _BUILD_TOOLS.split()))
    return [
        program
        for program in found
        if os.path.dirname(program) not in SYSTEM_PATH.split(":") and installed_parts(program)
    ]


def build_path() -> str:
    if sys.platform != "linux":  # only the user's own code is built there
        return os.environ.get("PATH", "")
    folders = [str(Path(program).resolve().parent) for program in build_tools()]
    return ":".join(dict.fromkeys([*folders, SYSTEM_PATH]))


@cache
def _rustup_default(rustup: str, name: str) -> str | None:
    with suppress(OSError, subprocess.SubprocessError):
        # From the root folder, where no hand-in can choose the toolchain.
        answer = subprocess.run(
            [rustup, "which", name], cwd="/", capture_output=True, check=True, timeout=30
        )
        return os.fsdecode(answer.stdout).strip()
    return None
