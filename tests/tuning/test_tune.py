import json
import random
import shlex
import shutil

import pytest
import yaml

from tests.support.tuning import PARAMS, PLANTED
from tests.support.workspace import ROOT, SECRET_SEED, wait_for, without_times

pytest.importorskip("optuna")

from arena import UsageError
from arena.tuning.parameters import declared_type, read_parameter
from arena.tuning.search import Search

QUICK = "--variant", "one-deal", "--seed", SECRET_SEED


def games_of(arena, folder):
    runs = sorted(path for path in (arena.folder / folder).iterdir() if path.is_dir())
    return {run.name: without_times(arena.games(run)) for run in runs}


@pytest.mark.slow
def test_it_finds_a_planted_optimum_and_reports_only_new_cards(arena):
    arena.write("planted.py", PLANTED)
    words = ["planted.py", *PARAMS, "--set", "fixed=a b", "--budget", 700, "--seed", SECRET_SEED]
    printed = arena("tune", *words, "--sandbox", "none", "--out", "t").stdout
    (entry,) = yaml.safe_load(printed.split("\n\n")[1])
    options = entry["options"]
    assert (options["depth"], options["fixed"]) == (3, "a b")
    assert abs(options["weight"] - 0.7) < 0.1

    runs = games_of(arena, "t")
    assert 690 <= sum(map(len, runs.values())) <= 700
    cards = [{str(game["deals"][0]["piles"]) for game in games} for games in runs.values()]
    assert len(set().union(*cards)) == sum(map(len, cards))
    rows = arena.json("leaderboard", "t/confirmation")["standings"]
    (row,) = (one for one in rows if one["name"] != "counter")
    assert f"in {row['games']} more games" in printed
    assert f"margin   {row['margin']['value']:+.2f} ±" in printed
    assert [game["fault"] for game in arena.play([entry, "greedy"])] == [None] * 2


@pytest.mark.slow
def test_it_keeps_defaults_that_no_candidate_beats(arena):
    arena.write("planted.py", PLANTED.replace("weight=0.0, depth=1", "weight=0.7, depth=3"))
    words = ["tune", "planted.py", "--param", "weight=0..0.5", "--budget", 200, *QUICK]
    printed = arena(*words, "--sandbox", "none", "--out", "t").stdout
    assert printed.startswith("Keep the defaults.")
    found = arena.json(*words, "--sandbox", "none")
    assert (found["keeps_defaults"], found["options"], found["margin"]["value"]) == (True, {}, 0)


@pytest.mark.slow
def test_a_killed_tuning_resumes_to_the_same_games_on_any_workers(arena):
    bot = arena.write("planted.py", PLANTED)
    words = ["tune", "planted.py", *PARAMS, "--budget", 200, *QUICK, "--out"]
    whole = arena(*words, "whole", "--workers", 2).stdout
    process = arena.start(*words, "cut", "--workers", 1)
    wait_for((arena.folder / "cut/round-02/run.json").exists)
    process.kill()
    process.wait()
    bot.write_text(PLANTED + "\n# changed")
    assert "planted has changed since this tuning" in arena("resume", "cut", status=1).stderr
    arena.write("planted.py", PLANTED)
    assert arena("resume", "cut").stdout == whole.replace("whole", "cut")
    assert games_of(arena, "cut") == games_of(arena, "whole")


@pytest.mark.slow
def test_options_that_forfeit_or_cannot_start_do_not_win(arena):
    methods = """
    def __init__(self, mode):
        assert mode != "broken"
        self.mode = mode
    """
    bot = arena.bot("mine", "assert self.mode == 'sound' or len(view.tricks) < 11", methods=methods)
    words = ["--param", "mode=broken,crashing,sound", "--budget", 200, "--sandbox", "process"]
    found = arena.json("tune", bot, *words, "--against", "random", *QUICK)
    assert (found["options"], found["faults"]) == ({"mode": "sound"}, 0)


def test_it_stops_if_no_candidate_can_finish_a_game(arena):
    bot = arena.bot("mine", "range(self.x)", methods="def __init__(self, x): self.x = x")
    words = ["--param", "x=0..1", "--budget", 200, "--sandbox", "none", "--out", "t"]
    refused = arena("tune", bot, *words, status=1).stderr
    assert "Every game of the first round was forfeited" in refused
    assert "'float' object cannot be interpreted" in refused
    assert list(games_of(arena, "t")) == ["round-01"]


