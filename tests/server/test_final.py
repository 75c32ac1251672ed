"""Closing the contest, and the final."""

import csv
import json
import shutil

import pytest

from tests.support.server import Site, new_code, text_of
from tests.support.workspace import wait_for

pytestmark = pytest.mark.slow

SHOWN = [
    "/api/v1/leaderboard",
    "/api/v1/games",
    "/api/v1/games/0",
    "/data/board",
    "/data/replays/0",
]


def seed_of(run):
    return json.loads((run / "run.json").read_text())["seed"]


def grades(organiser, run):
    job = organiser.site.file("grades", run)
    text = organiser.get(f"{job}/download").content.decode("utf-8-sig")
    return list(csv.DictReader(text.splitlines()))


def test_from_the_deadline_to_the_published_result(arena):
    site = Site(arena, contest={"final": {"games": 2}}, seed=7)
    assert "`seed` is not used" in site.log
    ann, bob, absent, organiser = *map(site.join, ("ann", "bob", "absent")), site.organiser
    first = ann.upload()
    # Its check is still under way when the server stops, and ends after the deadline.
    slow = ann.send(new_code(top="time.sleep(0.5)"))
    bob.upload()
    site.stop("kill")
    site.configure({"deadline": "2020-01-01T12:00Z", "final": {"games": 2}})
    site.start()
    assert "closed" in ann.send(status=403)["error"]
    ann.post(f"/uploads/{first['id']}/switch", 403)
    site.try_to_join("late", status=403)
    assert ann.result(slow)["label"] == "ann@2"

    site.wait_until(final="played", settled=True)
    final = site.games("final")
    assert len(final) == 2 * 6
    assert {one for game in final for one in game.get("versions", ())} == {"ann@2", "bob@1", None}
    assert len({7, seed_of(site.home / "ladder"), seed_of(site.home / "final")}) == 3
    for visitor in (site.stranger, ann):
        assert "hidden until the organiser" in text_of(visitor.get("/final"))
        for path in SHOWN:
            visitor.get(path, 404, run="final")
    ann.get("/output", 404, run="final")
    assert organiser.api("/leaderboard", run="final") == arena.json(
        "leaderboard", site.home / "final"
    )

    rows = [(row["name"], row["status"], row["version"]) for row in grades(organiser, "final")]
    assert rows == [
        (absent.name, "missing", ""),
        ("ann", "entered", "ann@2"),
        ("bob", "entered", "bob@1"),
    ]
    copies = organiser.finished(organiser.post("/organiser/files", kind="copies"))
    assert "ann and bob" in text_of(organiser.get(copies))
    assert "They played 40 of 40 deals alike" in text_of(organiser.get(copies))

    earlier = site.file("grades", "final")
    assert "new final" not in organiser.read("/organiser")
    site.change_participant(bob, "disable-bot")
    said = site.organiser.read("/organiser")
    assert "That does not change the final" in said
    assert "It has bob@1, which a new final would not have. To take that in, play it again" in said
    site.move_final("discard", final="played", settled=True)
    assert "no longer stands" in text_of(organiser.get(f"{earlier}/download", 404))
    assert site.games("final-discarded-1") == final
    assert grades(organiser, "final")[2]["note"].startswith("The bot is disabled.")
    organiser.post("/organiser/final", action="publish")
    for path in SHOWN:
        site.stranger.get(path, run="final")
    shown = text_of(site.stranger.get("/final"))
    assert ("ann@2" in shown, "bob" in shown) == (True, False)
    site.change_participant(bob, "enable-bot")
    assert "It lacks bob@1" in (said := organiser.read("/organiser"))
    assert "deadline is still to come" not in said

    site.stop()
    site.configure({"deadline": "2099-01-01T12:00Z", "final": {"games": 4}})
    site.start()
    hint = "uploads stay closed until you hide the final and then discard it"
    assert hint in site.log
    assert hint in (said := organiser.read("/organiser"))
    assert "other settings than the config has now" in said
    assert "closed for the final, although the deadline" in site.stranger.read("/rules")
    site.move_final("hide", final="played")
    site.move_final("discard", open=True)
    site.stop()


