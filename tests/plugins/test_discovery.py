"""Installed bots and extensions."""

import json

import pytest

from tests.support.workspace import bot_source

BOTS = "[padan_arena.bots]\n"


def test_a_bot_is_found_and_described_without_running_its_code(arena):
    mark = arena.base / "imported"
    tell = f'"""Tells on itself."""\ntry: open({str(mark)!r}, "w")\nexcept OSError: pass\n'
    files = {"teller/__init__.py": tell, "teller/bot.py": tell + bot_source()}
    arena.install("teller", BOTS + "teller = teller.bot:Mine", files)
    assert "package teller  Tells on itself." in arena("bots").stdout
    assert [game["fault"] for game in arena.play(["teller", "greedy"])] == [None, None]
    assert not mark.exists()
    arena.play(["teller", "greedy"], out="unguarded", sandbox="none")
    assert mark.exists()


def test_a_module_may_implement_the_creating_hook(arena):
    hook = """
@hookimpl
def padan_create_bot(name, options):
    print(name, options)
    return Mine()
"""
    arena.install(
        "maker", BOTS + "first = maker\nsecond = maker", {"maker.py": bot_source() + hook}
    )
    arena.play(["first", {"name": "other", "bot": "second", "options": {"n": 1}}])
    assert set(arena.output("other").splitlines()) == {"second {'n': 1}"}


def test_two_packages_that_claim_one_name_are_both_named(arena):
    for package in ("alpha", "beta"):
        arena.install(package, BOTS + f"twin = {package}:Mine", {f"{package}.py": bot_source()})
    for words in (["bots"], ["run", arena.config(["twin", "greedy"])]):
        error = arena(*words, status=2).stderr
        assert "package alpha" in error
        assert "package beta" in error
    assert len(arena.play(["random", "greedy"])) == 2


@pytest.mark.parametrize("folder", ["", "src/"])
def test_a_package_folder_as_a_path(arena, folder):
    arena.write(
        "pack/pyproject.toml", '[project.entry-points."padan_arena.bots"]\nace = "ace.bot:Mine"'
    )
    arena.write(f"pack/{folder}ace/__init__.py", "DEPTH = 3")
    arena.bot(f"pack/{folder}ace/bot", top="from . import DEPTH")
    games = arena.play([{"path": "pack"}, "greedy"])
    assert (games[0]["players"], games[0]["fault"]) == (["ace", "greedy"], None)


def test_a_file_may_be_named_like_a_standard_module(arena):
    games = arena.play(
        [
            {"name": "mine", "path": arena.bot("sub/random", top="import random; random.seed")},
            "random",
        ]
    )
    assert games[0]["fault"] is None


EXTENSION = """
from arena import Rating, Rules, hookimpl

@hookimpl
def padan_variants():
    return {"blitz": Rules(target=3)}

@hookimpl
def padan_schedules():
    return {"chain": lambda names, challengers: zip(names, names[1:])}

@hookimpl
def padan_rating_systems():
    return {"length": lambda tallies: {n: Rating(len(n), 0) for t in tallies for n in t[:2]}}

@hookimpl
def padan_game_finished(game):
    with open("heard", "a") as file:
        print(game.id, file=file)
"""


def test_every_extension_hook_and_a_broken_plugin_beside_it(arena):
    arena.install("extra", "[padan_arena]\nextra = extra", {"extra.py": EXTENSION})
    arena.install("broken", "[padan_arena]\nbroken = broken", {"broken.py": "1 / 0"})
    games = arena.play(["random", "greedy", "counter"], variants="blitz", schedule="chain")
    assert "The plugin broken (broken) was skipped" in arena.last.stderr
    assert [(game["rules"]["target"], game["players"]) for game in games[::2]] == [
        (3, ["random", "greedy"]),
        (3, ["greedy", "counter"]),
    ]
    assert sorted(map(json.loads, (arena.folder / "heard").read_text().split())) == [0, 1, 2, 3]
    ranked = arena.json("leaderboard", "run", "--system", "length")["standings"]
    assert (ranked[0]["name"], ranked[0]["rating"]) == ("counter", 7)
