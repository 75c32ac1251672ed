"""The arena as a user gets it: installed outside the checkout, and run in an empty folder."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from arena.building.pip_settings import uv_environment, uv_options
from tests.support.docs import blocks, follow
from tests.support.workspace import ROOT, Workspace, needs

pytestmark = [pytest.mark.slow, pytest.mark.index]


def uv(*words):
    with tempfile.TemporaryDirectory() as scratch:
        environment = uv_environment(Path(scratch))
        subprocess.run([find_uv_bin(), "--quiet", *words], check=True, env=environment)


def installed(base, requirement):
    uv("venv", "--python", sys.executable, base / "venv")
    uv("pip", "install", "--python", base / "venv", *uv_options(), requirement)
    arena = Workspace(base, [base / "venv/bin/arena"])
    arena.env["PATH"] = f"{base / 'venv/bin'}:{arena.env['PATH']}"
    arena.env.pop("PYTHONPATH", None)
    arena.env.pop("PYTHONDONTWRITEBYTECODE", None)  # uv has compiled nothing
    return arena


@pytest.fixture
def source(tmp_path):
    unwanted = shutil.ignore_patterns(".*", "__pycache__", "results", "dist")
    return shutil.copytree(ROOT, tmp_path / "source", ignore=unwanted)


def test_the_tutorial_on_a_built_wheel(tmp_path, source):
    uv("build", "--wheel", *uv_options(), "--out-dir", tmp_path, source)
    shutil.rmtree(source)
    arena = installed(tmp_path, next(tmp_path.glob("*.whl")))
    printed = follow("tutorial.md", arena)
    for line in ("trumper is ready to play", "entered as trumper@1", ",trumper,", "report.html"):
        assert line in printed


def outline(table):
    """Its headings and its bots, without the figures."""
    return re.findall("[a-z]+", table)


@needs("git")
def test_the_readmes_leaderboard_from_a_git_url(tmp_path, source):
    commit = "-c user.name=test -c user.email=test@localhost commit --quiet --message=all"
    for words in ("init --quiet", "add .", commit):
        subprocess.run(["git", *words.split()], cwd=source, check=True)
    arena = installed(tmp_path, f"padan-arena @ git+{source.as_uri()}")
    done = arena("run")
    assert "Warning" not in done.stderr
    ranked = [row["name"] for row in arena.json("leaderboard")["standings"]]
    assert ranked == ["champion", "counter", "greedy", "random"]
    shown = blocks(ROOT / "README.md", "text")[0][1]
    assert outline(shown) == outline(done.stdout.split("\n\n")[1])
