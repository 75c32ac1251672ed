"""Whole runs of each format."""

import signal
from collections import Counter

import pytest

import arena as api
from tests.support.games import AWKWARD_NAMES
from tests.support.workspace import SHORT, wait_for, without_times

pytestmark = pytest.mark.slow

FIELD = [
    "counter",
    "greedy",
    {"name": "twin", "bot": "greedy"},
    *({"name": f"random-{number}", "bot": "random"} for number in (1, 2, 3)),
]
FORMATS = {
    "swiss": {"schedule": "swiss", "rounds": 4, "games": 30},
    "knockout": {"schedule": "knockout", "third_place": True, "games": 60},
    "adaptive": {"schedule": "adaptive", "budget": 400, "games": 20},
    "stages": {
        "games": 30,
        "stages": [
            {"name": "groups", "groups": 2, "advance": 2},
            {"name": "playoff", "schedule": "knockout", "variants": ["short", {"target": 1}]},
        ],
    },
    "fresh cards": {"cards": "fresh", "games": 20},
}


@pytest.mark.parametrize("name", FORMATS)
def test_the_same_games_on_any_number_of_workers_and_after_a_kill(arena, name):
    whole = without_times(arena.play(FIELD, out="whole", variants=SHORT, **FORMATS[name]))
    board = arena.json("leaderboard", "whole")
    running = arena.start("run", "config.yaml", "--out", "run", "--workers", 3)
    wait_for(lambda: arena.logged() > len(whole) // 3)
    running.send_signal(signal.SIGKILL)
    running.wait()
    arena("resume", "run", "--workers", 2)
    assert without_times(arena.games()) == whole
    assert arena.json("leaderboard", "run").get("stages") == board.get("stages")
    assert ("placings" in board) == (name in ("swiss", "knockout", "stages"))
    assert "already complete" in arena("resume", "run").stderr
    assert "Nothing has changed" in arena("update", "run").stdout
    assert arena.logged() == len(whole)
    arena("verify", "run")
    if name != "stages":
        assert set(Counter(game["pair"] for game in whole).values()) == {2}


@pytest.mark.parametrize("lines_lost", [1, 2, 3, 99])
def test_a_run_that_stopped_between_rounds_or_stages_goes_on(arena, lines_lost):
    stages = [{"advance": 2}, {"schedule": "knockout"}]
    whole = without_times(arena.play(["random", "greedy", "counter"], stages=stages, games=6))
    journal, log = arena.folder / "run/journal.jsonl", arena.folder / "run/games.jsonl"
    text = journal.read_text()
    kept = text.splitlines(keepends=True)[:-lines_lost]
    journal.write_text("".join(kept))
    planned = 6 * "".join(kept).count('"type":"match"')
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:planned]))
    assert not arena.json("leaderboard", "run").get("placings")
    arena("resume", "run")
    assert (without_times(arena.games()), journal.read_text()) == (whole, text)


def test_stages_advance_seed_and_place_everyone(arena):
    games = arena.play(FIELD, variants=SHORT, **FORMATS["stages"])
    board = arena.json("leaderboard", "run")
    groups, playoff = board["stages"]
    assert [{one["name"] for one in group["placings"]} for group in groups["groups"]] == [
        {"counter", "random-1", "random-2"},
        {"greedy", "twin", "random-3"},
    ]
    seeds = [one["name"] for one in groups["placings"][:4]]
    opening = [match["players"] for match in playoff["groups"][0]["bracket"][:2]]
    assert opening == [[seeds[0], seeds[3]], [seeds[1], seeds[2]]]
    assert [one["place"] for one in board["placings"]] == [1, 2, 3, 3, 5, 6]
    early, late = games[:180], games[180:]
    assert {game["variant"] for game in late} == {"short", "target=1"}
    assert min(game["pair"] for game in late) > max(game["pair"] for game in early)
    for text in ("groups (round-robin), group B", "advances", "├ ", "Placings"):
        assert text in arena.last.stdout


def test_copies_go_to_extra_pairs_and_then_to_the_higher_seed(arena):
    games = arena.play(FIELD[2:0:-1], schedule="knockout", games=4, variants=SHORT)
    assert len(games) == 4 + 5 * 2
    assert "twin 7–7 (higher seed)" in arena.last.stdout


