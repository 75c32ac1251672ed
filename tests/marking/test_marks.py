"""`arena mark`, on real games."""

import json
import shutil
from collections import Counter

import pytest
import yaml

import arena as api
from tests.support.classes import GREEDY, weak
from tests.support.docs import blocks, file_of
from tests.support.workspace import ROOT, SECRET_SEED, bot_source, wait_for, without_times

pytestmark = pytest.mark.slow

VARIANTS = [{"name": "short", "target": 12}]
MARKS = [{"beat": "random", "points": 60}, {"beat": "greedy", "points": 2.5}]


def config(arena, marks=MARKS, **settings):
    given = {"bots": ["all-submissions", "greedy"], "variants": VARIANTS, "workers": 1}
    text = yaml.safe_dump(given | {"contest": {"marks": marks}} | settings)
    return arena.write("course.yaml", text)


def hand_in(arena, name, code):
    api.submit(arena.write(f"{name}.py", code), variants=VARIANTS, allow_unrepeatable=True)


def figures(marks):
    return {bot.name: bot.results for bot in marks.bots}


def test_the_figures_are_those_of_the_log(arena):
    hand_in(arena, "good", GREEDY)
    hand_in(arena, "poor", weak(1))
    marks = api.mark(config(arena), out="marks")
    assert [(bot.version, bot.mark, bot.out_of) for bot in marks.bots] == [
        ("good@1", 60, 62.5),
        ("poor@1", 0, 62.5),
    ]
    games = arena.games("marks")
    for bot in marks.bots:
        for result in bot.results:
            own = [game for game in games if set(game["players"]) == {bot.name, result.beat}]
            wins = sum(game["players"][game["winner"]] == bot.name for game in own)
            assert (result.games, result.wins) == (len(own), wins)
            assert set(Counter(game["pair"] for game in own).values()) == {2}
    arena("verify", "marks")


def test_forfeits_are_losses_and_a_bot_that_cannot_start_gets_nothing(arena):
    crashing = GREEDY.replace("cards = sorted", "assert view.round_index < 3; cards = sorted")
    arena.write_all({"crashing.py": crashing, "broken.py": "1 / 0\n" + GREEDY})
    done = arena(
        "mark", config(arena), "crashing.py", "broken.py", "--out", "m", "--format", "json"
    )
    crashing, broken = json.loads(done.stdout)["bots"]
    assert [(one["wins"], one["forfeits"]) for one in crashing["results"]] == [(0, 32)] * 2
    assert (crashing["mark"], broken["mark"], "ZeroDivision" in broken["left_out"]) == (0, 0, True)
    assert [(one.name, one.mark) for one in api.grades("m")] == [("crashing", 0), ("broken", 0)]


def test_marking_again_plays_only_what_has_changed(arena):
    lucky = bot_source("self.rng.seed(time.time_ns()); return self.rng.choice(view.legal)")
    hand_in(arena, "lucky", lucky)
    file = config(arena, MARKS[1:])
    first, log = api.mark(file, out="marks"), arena.log("marks")
    assert figures(api.mark(file, out="marks")) == figures(first)
    assert figures(api.mark(file, out="elsewhere")) == figures(first)
    assert (arena.log("marks"), arena.log("elsewhere")) == (log, b"")
    hand_in(arena, "other", weak(1))
    later = api.mark(file, out="marks")
    assert figures(later)["lucky"] == figures(first)["lucky"]
    assert b"lucky" not in arena.log("marks").removeprefix(log)
    assert [grade.marks for grade in api.grades("marks")] == list(figures(later).values())


def test_the_same_play_is_the_same_attempt_and_other_play_a_new_one(arena):
    file, results = config(arena), []
    for code in (GREEDY, GREEDY + "\n# again", GREEDY + "\n# and again", weak(1)):
        hand_in(arena, "mine", code)
        results.append(api.mark(file, out="marks").bots[0].results)
    assert results[0] == results[1] == results[2]
    assert [[one.attempt for one in results[at]] for at in (2, 3)] == [[1, 1], [2, 2]]


def test_it_resumes_with_the_same_games(arena):
    hand_in(arena, "slow", GREEDY.replace("cards = sorted", "time.sleep(0.001); cards = sorted"))
    shutil.copytree(arena.env["ARENA_HOME"], twin := arena.base / "twin")
    (twin / "secret").write_text(api.Context().store.secret())
    file = config(arena, [{"beat": "random", "points": 1}, {"beat": "counter", "points": 2}])
    process = arena.start("mark", file, "--out", "marks")
    wait_for(lambda: arena.logged("marks") > 5)
    process.kill()
    process.wait()
    assert "arena resume marks" in arena("grades", "marks", status=1).stderr
    whole = api.mark(file, out="whole", workers=2, context=api.Context(twin))
    assert figures(api.resume("marks")) == figures(whole)
    assert without_times(arena.games("marks")) == without_times(arena.games("whole"))
    assert figures(api.mark(file, out="again")) == figures(whole)
    assert arena.logged("again") == 0


