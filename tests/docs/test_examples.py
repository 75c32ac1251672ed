"""The docs' examples, run as a reader would run them."""

import doctest
import importlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import arena as api
from arena.cli import main
from arena.players import protocol
from tests.support.docs import PAGES, blocks, example, follow
from tests.support.workspace import ROOT, needs

pytestmark = pytest.mark.slow

SHORT = [{"name": "short", "target": 1}]
SOURCES = sorted(ROOT.glob("arena/**/*.py"))


def run_script(arena, page, file, *words):
    script = arena.write(file, example(page, file))
    return subprocess.run(
        [sys.executable, script, *words], check=True, capture_output=True, text=True
    ).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_sessions(page):
    text = page.read_text("utf-8")
    for name, rest in re.findall(r"(?:^|`)arena ([a-z]+)([^`\n#]*)", text, re.MULTILINE):
        options = main.commands[name].params
        flags = {flag for option in options for flag in (*option.opts, *option.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", rest)) <= flags
    for _, session in blocks(page, "pycon"):
        test = doctest.DocTestParser().get_doctest(session, {}, page.name, None, 0)
        assert doctest.DocTestRunner().run(test).failed == 0


@pytest.mark.parametrize(
    "source", [s for s in SOURCES if ">>> " in s.read_text("utf-8")], ids=lambda s: s.name
)
def test_docstrings(source):
    name = ".".join(source.relative_to(ROOT).with_suffix("").parts)
    results = doctest.testmod(importlib.import_module(name))
    assert (results.failed, results.attempted > 0) == (0, True)


def test_the_bots(arena):
    files = [
        arena.write(name, example("bots.md", name)).name
        for name in ("lowball.py", "monte_carlo.py", "factory.py")
    ]
    assert [game["fault"] for game in arena.play(files, variants=SHORT)] == [None] * 6


@needs("node")
def test_the_config(arena):
    arena.bot("my_bot")
    shutil.copytree(ROOT / "bots/javascript", "jsbot")
    ((_, text),) = blocks("config.md", "yaml")
    arena("run", arena.write("club.yaml", text.replace("games: 200", "games: 2")), "--out", "run")
    assert [game["fault"] for game in arena.games()] == [None] * (6 * 2 * 2)


def test_the_log_line(arena):
    ((_, text),) = blocks("log.md", "json")
    arena.write("run/games.jsonl", json.dumps(json.loads(text)) + "\n")
    assert "1 game replayed" in arena("verify", "run").stdout
    assert json.loads(text).keys() == arena.play(["greedy", "random"], out="real")[0].keys()


@needs("node")
def test_the_transcript(arena):
    ((_, text),) = blocks("protocol.md", "transcript")
    requests, replies = (
        [line[2:] for line in text.splitlines() if line[0] == mark] for mark in "><"
    )
    assert [
        protocol.encode(protocol.decode_request(line)).decode() for line in requests
    ] == requests
    shutil.copytree(ROOT / "bots/javascript", "js")
    answered = subprocess.check_output(["node", "js/bot.js"], input="\n".join(requests), text=True)
    assert answered.splitlines() == replies
    arena.write("js/padan-bot.toml", example("protocol.md", "padan-bot.toml"))
    assert api.load_config({"bots": ["./js", "greedy"]}).bots[0].name == "js-greedy"


def test_the_python_api(arena):
    printed = run_script(arena, "python.md", "contest.py")
    assert "3 random" in printed
    assert re.search(r"\w+ after \d+ games", printed)


def test_a_context_of_ones_own(arena):
    arena.write("lowball.py", example("bots.md", "lowball.py"))
    assert run_script(arena, "python.md", "club.py").startswith("lowball@1\nclub/runs/")


def test_following_a_log(arena):
    arena.play(["greedy", "random"])
    assert run_script(arena, "log.md", "follow.py") == "2 games so far\n('random', 'greedy')\n"


def test_the_organisers_guide(arena):
    arena.env["PATH"] = f"{Path(sys.executable).parent}:{arena.env['PATH']}"
    printed = follow("runs.md", arena)
    for line in ("2 entered, 0 refused", "classic: 240 games", ",high,", "week-1/report.html"):
        assert line in printed


def test_the_extension(arena):
    files = {"house_rules.py": example("python.md", "house_rules.py")}
    arena.install("house", "[padan_arena]\nhouse = house_rules", files)
    arena.install("broken", "[padan_arena]\nbroken = broken", {"broken.py": "1 / 0"})
    games = arena.play(["random", "greedy", "counter"], variants="blitz", schedule="ladder")
    assert "The plugin broken (broken) was skipped" in arena.last.stderr
    assert [game["players"] for game in games[::2]] == [["random", "greedy"], ["greedy", "counter"]]
    assert {max(game["score"]) for game in games} == {15}
    assert len((arena.folder / "finished.txt").read_text().splitlines()) == 4
    ranked = arena.json("leaderboard", "run", "--system", "wins")["standings"]
    assert [row["rating"] for row in ranked] == [row["wins"] for row in ranked]


def test_the_format_and_the_stages(arena):
    files = {"hill.py": example("python.md", "king_of_the_hill.py")}
    arena.install("hill", "[padan_arena]\nhill = hill", files)
    games = arena.play(["counter", "random", "greedy"], schedule="hill", games=4)
    assert [game["players"] for game in games[::4]] == [["greedy", "random"], ["greedy", "counter"]]
    arena("run", arena.write("cup.yaml", example("formats.md", "cup.yaml")), "--out", "cup")
    assert arena.logged("cup") >= 2 * 4 + 2 * 10


def test_an_agent_trained_on_the_environment_enters_the_arena(arena):
    for file in ("learner/bot.py", "learner/policy.py"):
        arena.write(file, example("research.md", file))
    run_script(arena, "research.md", "train.py", "15")
    assert arena.json("compare", "learner", "random", "--seed", 1)["verdict"] == "stronger"


def test_an_arena_bot_plays_in_pettingzoo(arena):
    pytest.importorskip("pettingzoo")
    printed = run_script(arena, "research.md", "against_greedy.py")
    assert max(map(int, re.findall(r"\d+", printed))) >= 50


def test_openspiels_bot_enters_the_arena(arena):
    pytest.importorskip("pyspiel")
    bot = {
        "path": arena.write("ismcts.py", example("research.md", "ismcts.py")).name,
        "options": {"simulations": 5},
    }
    assert [game["fault"] for game in arena.play([bot, "greedy"], variants=SHORT)] == [None] * 2


def test_looking_into_a_run(arena):
    arena.env["PATH"] = f"{Path(sys.executable).parent}:{arena.env['PATH']}"
    arena.write("pair.yaml", example("improving.md", "pair.yaml"))
    pages = "improving.md", "research.md", "bots.md"
    commands = [text for page in pages for _, text in blocks(page, "sh")]
    printed = subprocess.check_output(["sh", "-ec", "".join(commands)], env=arena.env, text=True)
    (table,) = (text for _, text in blocks("improving.md", "text") if text.startswith("decision"))
    assert table in printed
    assert printed.endswith("counter plays KH.\n")
    assert re.fullmatch(r"\((\d+), 835\) \(\1,\)\n", run_script(arena, "research.md", "imitate.py"))
    line = blocks("bots.md", "text")[0][1].strip()
    assert api.format_position(api.parse_position(line)) == line