@pytest.mark.parametrize("schedule", ["round-robin", "swiss", "knockout", "adaptive"])
def test_a_bot_that_cannot_start_may_leave_a_group_of_one(arena, schedule):
    stages = [{"schedule": schedule, "groups": 2, "advance": 1}, {"schedule": "knockout"}]
    bots = [arena.bot("broken", top="1 / 0"), "greedy", "random", "counter"]
    board = api.run(arena.config(bots, stages=stages, variants=SHORT), out="run")
    assert [len(group.placings) for group in board.stages[0].groups] == [1, 2]
    assert sorted(one.name for one in board.placings) == sorted(bots[1:])


@pytest.mark.parametrize("schedule", ["swiss", "knockout"])
def test_names_stay_text_and_tables_fit(arena, schedule):
    names = [name.strip() for name in AWKWARD_NAMES] + [f"pupil {n} " * 3 + "." for n in range(25)]
    bots = [{"name": name, "bot": "random"} for name in names]
    arena.play(bots, schedule=schedule, variants=[{"target": 1}], sandbox="none")
    assert "\x1b" not in arena.last.stdout
    assert max(map(len, arena.last.stdout.splitlines())) <= 100
    assert "<img" not in arena("leaderboard", "run", "--format", "markdown").stdout
    arena("report", "run")
    assert "<img" not in (arena.folder / "run/report.html").read_text()


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"schedule": "swis"}, "Did you mean 'swiss'"),
        ({"rounds": 3}, "set `schedule: swiss`"),
        ({"schedule": "swiss", "rounds": 6}, "Set `rounds` to 5 or fewer"),
        ({"schedule": "knockout", "challengers": "greedy"}, "has no `challengers`"),
        ({"schedule": "adaptive", "budget": 4}, "at least 12"),
        ({"cards": "new"}, "Choose from: shared, fresh"),
        ({"stages": []}, "from 1 to 20"),
        ({"stages": [{}], "schedule": "swiss"}, "belongs to one of the stages"),
        ({"stages": [{"groups": 4}]}, "each needs two"),
        ({"stages": [{"advance": 1}, {}]}, "Let more `advance`"),
        ({"groups": 2}, "belongs to a stage"),
        ({"stages": [{"advance": 2}]}, "No stage comes after"),
        ({"stages": [{"groups": 2, "advance": 4}, {}]}, "from a group of 3"),
        ({"stages": [{"name": "x"}, {"name": "x"}]}, "Two stages are named"),
        ({"stages": [{"advance": 3}, {"schedule": "swiss", "rounds": 4}]}, "3 bots cannot play"),
        ({"stages": [{}, {"variants": [{"name": "classic", "target": 1}]}]}, "other rules"),
    ],
)
def test_mistakes_are_named_with_their_line(arena, settings, said):
    with pytest.raises(api.UsageError, match=r"config.yaml:\d+: ") as mistake:
        api.load_config(arena.config(FIELD, **settings))
    assert said in str(mistake.value)


def test_a_stage_inherits_games_and_a_check_tries_every_stages_variants(arena):
    stages = [{"schedule": "adaptive"}, {"games": 8, "variants": [{"tricks_per_pile": 5}]}]
    plain = api.load_config({"bots": FIELD, "stages": stages})
    config = api.load_config(arena.config(FIELD, stages=stages, games=4))
    assert [[stage.games for stage in one.stages] for one in (plain, config)] == [[20, 8], [4, 8]]
    titles = [step.title for step in api.check("greedy", config="config.yaml").steps]
    assert titles[1:3] == ["plays classic rules", "plays tricks_per_pile: 5"]


@pytest.mark.parametrize(
    "answer",
    ["[('greedy', 'greedy')]", "[('greedy', 'absent')]", "[('greedy', 'random', 3)]", "1 / 0", "7"],
)
def test_a_format_that_fails_is_named_and_the_run_can_go_on(arena, answer):
    def install(later):
        plugin = f"""
            import arena
            class Odd(arena.Format):
                def next_round(self, rounds):
                    return {later} if rounds else [self.names]
            @arena.hookimpl
            def padan_formats():
                return {{"odd": Odd}}
        """
        arena.install("odd", "[padan_arena]\nodd = odd", {"odd.py": plugin})

    arena.env["PYTHONDONTWRITEBYTECODE"] = "1"
    install(answer)
    config = arena.config(["greedy", "random"], schedule="odd")
    said = arena("run", config, "--out", "run", status=1).stderr
    assert "The schedule 'odd' failed" in said
    assert ("odd.py, line 5" in said) == (answer == "1 / 0")
    install("[]")
    assert "1  greedy" in arena("resume", "run").stdout
    assert arena.logged() == 2