def test_the_cards_are_new_and_stay_secret(arena):
    hand_in(arena, "mine", weak(1, "print('SECRET')"))
    file = config(arena, seed=SECRET_SEED, games=32)
    api.run(file, out="season")
    api.mark(file, out="marks")
    api.mark(file, "mine.py", out="at-home", context=api.Context(arena.base / "student"))
    cards = [
        {str(game["deals"][0]["piles"]) for game in arena.games(out)}
        for out in ("marks", "season", "at-home")
    ]
    assert cards[0].isdisjoint(cards[1] | cards[2])
    for words in (["report", "marks"], ["replay", "marks", 0, "--out", "game.html"]):
        assert "same cards" in arena(*words, status=2).stderr
    assert "arena mark" in arena("update", "marks", status=2).stderr
    (page,) = (path.read_text() for path in api.feedback("marks", "feedback"))
    assert ("not passed" in page, "SECRET" in page, "<script" in page) == (True, False, False)


def test_a_bot_may_be_marked_against_itself_under_several_variants(arena):
    file = config(arena, variants=[*VARIANTS, {"name": "other", "target": 13}])
    (bot,) = api.mark(file, "greedy", out="marks").bots
    assert [(one.beat, one.passed) for one in bot.results] == [("random", True), ("greedy", False)]
    assert len(set(Counter(game["variant"] for game in arena.games("marks")).values())) == 1


def test_the_students_example(arena):
    ((_, text),) = blocks("marks.md", "yaml")
    arena.write(file_of(text), text)
    for line in blocks("marks.md", "sh")[0][1].splitlines():
        done = arena(*line.split()[1:])
    assert "Beat random, for 60: passed." in done.stdout


@pytest.mark.parametrize(
    ("marks", "says"),
    [
        ([], "states no marks"),
        (["greedy"], "{beat: greedy, points: 40}"),
        ([{"beat": "greedy", "points": -1}], "from 0 up"),
        ([{"beat": "gredy", "points": 1}], "Did you mean 'greedy'"),
        (MARKS[:1] * 2, "Two marks"),
        (MARKS, "Name your own bot"),
    ],
)
def test_mistakes(arena, marks, says):
    assert says in arena("mark", config(arena, marks), "--out", "marks", status=2).stderr
    assert not (arena.folder / "marks").exists()


def test_stored_marks_and_teams_open_whole(arena):
    sample = ROOT / "tests/samples/class-format-2"
    shutil.copytree(sample / "store", arena.env["ARENA_HOME"])
    shutil.copytree(sample / "marks", "stored")
    api.mark(sample / "course.yaml", out="again")
    for folder in ("stored", "again"):
        rows = [(one.id, one.team, one.version, one.mark) for one in api.grades(folder)]
        assert rows == [("1", "Red", "Red@1", 60), ("2", "Red", "Red@1", 60), ("3", "", None, None)]
    assert arena.logged("again") == 0


def test_no_points_are_promised_to_a_bot_that_would_be_refused(arena):
    arena.write("borrowed.py", "from padan_bots.greedy import Greedy\nclass Mine(Greedy): pass")
    assert api.mark(config(arena, MARKS[:1]), "borrowed.py").bots[0].mark == 60
    forbidding = config(arena, contest={"marks": MARKS[:1], "allow_reference_code": False})
    done = arena("mark", forbidding, "borrowed.py", status=1)
    assert "would be refused, and get none. It imports a reference bot" in done.stderr
    assert done.stdout == ""


def test_nor_does_resuming_promise_them(arena):
    arena.write(
        "borrowed.py",
        "import time\nfrom padan_bots.greedy import Greedy\n"
        "class Mine(Greedy):\n"
        "    def play_card(self, view):\n"
        "        time.sleep(0.002)\n"
        "        return super().play_card(view)\n",
    )
    forbidding = config(arena, contest={"marks": MARKS[:1], "allow_reference_code": False})
    process = arena.start("mark", forbidding, "borrowed.py", "--out", "marks")
    wait_for(lambda: arena.logged("marks") > 0)
    process.kill()
    process.wait()
    done = arena("resume", "marks", status=1)
    assert "would be refused, and get none. It imports a reference bot" in done.stderr
    assert done.stdout == ""
