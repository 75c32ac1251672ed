"""Commands that run as on a student's laptop: on Windows Python under Wine, or as on macOS."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import arena as api
from tests.support.workspace import ROOT, Workspace

WINDOWS_PYTHON = os.environ.get("PADAN_WINDOWS_PYTHON")
"""Where `make test-windows` has put it. Without it, a laptop is a simulated Mac."""
COURSE = {
    "variants": [{"name": "short", "target": 12}],
    "contest": {"marks": [{"beat": "random", "points": 60}]},
}


def as_on_a_mac(workspace):
    workspace.env["PYTHONPATH"] = str(ROOT / "tests/support/macos")
    workspace.env["HOME"] = str(workspace.base / "user")
    workspace.command = [sys.executable, "-m", "arena"]
    return workspace


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    """A new Windows user, who unpacks a kit and types its two commands."""

    def __init__(self, base):
        # A program and Wine's server take turns, and on one core that costs a third less.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        self.kit = base / "my kit"
        self._env = {
            "WINEPREFIX": str(base / "wine"),
            "WINEDEBUG": "-all",
            # Without its drivers, Wine takes a fifth less time.
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;ucrtbase=n,b;winedevice.exe=",
        }
        self._wine("wine", "winecfg", "-v", "win10")
        self._wine("wineserver", "--wait")
        self._wine("wineserver", "--persistent=600")
        self._wine("wine", "wineboot")  # or its services would hold the first command's pipes
        _add_what_rust_needs(base / "wine/drive_c/windows/system32")
        student = self.workspace(base / "student")
        with zipfile.ZipFile(api.kit(COURSE, base / "kit.zip")) as kit:
            kit.extractall(self.kit)
        student.command = ["wine", WINDOWS_PYTHON]
        student.env["PIP_COMPILE"] = "no"  # most of it is never imported
        typed = "arena mark contest.yaml ./mine\r\n"
        self.first_commands = student(self.kit / "begin.py", input=typed)

    def workspace(self, base):
        workspace = Workspace(base, ["wine", str(self.kit / ".venv/Scripts/arena.exe")], 600)
        workspace.env |= self._env | {"ARENA_HOME": windows_path(base / "home")}
        for name in ("PYTHONDONTWRITEBYTECODE", "TMPDIR"):
            workspace.env.pop(name, None)
        return workspace

    def close(self):
        self._wine("wineserver", "--kill")

    def _wine(self, *words):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(words, env=os.environ | self._env, check=True, **quiet)


def _add_what_rust_needs(system: Path):
    """Wine 8 lacks a library that uv loads. Its one function is another's under a new name."""
    exports = system / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    link = ["ld", "-m", "i386pep", "--shared", "--entry=0", exports, "-o"]
    subprocess.run([*link, exports.with_suffix(".dll")], check=True)
