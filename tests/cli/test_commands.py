import re
import subprocess
import sys

import pytest

from arena import __version__
from arena.cli import main
from tests.support.games import AWKWARD_NAMES

HEAVY = {"numpy", "yaml", "tabulate", "trueskill", "jinja2", "distributed", "tqdm", "uv"}


def test_help_and_version(arena):
    assert __version__ in arena("--version").stdout
    listed = arena("--help").stdout
    assert all(
        re.search(rf"^  {name} +\w.*[^.]{{3}}[.?]$", listed, re.MULTILINE) for name in main.commands
    )


def test_help_imports_only_what_it_needs():
    command = [sys.executable, "-X", "importtime", "-m", "arena", "--help"]
    imported = set(subprocess.run(command, capture_output=True, text=True).stderr.split())
    assert "click" in imported
    assert not imported & {*HEAVY, "msgspec", "pluggy", "arena.game"}


def test_a_bots_process_imports_only_what_it_needs(arena):
    arena.play([arena.bot("mine", top="print(*sys.modules)"), "greedy"])
    imported = set(arena.output("mine").split())
    assert "arena.game" in imported
    assert not imported & {*HEAVY, "click", "arena.tournament", "arena.log", "importlib.metadata"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "status", "mend"),
    [
        ("run missing.yaml", 2, "Check the path"),
        ("run .", 2, "Check the path"),
        ("run --workers 0", 2, "from 1 to"),
        ("run --out file/below", 1, "Check the path"),
        ("leaderboard", 2, "arena run"),
        ("leaderboard .", 2, "no games.jsonl"),
        ("resume nowhere", 2, "no games.jsonl"),
        ("check gredy", 2, "Did you mean 'greedy'"),
        ("check file", 2, "not a .py file"),
        ("submit missing.zip", 2, "Check the path"),
        ("play greedy --variant clasic", 2, "Did you mean 'classic'"),
        ("withdraw greedy", 2, "no submission"),
    ],
)
def test_bad_usage_names_the_mend(arena, words, status, mend):
    arena.write("file", "")
    failed = arena(*words.split(), status=status)
    assert (failed.stdout, mend in failed.stderr) == ("", True), failed.stderr


@pytest.mark.slow
def test_awkward_names_stay_text_and_never_become_paths(arena):
    talker = arena.bot("talker", "print('hi'); assert view.seat, '\\x1b[31mred'")
    bots = [{"name": name, "path": talker} for name in AWKWARD_NAMES]
    arena("run", arena.config(bots, name="../../\x1b[2J", schedule="gauntlet"))
    (folder,) = (arena.folder / "results").iterdir()
    assert len(list((folder / "output").iterdir())) == len(AWKWARD_NAMES)
    assert {path.name for path in arena.base.iterdir()} == {"work", "tmp"}
    for words in (["leaderboard"], ["replay", folder, 0]):
        shown = arena(*words).stdout
        assert "\\x1b[2J" in shown
        assert not set(shown) & set("\x1b\x07\x9b\u202e")


def test_replay_prints_every_trick(arena):
    game, _ = arena.play(["greedy", "random"], variants=["two-trumps"])
    text = arena("replay", "run", 0).stdout
    tricks = re.findall(r"(\d+|[JQKA])([♣♦♥♠]) .* (\d+|[JQKA])([♣♦♥♠]) +→", text)
    shown = (
        "".join(map("".join, tricks)).replace("10", "T").translate(str.maketrans("♣♦♥♠", "CDHS"))
    )
    logged = "".join(one["cards"] for deal in game["deals"] for one in deal["rounds"])
    assert shown == logged.replace(" ", "")
    assert text.endswith("The score is {}–{}.\n".format(*game["score"]))
    assert "from 0 to 1" in arena("replay", "run", 2, status=2).stderr
