import json
import shlex
import shutil

import pytest

import arena as api
from tests.support.entrants import RARE_CRASH
from tests.support.workspace import ROOT, SECRET_SEED, without_times

SEED = "--seed", SECRET_SEED
LATE_CRASH = 22  # a seed on which the bot is far ahead before it first crashes


@pytest.mark.slow
def test_counter_against_greedy_is_decided_within_250_games_whatever_the_workers(arena):
    results = [
        arena.json("compare", "counter", "greedy", *SEED, "--workers", n, "--out", f"run{n}")
        for n in (1, 4)
    ]
    assert results[0] | {"folder": ""} == results[1] | {"folder": ""}
    assert results[0]["verdict"] == "stronger"
    assert results[0]["games"] == arena.logged("run1") <= 250
    assert without_times(arena.games("run1")) == without_times(arena.games("run4"))
    arena("verify", "run1")
    assert arena.json("leaderboard", "run1")["standings"][0]["name"] == "counter"


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["margin", "wins"])
@pytest.mark.parametrize(
    ("a", "b", "verdict"), [("random", "random", "equal"), ("random", "counter", "weaker")]
)
def test_self_play_and_a_clean_sweep_end_quickly(arena, a, b, verdict, metric):
    result = arena.json("compare", a, b, "--metric", metric, *SEED)
    assert result["verdict"] == verdict
    assert result["games"] <= 150


def test_giving_up_bad_games_does_not_pay(arena):
    arena.write(
        "quitter.py",
        """
        from padan_bots.greedy import Greedy
        class Quitter(Greedy):
            def play_card(self, view):
                assert view.scores[view.seat] + 6 > view.scores[1 - view.seat]
                return super().play_card(view)
        """,
    )
    result = arena.json("compare", "quitter.py", "greedy", *SEED)
    assert result["verdict"] == "weaker"
    assert result["faults"][0] > result["faults"][1] == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("greedy random --require stronger", 0, "greedy is stronger than random"),
        ("greedy greedy --require stronger", 1, "equal to within 0.1"),
        ("greedy greedy --require not-weaker", 0, "greedy (A) and greedy (B)"),
        ("counter greedy --max-games 4 --require not-weaker", 1, "undecided"),
    ],
)
def test_it_can_gate_a_build(arena, words, status, said):
    assert said in arena("compare", *words.split(), *SEED, status=status).stdout


@pytest.mark.slow
def test_options_and_a_variant(arena):
    words = ["champion", "champion", "--set-a", "effort=0.1", "--max-games", "2", "--out", "run"]
    arena("compare", *words, "--variant", "{target: 3}")
    assert {game["rules"]["target"] for game in arena.games()} == {3}
    assert '"effort": 0.1' in (arena.folder / "run/run.json").read_text()


@pytest.mark.slow
def test_an_interrupted_comparison_resumes_to_the_same_verdict(arena):
    whole = arena("compare", "counter", "greedy", *SEED, "--out", "run").stdout
    log = arena.folder / "run/games.jsonl"
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:5]))
    assert arena("resume", "run").stdout == whole


@pytest.mark.parametrize(
    "option",
    [
        "--margin 0",
        "--margin nan",
        "--error-rate 1",
        "--bounds 5 1",
        "--max-games 3",
        "--bounds 0 9",
        "--set-a x",
    ],
)
def test_a_bad_question_is_refused(arena, option):
    assert "Error: " in arena("compare", "greedy", "random", *option.split(), status=2).stderr


@pytest.mark.slow
def test_a_rare_crash_is_not_called_equal(arena):
    """On this seed the first crash comes after a hundred level games."""
    arena.write("rare_crash.py", RARE_CRASH)
    words = ["rare_crash.py", "counter", "--variant", "one-deal", "--seed", 14]
    arena("compare", *words, "--require", "not-weaker", "--sandbox", "none", "--out", "r", status=1)
    assert min(game["id"] for game in arena.games("r") if game["fault"]) > 100
    found = api.resume("r")
    (row,) = (one for one in api.leaderboard("r").standings if one.name == "rare_crash")
    assert (found.verdict, found.margin, found.margin_low) == (
        "weaker",
        row.margin.value,
        row.margin.low,
    )
    assert found.tested_margin < -0.1


def test_two_broken_bots_pass_no_gate_and_are_told_their_faults(arena):
    bot = arena.bot("broken", "import no_such_helper")
    words = ["--require", "not-weaker", "--sandbox", "none", "--out", "my run"]
    said = arena("compare", bot, bot, *words, status=1).stderr
    assert "Every game was forfeited" in said
    assert said.count("No module named 'no_such_helper'") == 2
    command = next(line for line in said.splitlines() if "arena replay" in line)
    assert "no_such_helper" in arena(*shlex.split(command)[1:]).stdout
    assert "forfeit in its first deal" in arena("differences", "my run", status=2).stderr
    assert "this is no log of games" in arena("differences", bot, status=1).stderr


