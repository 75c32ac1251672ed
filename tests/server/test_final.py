"""Closing the contest, and the final."""

import csv
import json

from tests.support.server import Site, new_code, text_of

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
    job = organiser.finished(organiser.post("/organiser/files", kind="grades", run=run))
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

    site.change_entrant(bob, "disable-bot")
    organiser.post("/organiser/final", action="discard")
    site.wait_until(final="played", settled=True)
    assert site.games("final-discarded-1") == final
    assert grades(organiser, "final")[2]["note"].startswith("The bot is disabled.")
    organiser.post("/organiser/final", action="publish")
    for path in SHOWN:
        site.stranger.get(path, run="final")
    shown = text_of(site.stranger.get("/final"))
    assert ("ann@2" in shown, "bob" in shown) == (True, False)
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
    site.stop()
