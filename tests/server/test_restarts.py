"""Kills, backups and what an earlier release has stored."""

import subprocess
import sys

import pytest

from tests.support.server import Site, Visitor, restore, run_sql
from tests.support.workspace import ROOT, Workspace, wait_for

pytestmark = pytest.mark.slow

SAMPLE = ROOT / "tests/samples/server-format-1"


def test_a_kill_loses_nothing(arena):
    site = Site(arena, contest={"games_per_bot": 200})
    assert "Another server" in arena("serve", "--port", 0, status=1).stderr
    ann, bob, log = site.join("ann"), site.join("bob"), site.home / "ladder"
    sent = [(ann, ann.send()), (bob, bob.send())]
    wait_for(lambda: b"ann@1" in arena.log(log))
    sent += [(ann, ann.send()), (ann, ann.send())]
    site.stop("kill")
    before = arena.log(log)
    # As if the kill had come between entering a version and noting that.
    run_sql(site.home, "UPDATE server_upload SET status = 'checking' WHERE label = 'bob@1'")
    site.start()
    (background,) = site.process.children()
    background.kill()
    results = [one.result(upload) for one, upload in sent]
    assert [(one["status"], one["label"]) for one in results] == [
        ("entered", label) for label in ("ann@1", "bob@1", "ann@2", "ann@3")
    ]
    assert site.settle()["ann"]["version"] == "ann@3"
    assert arena.log(log).startswith(before[: before.rfind(b"\n")])
    arena("verify", log)
    assert site.stranger.api("/leaderboard") == arena.json("leaderboard", log)
    ann.get("/mine")
    wait_for(lambda: len(site.process.children(recursive=True)) == 1, every=0.2)
    site.stop()


def restored_sample(arena):
    restore(arena, SAMPLE.name)
    return Site(arena)


def test_a_stored_home_opens_whole_and_deals_no_cards_again(arena):
    twin = Workspace(arena.base / "twin")
    try:
        sites, pairs = [restored_sample(arena), restored_sample(twin)], []
        for site in sites:
            stored = arena.games(SAMPLE / "ladder")
            heron = Visitor(site, "heron", (SAMPLE / "token.txt").read_text()).sign_in()
            assert site.settle()["heron"]["version"] == "heron@2"
            assert [heron.api(f"/submissions/{n}")["status"] for n in (1, 2, 3)] == [
                "entered",
                "refused",
                "entered",
            ]
            assert b"class Mine" in heron.get("/uploads/1/file").content
            assert heron.get("/data/history", bot="heron").json()[0]["version"] == "heron@1"
            assert len(heron.api("/games", limit=200)["games"]) == len(stored)
            assert site.invite == "sample"
            heron.upload()
            site.settle()
            pairs.append({game["pair"] for game in site.games()[len(stored) :]})
            site.stop()
        assert all(pairs)
        assert pairs[0].isdisjoint(pairs[1])
    finally:
        twin.end_processes()
    run_sql(
        sites[0].home,
        "INSERT INTO django_migrations VALUES (99, 'server', '0099_later', '2030-01-01')",
    )
    assert "newer server" in arena("serve", "--port", 0, status=1).stderr


def test_a_stored_home_with_a_published_final_opens_whole(arena):
    sample, site = restore(arena, "server-format-2"), Site(arena)
    wait_for(lambda: site.stranger.get("/api/v1/leaderboard", None, run="final").ok, every=0.2)
    assert site.stranger.api("/leaderboard", run="final") == arena.json(
        "leaderboard", sample / "final"
    )
    revoked = Visitor(site, token=(sample / "token.txt").read_text()).get("/api/v1/status", 401)
    assert "revoked by `arena logout`" in revoked.json()["error"]
    assert b"class Mine" in Visitor(site, "heron").sign_in().get("/uploads/1/file").content
    site.stop()


def test_the_migrations_fit_the_models():
    command = [sys.executable, "-m", "tests.support.migrations", "--check"]
    subprocess.run(command, cwd=ROOT, check=True)


def test_a_stored_version_keeps_its_options_and_note(arena):
    restore(arena, "server-format-4")
    site = Site(arena, contest={"games_per_bot": 40})
    site.settle()
    ada = Visitor(site, "ada").sign_in()
    assert "looks further depth=2" in ada.read("/mine")
    assert "depth 2" in ada.read("/output")
    site.stop()


def test_stored_drafts_and_prints_open_whole(arena):
    restore(arena, "server-format-5")
    site = Site(arena)
    site.settle()
    ada = Visitor(site, "ada").sign_in()
    (draft,) = ada.get("/data/drafts").json()["drafts"]
    assert ada.get(f"/data/drafts/{draft['key']}").json() == {"text": "# a draft é\n"}
    game = ada.api("/games", bot="ada")["games"][-1]
    prints = ada.get(f"/data/replays/{game['id']}").json()["prints"][game["players"].index("ada")]
    assert len(prints) == sum(game["score"])
    assert all(":" in place and text == "here\n" for place, text in prints.items())
    site.stop()