@pytest.mark.slow
@pytest.mark.parametrize("source", ["moody.py", "./moody"])
def test_two_entrants_from_one_file_share_no_module_without_a_sandbox(arena, source):
    options = "def __init__(self, high=True): KEPT['pick'] = max if high else min"
    play = "return KEPT['pick'](view.legal, key=lambda card: card.rank)"
    arena.bot("moody", play, top="KEPT = {}", methods=options)
    arena.bot("moody/bot", play, top="from memory import KEPT", methods=options)
    arena.write("moody/memory.py", "KEPT = {}")
    for level in ("none", "process"):
        words = "--set-b", "high=false", "--sandbox", level, "--out", level
        assert arena.json("compare", source, source, *words, *SEED)["verdict"] == "stronger"
    assert without_times(arena.games("none")) == without_times(arena.games("process"))


@pytest.mark.slow
def test_a_better_bot_is_not_called_stronger_before_its_rare_crash_has_appeared(arena):
    """It gains 0.7 tricks a deal, and loses more than that by crashing in a game of fifteen."""
    arena.write("rare_crash.py", RARE_CRASH)
    words = ["rare_crash.py", "greedy", "--set-a", "share=0.066", "--sandbox", "none"]
    found = arena.json("compare", *words, "--seed", LATE_CRASH, "--max-games", 300, "--out", "r")
    assert min(game["id"] for game in arena.games("r") if game["fault"]) > 40
    assert found["verdict"] != "stronger"


@pytest.mark.slow
def test_the_first_line_says_when_forfeits_decide(arena):
    arena.write("rare_crash.py", RARE_CRASH)
    words = ["--set-a", "share=0.3", "--sandbox", "none", *SEED]
    line = arena("compare", "rare_crash.py", "greedy", *words).stdout.splitlines()[0]
    assert line.startswith("rare_crash is weaker than greedy, because of forfeits: ")
    words[1] = "share=0.03"
    found = arena.json("compare", "rare_crash.py", "random", *words)
    assert (found["verdict"], found["decided_by_forfeits"]) == ("stronger", False)


def test_no_interval_is_a_point_because_its_few_deals_agree(arena):
    words = ["greedy", "greedy", "--variant", "one-deal", "--max-games", 4, "--out", "run"]
    assert "+0.00 ±0.78" in arena("compare", *words).stdout
    for command in ("leaderboard", "differences"):
        assert "±0.00" not in arena(command, "run").stdout


def test_a_comparison_of_release_1_1_keeps_its_verdict(arena):
    shutil.copytree(ROOT / "tests/samples/comparison-1.1", "run")
    games = arena.logged()
    found = api.resume("run")
    assert (found.verdict, found.games, arena.logged()) == ("stronger", games, games)


@pytest.mark.slow
def test_playing_on_ends_as_if_the_games_had_been_allowed_from_the_start(arena):
    words = "compare", "counter", "greedy", *SEED
    whole = arena.json(*words, "--out", "whole")
    first = arena(*words, "--max-games", 6, "--out", "parts")
    assert "undecided" in first.stdout
    assert "LLR" not in first.stdout
    command = next(line for line in first.stderr.splitlines() if "arena resume" in line)
    assert arena.json(*command.split()[1:])["games"] == 24 < whole["games"]
    for games in (22, 25):
        assert "an even number" in arena("resume", "parts", "--max-games", games, status=2).stderr
    assert arena.json("resume", "parts", "--max-games", 20_000) == whole | {"folder": "parts"}
    assert without_times(arena.games("parts")) == without_times(arena.games("whole"))
    assert arena.json("resume", "parts", "--max-games", 40_000)["games"] == whole["games"]


@pytest.mark.slow
def test_a_fixed_length_is_played_out_and_judged_at_its_end(arena):
    clear = arena.json("compare", "greedy", "random", *SEED, "--games", 100)
    assert (clear["verdict"], clear["games"]) == ("stronger", 100)
    close = arena.json("compare", "counter", "greedy", *SEED, "--games", 4, "--out", "run")
    assert (close["verdict"], close["games"]) == ("undecided", 4)
    assert arena.json("resume", "run", "--max-games", 2000)["verdict"] == "stronger"
    arena("compare", "greedy", "random", "--games", 4, "--max-games", 8, status=2)
    arena.play(["greedy", "random"], out="league")
    assert "holds none" in arena("resume", "league", "--max-games", 8, status=2).stderr


@pytest.mark.slow
def test_under_a_contests_variant_and_limits(arena):
    variants = "[{name: short, target: 3}, {name: other, target: 4}]"
    arena.write("contest.yaml", f"variants: {variants}\nlimits: {{move_ms: 70, memory_mb: 99}}")
    words = "compare", "greedy", "random", "--games", 2, "--config", "contest.yaml"
    arena(*words, "--out", "first")
    arena(*words, "--variant", "other", "--move-ms", 80, "--out", "second")
    for out, target, move_ms in (("first", 3, 70), ("second", 4, 80)):
        assert arena.games(out)[0]["rules"]["target"] == target
        limits = json.loads((arena.folder / out / "run.json").read_text())["config"]["limits"]
        assert (limits["move_ms"], limits["memory_mb"]) == (move_ms, 99)
