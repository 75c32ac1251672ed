"""`arena update`."""

import csv
import json
import shutil
import signal
from collections import Counter

import pytest

import arena as api
from tests.support.workspace import ROOT, SHORT, wait_for, without_times

pytestmark = pytest.mark.slow

SAMPLES = ROOT / "tests/samples"


def submit(arena, name, index=0):
    api.submit(arena.bot(name, f"return view.legal[{index}]"), variants=[{"target": 1}])


def rows(arena, *words):
    standings = arena.json("leaderboard", "run", *words)["standings"]
    return {row["name"]: (row["version"], row["games"]) for row in standings}


@pytest.fixture
def season(arena):
    """A second week: `ann` has changed, `bob` has gone, and `dan` is new."""
    for name in ("ann", "bob", "cy"):
        submit(arena, name)
    arena.first = arena.play(["all-submissions", "bob", "greedy"], games=4, variants=SHORT)
    submit(arena, "ann", -1)
    submit(arena, "dan", -1)
    api.withdraw("bob")
    return arena


def test_only_what_the_field_lacks_is_played_and_on_new_cards(season):
    said = season("update", "run")
    assert said.stdout.startswith("New: dan@1.\nChanged: ann@2.\nGone: bob.\n")
    assert "Warning" not in said.stderr
    games = season.games()
    new = games[len(season.first) :]
    assert games[: len(season.first)] == season.first
    assert len(new) == 5 * 4
    assert all({"ann", "dan"} & set(game["players"]) for game in new)
    hands = [
        {json.dumps(game["deals"][0]["piles"]) for game in week} for week in (season.first, new)
    ]
    assert hands[0].isdisjoint(hands[1])
    assert {version for game in new for version in game["versions"]} == {
        *("ann@2", "cy@1", "dan@1", None)
    }
    current = {"ann": ("ann@2", 12), "cy": ("cy@1", 12), "dan": ("dan@1", 12), "greedy": (None, 12)}
    assert rows(season) == current
    assert season.json("leaderboard", "run")["even"]
    everyone = rows(season, "--all-versions")
    assert (everyone["ann@1"], everyone["bob@1"]) == (("ann@1", 12), ("bob@1", 12))

    season("report", "run")
    page = (season.folder / "run/report.html").read_text()
    assert ("bob" in page, "ann@2" in page, "24 games" in page) == (False, True, True)
    season("report", "run", "--all-versions")
    assert "bob@1" in (season.folder / "run/report.html").read_text()
    season("verify", "run")

    journal = (season.folder / "run/journal.jsonl").read_bytes()
    assert season("update", "run").stdout.startswith("Nothing has changed.")
    assert (season.games(), (season.folder / "run/journal.jsonl").read_bytes()) == (games, journal)


def test_the_same_code_again_and_a_return_to_earlier_code_play_only_newcomers(season):
    season("update", "run")
    submit(season, "cy")
    api.withdraw("ann@2")
    before = season.logged()
    seen = []
    api.update("run", on_changes=seen.append)
    assert (seen[0].changed, season.logged() - before) == (("ann",), 4)
    assert [rows(season)[name] for name in ("ann", "cy")] == [("ann@1", 12), ("cy@2", 12)]


@pytest.mark.parametrize("harm", ["deleted", "cut short", "damaged", "alone"])
def test_a_season_without_its_whole_journal_is_not_ranked(season, harm):
    journal, run = season.folder / "run/journal.jsonl", "run"
    first_week = journal.read_bytes()
    season("update", "run")
    if harm == "deleted":
        journal.unlink()
    elif harm == "alone":
        run = shutil.copy("run/games.jsonl", "log.jsonl")
    else:
        journal.write_bytes(first_week if harm == "cut short" else b"x" + journal.read_bytes())
    for command in ("leaderboard", "report", "export", "grades", "update", "resume"):
        if harm != "alone" or command not in ("update", "resume"):
            refused = season(command, run, status=1)
            assert ("several versions" if harm == "alone" else "Restore it") in refused.stderr
            # An export of a bare log streams, and stops at the first game of a second version.
            assert ("@2" if (harm, command) == ("alone", "export") else "bob") not in refused.stdout
    if harm == "deleted":
        assert {"ann", "ann (ann@2)"} <= rows(season, "--all-versions").keys()


def test_a_lost_journal_is_noticed_when_an_update_only_withdrew_a_bot(arena):
    arena.play(["greedy", "random", "counter"], variants=SHORT)
    arena.config(["greedy", "random"], variants=SHORT)
    arena("update", "run")
    (arena.folder / "run/journal.jsonl").unlink()
    assert "Restore it" in arena("leaderboard", "run", status=1).stderr


