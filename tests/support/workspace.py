"""Running the real `arena` command in a folder of its own."""

import bz2
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import pexpect
import psutil
import pytest
import yaml

from tests.support import preloaded

ROOT = Path(__file__).parents[2]
SECRET_SEED = 2**100 + 7
SHORT = [{"name": "short", "target": 5}]
WITHOUT_LANDLOCK = [sys.executable, str(ROOT / "tests/support/without_landlock.py")]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def wait_for(condition, seconds=60, every=0.02, slowing=False):
    """With `slowing`, a long wait asks less and less often, and leaves the cores to the work."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, "gave up waiting"
        time.sleep(max(every, min(waited / 6, 1)) if slowing else every)
    return value


def alive(processes):
    living = []
    for process in processes:
        with suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living


def bot_source(play="pass", top="", methods=""):
    """A bot that runs `play` on each card, and plays the first legal card if that returns none."""
    uses_threads = "threading" in play + top + methods  # the import slows each of its processes
    return "\n".join(
        [
            "import os, sys, time" + ", threading" * uses_threads,
            "from arena import *",
            textwrap.dedent(top),
            "class Mine(Bot):",
            "    def play_card(self, view):",
            textwrap.indent(textwrap.dedent(play), " " * 8),
            "        return view.legal[0]",
            textwrap.indent(textwrap.dedent(methods), " " * 4),
        ]
    )


def without_times(games):
    return [{key: value for key, value in game.items() if key != "cpu_ms"} for game in games]


class Workspace:
    def __init__(self, base, command=preloaded.COMMAND, seconds=300):
        self.base, self.folder, self.command = base, base / "work", list(command)
        for name in ("work", "tmp"):
            (base / name).mkdir(parents=True, exist_ok=True)
        self.env = os.environ | {"ARENA_HOME": str(base / "home"), "TMPDIR": str(base / "tmp")}
        self.env["XDG_CACHE_HOME"] = str(base / "cache")
        self.env["XDG_CONFIG_HOME"] = str(base / "settings")
        self._started, self._seconds = [], seconds

    def __call__(self, *words, status=0, **options):
        done = preloaded.run(
            self.command, list(map(str, words)), self.folder, self.env, self._seconds, **options
        )
        assert status in (None, done.returncode), (
            f"status {done.returncode}\n{done.stdout}{done.stderr}"
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def start(self, *words, command=None, env=None, stdout=subprocess.DEVNULL):
        with (self.base / f"stderr-{len(self._started)}").open("w") as errors:
            process = psutil.Popen(
                [*(command or self.command), *map(str, words)],
                cwd=self.folder,
                env=self.env | (env or {}),
                stdout=stdout,
                stderr=errors,
            )
        process.errors = Path(errors.name)
        self._started.append(process)
        return process

    def terminal(self, *words):
        program, *arguments = self.command
        terminal = pexpect.spawn(program, [*arguments, *words], env=self.env, encoding="utf-8")
        terminal.delaybeforesend = None
        return terminal

    def end_processes(self):
        for process in alive(self._started):
            for member in [process, *process.children(recursive=True)]:
                with suppress(psutil.Error):
                    member.kill()
        for process in self._started:
            process.wait()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            content if isinstance(content, bytes) else textwrap.dedent(content).encode()
        )
        return path

    def write_all(self, files):
        for name, content in files.items():
            self.write(name, content)

    def submitted(self, source, *words):
        """The one row of `submit --format json`, after seeing that `check` agrees with it."""
        checked = self("check", source, *words, "--format", "json", status=None)
        done = self("submit", source, *words, "--format", "json", status=checked.returncode)
        (row,), check = json.loads(done.stdout)["submissions"], json.loads(checked.stdout)
        assert (row["status"] == "entered") == check["passed"] == (done.returncode == 0)
        for key in ("reason", "file", "class_name", "notes"):
            first, second = (re.sub(r"[\d,.]+ (ms|MB)", "", str(one[key])) for one in (row, check))
            assert first == second, f"{first}\n{second}"
        for text in (done.stdout, done.stderr, checked.stdout):
            assert "padan-tmp" not in text, "a work folder is shown"
        assert "arena submit" not in done.stdout
        return row

    def bot(self, name, *parts, **named):
        self.write(f"{name}.py", bot_source(*parts, **named))
        return f"{name}.py"

    def config(self, bots, **settings):
        defaults = {"games": 2, "seed": SECRET_SEED, "workers": 1}
        self.write("config.yaml", yaml.safe_dump({"bots": bots, **defaults, **settings}))
        return "config.yaml"

    def play(self, bots, out="run", **settings):
        """Run a tournament, and return its games."""
        self.last = self("run", self.config(bots, **settings), "--out", out)
        return self.games(out)

    def log(self, out="run"):
        """The log's text, as a program that follows docs/log.md gets it."""
        parts = sorted((self.folder / out).glob("packed-games/*.jsonl.bz2"))
        packed = b"".join(bz2.decompress(part.read_bytes()) for part in parts)
        return packed + (self.folder / out / "games.jsonl").read_bytes()

    def games(self, out="run"):
        lines = self.log(out).splitlines()
        return sorted(map(json.loads, lines), key=lambda game: game["id"])

    def logged(self, out="run"):
        return self.log(out).count(b"\n") if (self.folder / out / "games.jsonl").exists() else 0

    def output(self, bot, out="run"):
        return (self.folder / out / "output" / f"{bot}.log").read_text()

    def json(self, *words, **options):
        return json.loads(self(*words, "--format", "json", **options).stdout)

    def install(self, distribution, entry_points, files):
        """Put a package on the commands' path, as an installer would."""
        site = self.base / "site" / distribution
        info = f"{distribution.replace('-', '_')}-1.0.dist-info"
        metadata = f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 1.0\n"
        extra = {f"{info}/METADATA": metadata, f"{info}/entry_points.txt": entry_points}
        for name, content in (files | extra).items():
            self.write(site / name, content)
        paths = [str(site), self.env.get("PYTHONPATH")]
        self.env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        return site
