"""Where there is no strict sandbox, a stranger's code does not run."""

import json
import shutil
import subprocess

import pytest

from tests.support.laptops import WINDOWS_PYTHON
from tests.support.packages import zipped
from tests.support.workspace import SHORT, bot_source, needs

pytestmark = pytest.mark.slow

POSITION = "hand=AS,KH"
alike_everywhere = pytest.mark.skipif(bool(WINDOWS_PYTHON), reason="it runs as on macOS")


@pytest.fixture
def spy(laptop):
    """Code that leaves a folder behind if it is so much as imported."""
    trace = laptop.base / "ran"

    class Spy:
        line = f"import os; os.makedirs({str(trace)!r}, exist_ok=True)"
        source = bot_source(top=line)

        def refused(self, *words):
            said = laptop(*words, status=2, input="y\n").stderr  # which is no terminal
            assert "not known to be your own" in said
            assert not trace.exists()
            return said

        def runs(self, *words):
            laptop(*words)
            trace.rmdir()

    return Spy()


def test_a_strangers_file_does_not_run(laptop, spy):
    laptop.write("theirs.py", spy.source)
    laptop.write("marks.yaml", "contest: {marks: [{beat: random, points: 1}]}")
    for words in (
        ["check", "theirs.py"],
        ["check", "theirs.py", "--debug", "0:1"],
        ["submit", "theirs.py"],
        ["compare", "greedy", "theirs.py"],
        ["run", laptop.config(["theirs.py", "greedy"])],
        ["ask", "theirs.py", POSITION],
        ["play", "theirs.py"],
        ["tune", "theirs.py", "--param", "x=0..1"],
        ["mark", "marks.yaml", "theirs.py"],
    ):
        assert "arena trust " in spy.refused(*words)
    laptop("trust", "theirs.py")
    spy.runs("ask", "theirs.py", POSITION)
    laptop("trust", "theirs.py", "--forget")
    spy.refused("ask", "theirs.py", POSITION)


@needs("git")
def test_nor_is_it_built_or_taken_from_a_download(laptop, spy):
    backend = '[build-system]\nrequires = []\nbuild-backend = "spy"\nbackend-path = ["."]\n'
    package = {"pyproject.toml": backend + '[project]\nname = "x"', "spy.py": spy.line}
    laptop.write_all({f"package/{name}": text for name, text in package.items()})
    manifest = 'build = ["python", "spy.py"]\ncommand = ["python", "spy.py"]'
    laptop.write_all({"built/padan-bot.toml": manifest, "built/spy.py": spy.line})
    spy.refused("check", "package")
    spy.refused("compare", "./built", "greedy")
    laptop.write("command.yaml", json.dumps({"bots": [
        "greedy", {"name": "x", "command": ["python", "-c", spy.line]}
    ]}))  # fmt: skip
    spy.refused("run", "command.yaml")

    laptop("trust", ".")
    laptop.write("theirs.zip", zipped({"bot.py": spy.source}))
    laptop.write("class/Student A/bot.py", spy.source)
    subprocess.run(["git", "init", "--quiet", laptop.folder / "package"], check=True)
    spy.refused("check", "theirs.zip")
    spy.refused("submit", "--class", "class")
    spy.refused("submit", "git+" + (laptop.folder / "package").as_uri())


@alike_everywhere
def test_a_submission_is_trusted_only_if_its_source_was(laptop, spy):
    laptop.write_all({"theirs.py": spy.source, "mine.py": spy.source})
    laptop.env["ARENA_HOME"] = "store"
    quick = "--variant", "{target: 1}"
    spy.runs("submit", "theirs.py", "--sandbox", "process", *quick)
    laptop("trust", ".")  # which holds the store
    spy.runs("submit", "mine.py", *quick)
    spy.runs("ask", "mine@1", POSITION)
    assert "The submission theirs@1" in spy.refused("ask", "theirs@1", POSITION)
    spy.refused("run", laptop.config(["all-submissions"]))
    spy.refused("similar")


def test_new_trusts_its_folder_and_no_copy_of_it(laptop, spy):
    laptop("new", "mine")
    laptop.write("mine/mine/bot.py", spy.source)
    spy.runs("ask", "./mine", POSITION)
    shutil.copytree(laptop.folder / "mine", laptop.folder / "copy")
    spy.refused("ask", "./copy", POSITION)
    assert "already exists" in laptop("new", "copy", status=2).stderr
    (laptop.folder / "mine").rename(laptop.folder / "old")
    (laptop.folder / "copy").rename(laptop.folder / "mine")
    spy.refused("ask", "./mine", POSITION)


@pytest.mark.skipif(bool(WINDOWS_PYTHON), reason="Wine has one user")
def test_a_store_from_a_download_trusts_nothing(laptop, spy):
    laptop.write("theirs.py", spy.source)
    laptop("trust", "theirs.py")
    laptop.env["HOME"] = laptop.env["XDG_CONFIG_HOME"] = str(laptop.base / "another user")
    laptop("new", "mine")
    spy.refused("ask", "theirs.py", POSITION)
    assert "other people's files" in laptop("trust", laptop.env["HOME"], status=2).stderr


@alike_everywhere
def test_a_config_or_a_run_from_a_download_cannot_choose_its_sandbox(laptop, spy):
    laptop.write("theirs.py", spy.source)
    config = laptop.config(["theirs.py", "greedy"], sandbox="process", variants=SHORT)
    spy.refused("run", config)
    laptop("trust", config)
    spy.runs("run", config, "--out", "own")
    laptop("trust", config, "--forget")
    log = laptop.folder / "own/games.jsonl"
    log.write_bytes(log.read_bytes().splitlines(keepends=True)[0])
    shutil.copytree(log.parent, laptop.folder / "sent")
    spy.refused("resume", "sent")
    spy.refused("update", "own")
    spy.refused("ask", "sent", 0, "--at", "1:0", "--bot", "theirs.py")
    spy.runs("resume", "own")


@pytest.mark.skipif(bool(WINDOWS_PYTHON), reason="Wine's console is no terminal of ours")
def test_the_question_at_a_terminal_is_asked_once(laptop, spy):
    file = str(laptop.write("theirs.py", spy.source))
    for answer, outcome in (("", "not known to be your own"), ("y", "theirs plays")):
        assert not (laptop.base / "ran").exists()
        terminal = laptop.terminal("ask", file, POSITION)
        terminal.expect(r"your own.*\[y/N\] ")
        terminal.sendline(answer)
        terminal.expect(outcome)
        terminal.read()
    spy.runs("ask", file, POSITION)
