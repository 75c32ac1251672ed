"""Every door holds a bot to the same rules, and takes a name to mean one thing."""

import pytest

import arena as api
from arena.submissions.check import checking
from tests.support.classes import QUICK, canvas, nth_card, zipped
from tests.support.workspace import SHORT, bot_source

pytestmark = pytest.mark.slow

BORROWED = "from padan_bots.counter import Counter\nclass Mine(Counter): pass"
HIDDEN = bot_source("__import__('padan_' + 'bots.greedy')")


@pytest.mark.parametrize("code", [BORROWED, HIDDEN], ids=["import", "hidden import"])
def test_a_configs_rule_on_reference_code_holds_at_every_door(arena, code):
    arena.write("mine.py", code)
    arena.write("all.zip", zipped(canvas({("Student 1", 1): {"bot.py": code}})))
    for allowed, status in ((False, "refused"), (True, "entered")):
        contest = {"allow_reference_code": True} if allowed else {}
        config = arena.config(["greedy", "random"], variants=SHORT, contest=contest)
        assert arena.submitted("mine.py", "--config", config)["status"] == status
        assert api.submit_class("all.zip", config=config)[0].status == status


@pytest.mark.parametrize("allowed", [False, True])
def test_a_run_keeps_to_the_rule_that_its_config_states(arena, allowed):
    api.submit(arena.write("mine.py", BORROWED), variants=["one-deal"])
    contest = {"allow_reference_code": allowed}
    arena.play(["all-submissions", "greedy", "random"], variants=SHORT, contest=contest)
    assert list(api.leaderboard("run").left_out) == ([] if allowed else ["mine"])
    if allowed:
        contest = {"allow_reference_code": False}
        arena.config(["all-submissions", "greedy", "random"], variants=SHORT, contest=contest)
        assert "mine" in arena("update", "run", status=1).stderr


def test_a_stored_bot_is_checked_by_the_configs_rule_too(arena):
    api.submit(arena.write("mine.py", BORROWED), variants=["one-deal"])
    config = arena.config(["greedy", "random"], variants=SHORT)
    assert "your own work" in arena("check", "mine", "--config", config, status=1).stdout
    arena("check", "mine", "--config", config, "--allow-reference-code")
    arena("check", "counter", "--config", config)


@pytest.mark.parametrize(("moves", "passes"), [("all", False), ("first", True)])
def test_a_check_that_is_short_of_time_still_applies_game_ms(arena, monkeypatch, moves, passes):
    """Its budget ends each game long before the bot has used up `game_ms`."""
    monkeypatch.setattr(checking, "BUDGET_SECONDS", 0.3)
    is_slow = "True" if moves == "all" else "view.deal_number == 0 and len(view.tricks) < 3"
    think = f"end = time.process_time() + 0.02 * ({is_slow})\nwhile time.process_time() < end: pass"
    bot = arena.bot("mine", think)
    result = api.check(bot, limits={"game_ms": 1000}, variants=["classic"])
    assert (result.passed, "game_ms is 1,000" in result.steps[-1].failure) == (passes, not passes)


def test_a_bot_of_the_same_name_from_another_place_is_refused(arena):
    for folder, index in (("ann", 0), ("bob", -1)):
        arena.bot(f"{folder}/mine", f"return view.legal[{index}]")
    words = "--variant", "one-deal"
    arena("submit", "ann/mine.py", *words)
    assert "--name mine" in arena("submit", "bob/mine.py", *words, status=1).stderr
    assert "mine@2" in arena("submit", "ann/mine.py", *words).stdout
    api.withdraw("mine")
    assert "is taken" in arena("submit", "bob/mine.py", *words, status=1).stderr
    assert "mine@3" in arena("submit", "bob/mine.py", "--name", "mine", *words).stdout


@pytest.mark.index
def test_a_name_that_is_also_a_folder_of_other_code_is_not_guessed(arena):
    arena("new", "mine")
    arena("submit", "./mine", "--variant", "one-deal")
    arena("check", "mine", "--variant", "one-deal")
    (source,) = (
        file for file in (arena.folder / "mine").rglob("*.py") if "(Bot)" in file.read_text()
    )
    source.write_text(source.read_text() + "\n# a change\n")
    config = arena.config(["mine", "greedy"])
    for words in (["check", "Mine"], ["compare", "mine", "greedy"], ["run", config]):
        said = arena(*words, status=2).stderr
        assert "./mine for the folder, or mine@1" in said
    arena("compare", "./mine", "mine@1", "--max-games", 2)
    arena.write("greedy/notes.txt", "This folder holds no bot.")
    arena("check", "greedy", "--variant", "one-deal")


def test_a_name_whose_file_was_edited_since_is_not_guessed(arena):
    api.submit(arena.write("mine.py", nth_card(1)), variants=["one-deal"])
    arena("check", "mine", "--variant", "one-deal")
    arena.write("mine.py", "def (")
    for words in (["check", "mine"], ["compare", "mine", "greedy"]):
        assert "./mine.py for the file, or mine@1" in arena(*words, status=2).stderr


def test_purging_takes_a_whole_name_and_the_copies_under_former_names(arena):
    download = arena.write("all.zip", zipped(canvas({("Student 1", 1): {"bot.py": nth_card(1)}})))
    for roster in ("name,id\nStudent 1,1", "name,id,alias\nStudent 1,1,Kestrel"):
        api.submit_class(download, roster=arena.write("roster.csv", roster), **QUICK)
    assert len(list(arena.base.glob("home/submissions/**/bot.py"))) == 2
    for part in ("Kes", "dent", "1", "Kes@1"):
        assert "whole name" in arena("withdraw", part, "--purge", status=2).stderr
    assert len(list(arena.base.glob("home/submissions/**/bot.py"))) == 2
    arena("withdraw", "Kestrel", "--purge")
    assert list(arena.base.glob("home/submissions/**/bot.py")) == []