@pytest.mark.parametrize("every", [[], ["--all-versions"]])
def test_export_and_games_agree_with_the_leaderboard(season, every):
    season("update", "run")
    table = {name: games for name, (_, games) in rows(season, *every).items()}
    exported = csv.DictReader(season("export", "run", *every).stdout.splitlines())
    assert Counter(row[seat] for row in exported for seat in ("bot_0", "bot_1")) == table
    games = api.games("run", all_versions=bool(every))
    assert Counter(name for game in games for name in game.players) == table


@pytest.mark.parametrize("command", ["update", "resume"])
def test_an_update_survives_a_kill(arena, command):
    arena.play(["greedy", "random"], games=200, variants=SHORT)
    arena.config(["greedy", "random", "counter"], games=200, variants=SHORT)
    shutil.copytree("run", "whole")
    arena("update", "whole")
    updating = arena.start("update", "run")
    wait_for(lambda: arena.logged() > 220)
    updating.send_signal(signal.SIGKILL)
    updating.wait()
    arena(command, "run")
    assert without_times(arena.games()) == without_times(arena.games("whole"))


def test_an_unfinished_week_is_finished_among_those_who_remain(arena):
    bot = arena.bot("mine")
    arena.play(["greedy", "random", bot], games=4, variants=SHORT)
    log = arena.folder / "run/games.jsonl"
    log.write_text(log.read_text().splitlines(keepends=True)[0])
    arena.bot("mine", "return view.legal[-1]")
    assert "arena update run" in arena("resume", "run", status=1).stderr
    assert "Warning" not in arena("update", "run").stderr
    mine = [game for game in arena.games() if "mine" in game["players"]]
    assert (arena.logged(), {game["pair"] for game in mine}) == (12, {6, 7, 8, 9})
    assert all(any(version and "#" in version for version in game["versions"]) for game in mine)
    assert "already complete" in arena("resume", "run").stderr


def test_a_run_of_release_1_0(arena):
    shutil.copytree(SAMPLES / "home-format-1", arena.env["ARENA_HOME"])
    shutil.copytree(SAMPLES / "tournament-1.0", "run")
    old = arena.games()
    assert "--config" in arena("update", "run", status=2).stderr
    arena.config(["all-submissions", "random", "counter"], games=4, variants=SHORT, seed=None)
    arena("update", "run", "--config", "config.yaml")
    assert arena.games() == old
    submit(arena, "lowball", -1)
    assert "Changed: lowball@2" in arena("update", "run").stdout
    assert (arena.games()[:12], arena.logged(), rows(arena)["lowball"]) == (
        old,
        20,
        ("lowball@2", 8),
    )
    arena("verify", "run")


@pytest.mark.parametrize("loaded", [False, True])
def test_an_earlier_run_keeps_its_cards_and_evidence_until_its_config_names_them(arena, loaded):
    def update(**settings):
        file = arena.config(bots, games=4, variants=SHORT, seed=None, **settings)
        board = api.update("run", api.load_config(file) if loaded else file)
        return board.evidence, len({game["pair"] for game in arena.games()[before:]})

    shutil.copytree(SAMPLES / "home-format-1", arena.env["ARENA_HOME"])
    shutil.copytree(SAMPLES / "tournament-1.0", "run")
    assert arena.json("leaderboard", "run")["evidence"] == "wins"
    assert arena.json("leaderboard", "run", "--evidence", "tricks")["evidence"] == "tricks"
    bots, before = ["all-submissions", "random", "counter", "greedy"], arena.logged()
    assert update() == ("wins", 2)
    bots, before = [*bots, {"name": "other", "bot": "random"}], arena.logged()
    assert update(cards="fresh", evidence="tricks") == ("tricks", 8)


def test_a_runs_rating_and_evidence_hold_for_every_command_until_an_update(arena):
    arena.play(bots := ["greedy", "random", "counter"], games=4, variants=SHORT, rating="Elo")
    assert "(Elo)" in arena.last.stdout
    assert len({game["pair"] for game in arena.games()}) == 6
    assert "its Elo mean" in (arena.folder / arena("report", "run").stdout.strip()).read_text()
    board = arena.json("leaderboard", "run")
    assert (board["system"], board["evidence"]) == ("elo", "tricks")
    arena.config(bots, games=4, variants=SHORT, evidence="wins")
    assert "Changed settings: evidence, rating." in arena("update", "run").stdout
    board = arena.json("leaderboard", "run")
    assert (board["system"], board["evidence"], arena.logged()) == ("trueskill", "wins", 12)


