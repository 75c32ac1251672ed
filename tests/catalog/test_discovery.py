"""Installed bots and extensions."""

import pytest

from tests.support.workspace import bot_source

pytestmark = pytest.mark.slow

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


def test_a_listener_that_raises_is_dropped_and_the_run_goes_on(arena):
    listener = "from arena import hookimpl\n@hookimpl\ndef padan_game_finished(game): 1 / 0"
    arena.install("rude", "[padan_arena]\nrude = rude", {"rude.py": listener})
    assert len(arena.play(["random", "greedy"], games=4)) == 4
    assert arena.last.stderr.count("The listener rude (rude) was dropped") == 1
