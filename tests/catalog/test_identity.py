"""A bot is its code, whatever it is called and whatever happens to the store meanwhile."""

import pytest

from tests.support.workspace import SHORT, wait_for, without_times

pytestmark = pytest.mark.slow


def test_withdrawing_a_bot_during_a_run_disturbs_neither_the_run_nor_resume(arena):
    arena("submit", arena.bot("mine", "time.sleep(0.002)"))
    runner = arena.start(
        "run", arena.config(["mine", "greedy"], games=120, variants=SHORT), "--out", "run"
    )
    wait_for(arena.logged)
    runner.suspend()
    arena("withdraw", "mine")
    assert "is playing in a run" in arena("withdraw", "mine", "--purge", status=1).stderr
    runner.resume()
    assert runner.wait(60) == 0
    whole = without_times(arena.games())
    assert [game["fault"] for game in whole] == [None] * 120

    arena.write("run/games.jsonl", "")
    arena("resume", "run")
    assert without_times(arena.games()) == whole
    assert "mine has been withdrawn" in arena("run", "config.yaml", status=2).stderr
    assert "mine" not in arena("bots", "--all").stdout
    assert "mine" in arena("bots", "--withdrawn").stdout

    assert arena("withdraw", "mine", "--purge").stdout == "Deleted mine@1.\n"
    arena.write("run/games.jsonl", "")
    assert "no longer in the store" in arena("resume", "run", status=1).stderr


def test_one_bot_under_two_names_has_one_row_and_two_students_twins_have_two(arena):
    arena("submit", arena.bot("mine"))
    arena("submit", "mine.py", "--name", "twin")
    for number, bot in enumerate(["mine", "mine@1", "twin"]):
        arena.play([bot, "greedy"], out=f"run{number}", variants=SHORT)

    def rows(*runs):
        return {row["name"]: row["games"] for row in arena.json("leaderboard", *runs)["standings"]}

    assert rows("run0", "run1") == {"mine": 2, "greedy": 2}
    assert rows("run0", "run1", "run2") == {"mine": 2, "twin": 2, "greedy": 4}
    arena.play(["mine", "mine@1"], out="both", variants=SHORT)
    assert rows("both", "run1") == {"mine": 2, "mine@1": 4, "greedy": 2}


@pytest.mark.parametrize("level", ["process", "none"])
def test_a_bot_that_writes_beside_its_code_leaves_the_store_as_it_was(arena, level):
    arena.bot("diarist/bot", top="open(os.path.dirname(__file__) + '/notes', 'a').write('x')")
    arena("submit", "diarist", "--sandbox", "process")
    assert [game["fault"] for game in arena.play(["diarist", "greedy"], sandbox=level)] == [
        None
    ] * 2
    assert not list(arena.base.glob("home/**/notes"))