def test_more_games_other_variants_and_other_limits(arena):
    bots, other = ["greedy", "random"], {"name": "other", "target": 1}
    arena.play(bots, games=4, variants=SHORT)
    arena.config(bots, games=6, variants=[*SHORT, other])
    assert "Changed settings: games, variants." in arena("update", "run").stdout
    assert arena.logged() == 12
    arena.config(bots, games=6, variants=[other])
    arena("update", "run")
    assert (arena.logged(), rows(arena)["greedy"]) == (12, (None, 6))


def test_only_the_games_under_the_present_limits_count(arena):
    def table_under(**limits):
        arena.config(bots, variants=SHORT, limits=limits)
        board = api.update("run")
        return arena.logged(), {row.name: (row.games, row.faults) for row in board.standings}

    bots = ["greedy", arena.bot("mine", "assert self.limits.move_ms > 500")]
    arena.play(bots, variants=SHORT, limits={"move_ms": 400})
    assert table_under(move_ms=900) == (4, {"greedy": (2, 0), "mine": (2, 0)})
    assert {"mine", "mine (limits 1)"} <= rows(arena, "--all-versions").keys()
    assert table_under(move_ms=400) == (4, {"greedy": (2, 0), "mine": (2, 2)})


def test_a_season_of_release_1_1_still_counts_its_games_under_earlier_limits(arena):
    shutil.copytree(ROOT / "tests/samples/limits-1.1", "run")
    assert rows(arena) == dict.fromkeys(["greedy", "random", "counter"], (None, 4))
    assert "already complete" in arena("resume", "run").stderr


def test_a_variant_that_is_added_to_an_adaptive_run_is_played_as_often(arena):
    bots, settings = ["greedy", "random", "counter"], {"schedule": "adaptive", "budget": 120}
    arena.play(bots, games=20, variants=SHORT, **settings)
    arena.config(bots, games=20, variants=[*SHORT, "one-deal"], **settings)
    arena("update", "run")
    met = {"short": Counter(), "one-deal": Counter()}
    for game in arena.games():
        met[game["variant"]][frozenset(game["players"])] += 1
    assert met["short"] == met["one-deal"]
    assert "already complete" in arena("resume", "run").stderr


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        ({}, {"seed": 5}, "another `seed`"),
        ({}, {"variants": [{"name": "classic", "target": 3}]}, "a name of their own"),
        ({}, {"schedule": "swiss"}, "field that began it"),
        ({"schedule": "knockout"}, {"schedule": "knockout", "games": 4}, "field that began it"),
    ],
)
def test_a_change_that_the_run_cannot_take_leaves_it_alone(arena, first, second, said):
    arena.play(["greedy", "random"], **first)
    files = {file: file.read_bytes() for file in arena.folder.glob("run/*.json*")}
    arena.config(["greedy", "random"], **second)
    assert said in arena("update", "run", status=2).stderr
    assert {file: file.read_bytes() for file in files} == files


def test_a_version_that_cannot_start_is_left_out_until_it_is_mended(arena):
    arena.play(["greedy", "random", arena.bot("mine")])
    arena.bot("mine", top="1 / 0")
    for _ in range(2):
        assert "Left out: mine" in arena("update", "run").stdout
        assert (arena.logged(), rows(arena).keys()) == (6, {"greedy", "random"})
    arena.bot("mine", top="1 / 1")
    arena("update", "run")
    assert rows(arena)["mine"] == (None, 4)


def test_an_adaptive_season_takes_a_newcomer(arena):
    settings = {"schedule": "adaptive", "budget": 300, "games": 20, "variants": SHORT}
    before = len(arena.play(["greedy", "random", "counter"], **settings))
    arena.config(["greedy", "random", "counter", arena.bot("late")], **settings)
    arena("update", "run")
    assert rows(arena)["late"][1] >= 60
    assert arena.logged() - before <= 150
    after = arena.logged()
    arena("update", "run")
    assert arena.logged() == after


def test_a_stored_season_opens_and_resumes(arena):
    shutil.copytree(SAMPLES / "home-format-1", arena.env["ARENA_HOME"])
    shutil.copytree(SAMPLES / "season-format-1", "run")
    whole, log = without_times(arena.games()), arena.folder / "run/games.jsonl"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:7]))
    arena("resume", "run")
    assert without_times(arena.games()) == whole
    assert rows(arena) == {"random": (None, 4), "greedy": (None, 4), "lowball": ("lowball@1", 4)}
