"""Runs go by their journal, and those from before the journal still resume."""

import json
import shutil

import pytest

import arena as api
from arena.log.journal import read_journal
from tests.support.workspace import ROOT, SECRET_SEED, SHORT, without_times

SAMPLES = ROOT / "tests/samples"
SETS = """
from itertools import combinations
from arena import hookimpl
@hookimpl
def padan_schedules():
    return {"set": lambda names, challengers: set(combinations(names, 2))}
"""


def keep_lines(arena, count, out="run"):
    log = arena.folder / out / "games.jsonl"
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:count]))


@pytest.mark.slow
@pytest.mark.parametrize(
    "sample",
    ["tournament-1.0", "comparison-1.0", "journal-format-1", "stages-format-1"],
)
def test_a_stored_run_opens_and_resumes_to_the_same_games(arena, sample):
    shutil.copytree(SAMPLES / "home-format-1", arena.env["ARENA_HOME"])
    shutil.copytree(SAMPLES / sample, "run")
    whole, finished = without_times(arena.games()), arena("resume", "run")
    assert "already complete" in finished.stderr
    keep_lines(arena, 3)
    arena("withdraw", "lowball")
    assert arena("resume", "run").stdout.split("\n")[0] == finished.stdout.split("\n")[0]
    assert without_times(arena.games()) == whole
    arena("verify", "run")


@pytest.mark.slow
def test_a_schedule_that_returns_a_set_plays_each_match_once_whatever_the_hash_seed(arena):
    site = arena.install("sets", "[padan_arena]\nsets = sets", {"sets.py": SETS})
    bots = [{"name": name, "bot": "random"} for name in "abcde"]
    runs = []
    for seed in "12":
        arena.env["PYTHONHASHSEED"] = seed
        runs.append(without_times(arena.play(bots, out=seed, schedule="set", variants=SHORT)))
    assert runs[0] == runs[1]
    keep_lines(arena, 7, "1")
    shutil.rmtree(site)  # the journal is enough
    arena("resume", "1")
    assert without_times(arena.games("1")) == runs[0]


def test_a_log_that_does_not_fit_the_journal_is_left_alone(arena):
    arena.play(["random", "greedy"], games=4, variants=SHORT)
    keep_lines(arena, 1)
    log = arena.folder / "run/games.jsonl"
    log.write_text(edited := log.read_text().replace("greedy", "counter"))
    assert "game 0 should be random against greedy" in arena("resume", "run", status=1).stderr
    assert log.read_text() == edited


class WinnerStays(api.Format):
    def next_round(self, rounds):
        if len(rounds) == len(self.names) - 1:
            return []
        holder = self.names[0]
        if rounds:
            (last,) = rounds[-1]
            holder = last.second if last.losses > last.wins else last.first
        return [(holder, self.names[len(rounds) + 1])]


def test_a_format_hears_results_and_its_matches_are_journalled_before_they_are_played(arena):
    names, journalled = ["random", "counter", "greedy"], []

    class Plugin:
        @api.hookimpl
        def padan_formats(self):
            return {"winner-stays": WinnerStays}

        @api.hookimpl
        def padan_game_finished(self, game):
            journalled.append(sum(one.games for one in read_journal(arena.folder / "run").matches))

    context = api.Context()
    context.plugins.register(Plugin(), "test")
    config = {"bots": names, "schedule": "winner-stays", "games": 10, "seed": SECRET_SEED}
    board = api.run(config, out="run", context=context)
    assert [placing.name for placing in board.placings] == ["counter", "greedy", "random"]
    assert journalled == [10] * 10 + [20] * 10
    games = arena.games()
    assert [games[0]["players"], games[10]["players"]] == [names[:2], names[1:]]
    assert [game["pair"] for game in games] == [number // 2 for number in range(20)]
    arena("verify", "run")
    assert arena.json("leaderboard", "run")["placings"][0] == {"place": 1, "name": "counter"}


@pytest.mark.parametrize("release", ["1.0", "this"])
@pytest.mark.parametrize("rounded", [float, lambda seed: int(float(seed))], ids=["1e30", "digits"])
def test_a_seed_that_a_tool_has_rounded(arena, release, rounded):
    shutil.copytree(SAMPLES / ("comparison-1.0" if release == "1.0" else "journal-format-1"), "run")
    whole, file = without_times(arena.games()), arena.folder / "run/run.json"
    run = json.loads(file.read_text())
    run["seed"] = run["config"]["seed"] = rounded(run["seed"])
    file.write_text(json.dumps(run), "utf-8-sig")
    assert arena.json("leaderboard", "run")["games"] == len(whole)
    keep_lines(arena, 3)
    if release == "1.0":
        assert "has lost the run's seed" in arena("resume", "run", status=1).stderr
        assert arena.logged() == 3
    else:
        arena("resume", "run")
        assert without_times(arena.games()) == whole
