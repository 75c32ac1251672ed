"""Runs know a reference bot by its declared version, which must change when its play does."""

import hashlib
import inspect
import json
import pkgutil
import random
import shutil
import sys

import pytest

from arena import Bot, Context, Rules, new_game
from tests.support.workspace import ROOT, SHORT, Workspace, without_times

pytestmark = pytest.mark.slow

OPTIONS = {"champion": [{}, {"effort": 0.1}]}
RECORDED = {
    ("random", "1"): ["e61595a0cabd489f"],
    ("greedy", "1"): ["0de36aaf941bfc22"],
    ("counter", "1"): ["a185740fd9996d31"],
    ("champion", "1"): ["094a997d6aa2f7fe", "7609892992644364"],
}
"""By bot and version, a hash of its games under each set of options. Never change a row."""
VARIANTS = [
    Rules(),
    Rules(trump_change=True),
    Rules(target=1, tie="draw"),
    Rules(14, True, "non_dealer", "trick", "draw", 1),
    Rules(20, False, "alternate", "trick", "extra_deal", 2),
    Rules(20, True, "alternate", "deal", "draw", 4),
    Rules(20, False, "non_dealer", "deal", "extra_deal", 5),
    Rules(30, True, "last_trick", "trick", "extra_deal", 6),
]


def games_hash(bot_class, options, monkeypatch):
    """Play each variant from both seats against random moves, and hash every move."""
    moves = []
    for seed, rules in enumerate(rules for rules in VARIANTS for _ in range(2)):
        monkeypatch.setattr(Bot, "_next_seed", seed)
        bot, state, other = bot_class(**options), new_game(rules, seed), random.Random(-seed - 1)
        while not state.over:
            if state.turn == seed % 2:
                move = (bot.choose_pile if state.choosing else bot.play_card)(state.view(seed % 2))
            else:
                move = other.choice(state.moves)
            state.play(move)
            moves.append(str(move))
    return hashlib.sha256(" ".join(moves).encode()).hexdigest()[:16]


def test_each_bot_plays_the_games_recorded_for_its_version(arena, monkeypatch):
    played = {}
    for code in filter(lambda code: code.is_reference, Context().catalog.installed):
        bot_class, option_sets = pkgutil.resolve_name(code.entry), OPTIONS.get(code.name, [{}])
        takes = set(inspect.signature(bot_class.__init__).parameters) - {"self"}
        assert takes == set().union(*option_sets), f"OPTIONS must try every option of {code.name}"
        hashes = [games_hash(bot_class, options, monkeypatch) for options in option_sets]
        played[code.name, code.version] = hashes
    assert {name for name, _ in played} == {name for name, _ in RECORDED}
    assert played == {key: RECORDED.get(key) for key in played}, (
        "If a bot's play has changed, raise its version in bots/padan_bots/versions.toml, and add "
        "a row for that version to RECORDED."
    )


@pytest.fixture
def checkout(tmp_path):
    """A workspace whose commands run from a copy of the source, which a test may edit."""
    workspace = Workspace(tmp_path, [sys.executable, "-m", "arena"])
    for name in ("arena", "bots"):
        shutil.copytree(ROOT / name, tmp_path / "source" / name)
    workspace.env["PYTHONPATH"] = f"{tmp_path}/source:{tmp_path}/source/bots"
    workspace.bots = tmp_path / "source/bots/padan_bots"
    return workspace


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def recorded_bots(workspace, run):
    return json.loads((workspace.folder / run / "run.json").read_text())["bots"]


def test_an_edit_keeps_a_bot_and_a_new_version_makes_another(checkout):
    games = without_times(checkout.play(["greedy", "random"], variants=SHORT))
    released = recorded_bots(checkout, ROOT / "tests/samples/season-format-1")
    assert recorded_bots(checkout, "run")["greedy"] == released["greedy"]

    edit(checkout.bots / "greedy.py", "class Greedy", "print('edited')\nclass Greedy")
    checkout.write("run/games.jsonl", "")
    checkout("resume", "run")
    assert without_times(checkout.games()) == games
    assert "edited" in checkout.output("greedy")

    edit(checkout.bots / "versions.toml", "greedy = 1", "greedy = 2")
    checkout.play(["greedy", "random"], out="later", variants=SHORT)
    rows = checkout.json("leaderboard", "run", "later")["standings"]
    assert sorted(row["name"].partition("#")[0] for row in rows) == ["greedy", "greedy", "random"]
    checkout.write("run/games.jsonl", "")
    assert "The code of greedy has changed" in checkout("resume", "run", status=1).stderr


@pytest.mark.parametrize("way", ["path", "package", "import path"])
def test_a_copy_that_declares_a_version_is_known_by_its_files(arena, way):
    arena.play(["greedy", "random"], out="real", variants=SHORT)
    copy, bot = arena.folder / "copy", "greedy"
    entry_point = 'mine = "padan_bots.greedy:Greedy"'
    if way == "path":
        arena.write(
            "copy/pyproject.toml", f'[project.entry-points."padan_arena.bots"]\n{entry_point}'
        )
        bot = {"name": "greedy", "path": "copy"}
    elif way == "package":
        copy = arena.install("mine", "[padan_arena.bots]\n" + entry_point.replace('"', ""), {})
        bot = {"name": "greedy", "bot": "mine"}
    else:
        arena.env["PYTHONPATH"] = str(copy)
    shutil.copytree(ROOT / "bots/padan_bots", copy / "padan_bots")
    arena.play([bot, "random"], out="copied", variants=SHORT)
    edit(copy / "padan_bots/greedy.py", "return max(", "return min(")
    arena.play([bot, "random"], out="changed", variants=SHORT)
    runs = "real", "copied", "changed"
    assert len({recorded_bots(arena, run)["greedy"]["identity"] for run in runs}) == 3