def test_an_early_final_that_does_not_fit_its_field(arena):
    stages = [{"games": 2, "advance": 2}, {"schedule": "knockout", "games": 2}]
    site = Site(arena, contest={"final": {"house": False, "stages": stages}})
    ann, organiser = site.join("ann"), site.organiser
    ann.upload()
    organiser.post("/organiser/final", action="start")
    ann.send(status=403)
    site.wait_until(final="due", settled=True)
    assert "It needs two bots" in text_of(organiser.get("/organiser"))
    said = text_of(ann.get("/final"))
    assert ("held up" in said, "It needs two bots" in said) == (True, False)

    organiser.post("/organiser/final", action="discard")
    site.wait_until(open=True)
    site.join("bob").upload()
    organiser.post("/organiser/final", action="start")
    site.wait_until(final="played")
    placings = organiser.api("/leaderboard", run="final")["placings"]
    assert sorted(one["name"] for one in placings) == ["ann", "bob"]
    for row in grades(organiser, "final"):
        assert list(row).index("place") < list(row).index("rank")
        assert "The place is the result" in row["note"]
    site.stop()


def test_a_house_bot_that_changes_during_the_final(arena):
    slow = arena.bot("house", "time.sleep(0.02 * (view.rules.target == 7))")
    final = {"games": 10_000, "variants": [{"name": "slow", "target": 7}]}
    site = Site(arena, bots=[slow, "random"], contest={"final": final})
    organiser, folder = site.organiser, site.home / "final"
    site.join("ann").upload()
    assert "belongs to the server" in arena("run", "--out", folder, status=2).stderr
    site.move_final("start", final="due")
    wait_for(lambda: arena.logged(folder))
    site.stop()
    stored = {file: file.read_bytes() for file in site.home.glob("*/*.json*")}
    (arena.folder / "link").symlink_to(folder)
    for command in ("resume", "update"):
        for run in (folder, site.home / "ladder/games.jsonl", "link"):
            assert "belongs to the server" in arena(command, run, status=2).stderr
    assert stored == {file: file.read_bytes() for file in stored}

    arena.bot("house")
    site.configure({"final": {"games": 2}}, bots=[slow, "random"])
    site.start()
    wait_for(lambda: "The code of house has changed" in organiser.read("/organiser"), every=0.2)
    said = organiser.read("/organiser")
    assert ("Play it again" in said, "arena update" in said + site.log) == (True, False)
    site.move_final("replace", final="played", open=False)
    assert [row["name"] for row in grades(organiser, "final")] == ["ann"]
    assert {name for game in site.games("final") for name in game["players"]} == {
        "ann",
        "house",
        "random",
    }
    assert (site.home / "final-discarded-1/games.jsonl").read_bytes() == stored[
        folder / "games.jsonl"
    ]

    # As if the machine had failed throughout the last match.
    site.stop()
    whole = site.games("final")
    lines = (folder / "games.jsonl").read_text().splitlines(keepends=True)
    (folder / "games.jsonl").write_text("".join(one for one in lines if json.loads(one)["id"] < 4))
    aside = {"type": "set-aside", "match": 2, "players": whole[4]["players"], "variant": "short"}
    with (folder / "journal.jsonl").open("a") as journal:
        journal.write(json.dumps(aside | {"unplayed": 2, "reason": "lost"}) + "\n")
    shutil.rmtree(folder / "served")
    site.start()
    wait_for(lambda: "left 1 of its matches unfinished" in organiser.read("/organiser"), every=0.2)
    assert "with 2 games unplayed" in organiser.read("/final")
    site.move_final("finish", final="played")
    assert [game["score"] for game in site.games("final")] == [game["score"] for game in whole]
    assert "unfinished" not in organiser.read("/organiser")
    site.stop()