@pytest.mark.slow
def test_the_comparison_that_it_suggests_keeps_its_settings(arena):
    arena.write("planted.py", PLANTED)
    words = ["--set", "fixed=a b", "--variant", "{target: 2}", "--move-ms", 900, "--budget", 200]
    printed = arena("tune", "planted.py", *PARAMS, *words, "--sandbox", "none").stdout
    arena(*shlex.split(printed.splitlines()[-1])[1:], "--max-games", 2, "--out", "run")
    config = json.loads((arena.folder / "run/run.json").read_text())["config"]
    assert [sorted(bot["options"]) for bot in config["bots"]] == [
        ["depth", "fixed", "weight"],
        ["fixed"],
    ]
    assert (config["limits"]["move_ms"], config["sandbox"]) == (900, "none")
    assert arena.games()[0]["rules"]["target"] == 2


@pytest.mark.slow
def test_a_stored_tuning_resumes(arena):
    shutil.copytree(ROOT / "tests/samples/tuning-format-1", "t")
    before = games_of(arena, "t")
    assert "options: {effort: " in arena("resume", "t").stdout
    assert before["round-01"] == games_of(arena, "t")["round-01"]
    assert "against-defaults" not in games_of(arena, "t")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("greedy --param weight=0..1", 1, "unexpected keyword argument 'weight'"),
        ("champion --param effort", 2, "no range"),
        ("champion --param effort=1..2 --param effort=1..3", 2, "same option"),
        ("champion --param effort=1..2 --set effort=1", 2, "both fixed and searched"),
        ("champion --param effort=1..2 --budget 10", 2, "from 200 up"),
    ],
)
def test_a_mistake_is_refused_before_any_folder_is_made(arena, words, status, said):
    assert said in arena("tune", *words.split(), "--out", "t", status=status).stderr
    assert not (arena.folder / "t").exists()


@pytest.mark.parametrize(
    "text", ["1..1", "2..1", "0..1:log", "a..b", "0...1", "1..1e999", "a,", ""]
)
def test_a_bad_range(text):
    with pytest.raises(UsageError, match="'x="):
        read_parameter("x", text)


@pytest.mark.parametrize(
    ("argument", "kind"),
    [("x=2", "whole"), ("x=-2.0", "real"), ("*, x: float | None = 2", "real"), ("y=2.0", "whole")],
)
def test_the_bots_code_says_whether_a_range_is_of_whole_numbers(tmp_path, argument, kind):
    (file := tmp_path / "bot.py").write_text(f"class A:\n  def __init__(self, {argument}): pass")
    assert read_parameter("x", "1..4", declared_type("x", [file])).kind == kind


@pytest.mark.parametrize(
    ("argument", "kind"), [("x=1", "real"), ("x: int = 1", "whole"), ("x: int | float", "real")]
)
def test_zero_to_one_is_any_number_unless_annotated_int(tmp_path, argument, kind):
    (file := tmp_path / "bot.py").write_text(f"class A:\n  def __init__(self, {argument}): pass")
    assert read_parameter("x", "0..1", declared_type("x", [file])).kind == kind


@pytest.mark.parametrize("argument", ["x=False", "x: bool | None = None"])
def test_a_bool_is_searched_only_as_true_or_false(tmp_path, argument):
    (file := tmp_path / "bot.py").write_text(f"class A:\n  def __init__(self, {argument}): pass")
    declared = declared_type("x", [file])
    assert read_parameter("x", "true,false", declared).choices == (True, False)
    for text in ("0..1", "ture,false"):
        with pytest.raises(UsageError, match="x=true,false"):
            read_parameter("x", text, declared)


@pytest.mark.slow
@pytest.mark.parametrize("budget", [200, 202, 999, 4000, 100_000])
@pytest.mark.parametrize("duels", [False, True])
def test_the_search_keeps_to_its_budget_and_spends_little_on_poor_candidates(budget, duels):
    rng, spent = random.Random(0), {}
    search = Search([read_parameter("x", "0.001..10:log")], budget, seed=1, duels=duels)
    for _ in range(search.rounds):
        candidates, games = search.next_round()
        for one in candidates:
            assert 0.001 <= one["x"] <= 10
            spent[one["x"]] = spent.get(one["x"], 0) + games
        results = [(one, games * -abs(one["x"] - 1) + rng.random(), games) for one in candidates]
        search.hear(results, games * len(candidates))
    left = budget - sum(spent.values()) - duels * 2 * search.duel().games
    assert left >= budget / 4 - 2
    assert spent[search.winner["x"]] > 4 * spent[max(spent, key=lambda x: abs(x - 1))]
