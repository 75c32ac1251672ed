"""A database that is from another time than the files beside it."""

import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.server import Site, Visitor, after_the_check
from tests.support.workspace import without_times

pytestmark = pytest.mark.slow


def copy_database(source, target):
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def files_of(site):
    wanted = (
        "server/uploads/*/*",
        "server/jobs/*/*.json*",
        "submissions/*/*/*.json",
        "final*/*.json*",
    )
    return {file: file.read_bytes() for pattern in wanted for file in site.home.glob(pattern)}


def recovered(site):
    """Recover, and return what the refused start said and what the recovery said."""
    before, arena = files_of(site), site.workspace
    refusal = arena("serve", "contest.yaml", "--port", 0, status=1).stderr
    assert "Nothing has been deleted" in refusal
    assert "arena serve --recover" in refusal
    said = arena("serve", "--recover").stdout
    assert files_of(site) == before
    assert "nothing was changed" in arena("serve", "--recover").stdout
    site.start()
    site.wait_until(paused=True)
    site.organiser.post("/organiser/play", action="resume")
    return refusal, said


def test_an_older_database_beside_newer_files(arena):
    site = Site(arena, bots=["random"], contest={"final": {"games": 2}})
    ann, database = site.join("ann"), site.home / "server/database.sqlite"
    ann.upload()
    copy_database(database, "early")
    bob = site.join("bob")
    second, bobs = ann.upload(), bob.upload(after_the_check("print('my plan')"))
    practice = bob.finished(bob.post("/practice", opponent="random"))
    site.move_final("start", final="played")
    site.move_final("publish", final="published")
    copy_database(database, "published")
    shown = re.search(r"/organiser/final\?shown=\w+", site.organiser.get("/organiser").text)[0]
    site.move_final("hide", final="played")
    site.move_final("replace", final="played")
    assert "an earlier final" in site.organiser.post(shown, 409, action="publish").text
    assert (
        "belongs to the server" in arena("update", site.home / "final-discarded-1", status=2).stderr
    )
    assert "Another server" in arena("serve", "--recover", status=1).stderr
    site.stop()
    final = site.games("final")

    copy_database("published", database)
    assert "The stored final is not one that the database knows" in recovered(site)[0]
    site.wait_until(final="played")
    site.stranger.get("/api/v1/leaderboard", 404, run="final")
    assert site.games("final") == final
    site.move_final("publish", final="published")
    site.stop()
    log = site.home / "final/games.jsonl"
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:2]))
    assert "its run is unfinished" in recovered(site)[0]
    site.wait_until(final="played")
    assert without_times(site.games("final")) == without_times(final)
    site.move_final("discard", open=True)

    site.stop()
    copy_database("early", database)
    refusal, said = recovered(site)
    assert f"Upload {bobs['id']}, from bob, is not in the database" in refusal
    assert "Reset password for bob" in said
    assert ann.result(second)["label"] == "ann@2"
    site.try_to_join("bob", status=409)
    bob = Visitor(site, "bob")
    bob.post(site.reset_link(bob), password="quite another password")
    assert {name: row["version"] for name, row in site.settle().items()} == {
        "ann": "ann@2",
        "bob": "bob@1",
        "random": None,
    }
    assert b"my plan" in bob.get(f"/uploads/{bobs['id']}/file").content
    assert ann.post("/practice", opponent="random").headers["Location"] != practice
    ann.get("/output", 404, run=practice.strip("/").replace("/", "-"))
    site.stop()


def test_an_older_store_and_a_lost_database(arena):
    site = Site(arena, bots=[])
    ann = site.join("ann")
    ann.upload()
    shutil.copytree(site.home / "submissions", "submissions")
    sent = [ann.upload(), ann.upload(name="third.py")]
    site.stop()
    shutil.rmtree(site.home / "submissions")
    shutil.copytree("submissions", site.home / "submissions")
    next(site.home.glob("server/uploads/*/third.py")).unlink()
    refusal, said = recovered(site)
    assert "ann@2, which the store never had" in refusal
    assert "Ask ann to upload again" in said
    checked_again, lost = map(ann.result, sent)
    assert (checked_again["label"], "Send it again" in lost["reason"]) == ("ann@2", True)
    copy_database(site.home / "server/database.sqlite", "enabled")
    site.change_participant(ann, "disable-bot")
    site.stop()
    copy_database("enabled", site.home / "server/database.sqlite")
    assert "lacks the server's latest changes" in arena("serve", "--port", 0, status=1).stderr

    # A release that wrote no receipts, and a request that a kill cut short.
    for file in (
        *site.home.glob("server/uploads/*/.receipt.json"),
        *site.home.glob("server/data*"),
    ):
        file.unlink()
    (cut_short := site.home / "server/uploads/0123").mkdir()
    assert "The store has ann@2, which the database does not know" in recovered(site)[0]
    ann = Visitor(site, "ann")
    ann.post(site.reset_link(ann), password="quite another password")
    assert "ann@2 is your current version" in ann.read("/mine")
    assert len([*site.home.glob("server/uploads/*/bot.py"), *cut_short.parent.glob("0123")]) == 3
    site.stop()
