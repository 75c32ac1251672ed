"""A course on a server: from a roster to marks, and what the organiser can do for one person."""

import csv
import io
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from tests.support.browser import SCREENS, assert_legible
from tests.support.classes import GREEDY, weak
from tests.support.docs import blocks, example
from tests.support.server import Site, Visitor, restore

pytestmark = pytest.mark.slow

ROSTER = """name,id,email,team
Student One,001,one@example.org,Reds
Student Two,002,two@example.org,Reds
Student Three,003,three@example.org,
=Student Four,004,four@example.org,
"""
ONE_DEAL = [{"name": "short", "target": 12}]


def table(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def invitations(site):
    rows = table(site.organiser.get("/organiser/invitations.csv"))
    return {row["id"]: row["link"].partition("invite=")[2] for row in rows}


def join(site, name, invite):
    return Visitor(site, name, site.try_to_join(name, invite=invite, status=201)["token"]).sign_in()


def change(site, name, action, status=303, **fields):
    site.organiser.post(site.page_of(name).removesuffix("/page"), status, action=action, **fields)


def grades(site, run="ladder"):
    return table(site.organiser.get(f"{site.file('grades', run)}/download"))


def course(arena, **contest):
    arena.write("roster.csv", ROSTER)
    return Site(arena, contest={"roster": "roster.csv"} | contest, variants=ONE_DEAL)


def restart(site):
    site.stop()
    site.start()


def test_from_a_roster_to_a_filled_in_sheet(arena, browser):
    site = course(
        arena, invite="common", **yaml.safe_load(example("server.md", "course.yaml"))["contest"]
    )
    invites = invitations(site)
    assert len(set(invites.values())) == 4
    one, two, three = (
        join(site, name, invites[f"00{n}"]) for n, name in enumerate(("ann", "bob", "cy"), 1)
    )
    for used in ("common", invites["001"]):
        site.try_to_join("dee", invite=used, status=403)
    first = one.upload(weak(1))
    assert (first["label"], two.upload(GREEDY)["label"]) == ("Reds@1", "Reds@2")
    three.upload(weak(2, "print('PRIVATE')"))
    two.get(f"/uploads/{first['id']}/file")
    three.get(f"/uploads/{first['id']}/file", 404)
    assert set(site.settle()) == {"Reds", "cy", "greedy", "random"}
    assert "Marks so far: 60 of 100" in one.read("/mine")
    assert "Marks so far: 0 of 100" in three.read("/mine")
    for path in ("/", "/queue", "/rules", "/api/v1/leaderboard"):
        assert "Student" not in site.stranger.get(path).text

    site.move_final("start", final="played")
    assert "final's mark" not in one.read("/mine")
    rows = grades(site, "final")
    assert [(row["id"], row["team"], row["status"], row["mark"]) for row in rows] == [
        ("001", "Reds", "entered", "60"),
        ("002", "Reds", "entered", "60"),
        ("003", "", "entered", "0"),
        ("004", "", "missing", ""),
    ]
    assert rows[3]["name"] == "'=Student Four"
    site.organiser.post("/organiser/final", action="replace")
    site.wait_until(final="played", settled=True)
    assert [row["beat_greedy_score"] for row in grades(site, "final")] == [
        row["beat_greedy_score"] for row in rows
    ]
    site.move_final("publish", final="published")
    assert "The final's mark: 60 of 100" in two.read("/mine")
    assert f"of {int(rows[0]['beat_greedy_games']):,} games" in two.read("/mine")

    arena.write(
        "sheet.csv", "Email,Grade\nthree@example.org,\ntwo@example.org,\nfour@example.org,\n"
    )
    for line in blocks("server.md", "sh")[0][1].splitlines():
        arena(*line.replace('"$ARENA_HOME/final"', str(site.home / "final")).split()[1:])
    filled = (arena.folder / "filled.csv").read_text()
    assert filled == "Email,Grade\nthree@example.org,0\ntwo@example.org,60\nfour@example.org,\n"
    with zipfile.ZipFile(arena.folder / "feedback.zip") as archive:
        page = archive.read("Student Two/feedback.html").decode()
    assert ("Your mark: 60 of 100" in page, "PRIVATE" in page) == (True, False)

    page = browser.new_page(viewport=SCREENS["phone"])
    for visitor, paths in (
        (two, ["/mine"]),
        (site.organiser, ["/organiser", "/organiser/invitations", site.page_of("Student One")]),
    ):
        page.context.add_cookies(
            [{"name": k, "value": v, "url": site.url} for k, v in visitor.session.cookies.items()]
        )
        for path in paths:
            page.goto(site.url + path)
            assert page.url == site.url + path
            assert_legible(page)
    page.close()
    site.stop()


def test_a_roster_that_comes_later_and_then_changes(arena):
    site = Site(arena, variants=ONE_DEAL)
    early = site.join("early")
    upload = early.upload()
    arena.write("roster.csv", ROSTER)
    site.configure({"roster": "roster.csv"}, variants=ONE_DEAL)
    restart(site)
    invites = invitations(site)
    early.post("/join/as-oneself", invite=invites["003"])
    one = join(site, "ann", invites["001"])
    teams = one.upload()
    site.settle()
    assert [row["version"] for row in grades(site)] == ["Reds@1", "Reds@1", "early@1", ""]

    changed = ROSTER.replace("one@example.org,Reds", "one@example.org,").replace(
        "three@example.org,", "three@example.org,Reds"
    )
    arena.write("roster.csv", changed.replace("=Student Four,004,four", "Student Five,005,five"))
    restart(site)
    assert invitations(site).keys() == {"002", "005"}
    assert invitations(site)["002"] == invites["002"]
    site.try_to_join("dee", invite=invites["004"], status=403)
    assert set(site.settle()) == {"Reds", "greedy", "random"}
    assert [row["version"] for row in grades(site)] == ["", "Reds@1", "Reds@1", ""]
    assert one.upload()["label"].startswith("player ")
    for visitor, number, status in ((one, teams, 404), (early, teams, 200), (early, upload, 404)):
        visitor.get(f"/uploads/{number['id']}/file", status)
    site.stop()


def test_aliases_name_the_bots_and_no_sign_in_name_is_shown(arena):
    roster = "name,id,team,alias\nOne,1,Reds,\nTwo,2,Reds,\nThree,3,,Heron\nFour,4,,"
    arena.write("roster.csv", roster)
    site = Site(arena, contest={"roster": "roster.csv"}, variants=ONE_DEAL)
    invites = invitations(site)
    site.try_to_join("heron", invite=invites["4"], status=409)
    people = {key: join(site, f"real {key}", invite) for key, invite in invites.items()}
    team, alias, made_up = (people[key].upload()["label"] for key in "134")
    assert (team[:7], alias, made_up[:7]) == ("player ", "Heron@1", "player ")
    arena.write("roster.csv", roster.replace("Reds", "Blues"))
    restart(site)
    assert people["2"].upload()["label"] == team.replace("@1", "@2")
    arena.write("roster.csv", "name,id,team\nOne,1,\nTwo,2,\nThree,3,\nFour,4,")
    restart(site)
    assert f"are nobody's and leave: {team[:-2]}." in site.log
    people["1"].upload()
    assert len(site.settle()) == 5
    assert "real" not in site.stranger.get("/api/v1/leaderboard").text
    site.stop()


def test_an_extension_holds_for_one_team_and_the_final_waits(arena):
    site = course(arena, deadline="1 Mar 2099")
    invites = invitations(site)
    one, three = join(site, "ann", invites["001"]), join(site, "cy", invites["003"])
    three.upload()
    change(site, "Student Two", "extend", 400, until="1 Mar 2098")
    change(site, "Student Two", "extend", until="2 Mar 2099")
    yesterday = (datetime.now(UTC) - timedelta(days=1)).isoformat()
    site.configure({"roster": "roster.csv", "deadline": yesterday}, variants=ONE_DEAL)
    restart(site)
    three.send(status=403)
    site.try_to_join("dee", invite=invites["004"], status=403)
    one.upload()
    join(site, "bob", invites["002"])
    site.wait_until(settled=True, open=False, final=None)
    change(site, "Student Two", "extend", until="")
    site.wait_until(final="played")
    assert [row["late"] for row in grades(site, "final")] == ["no", "no", "no", ""]
    site.stop()


def test_erasing_a_person(arena):
    site = course(arena, marks=[{"beat": "random", "points": 1}])
    invites = invitations(site)
    one, three = join(site, "zanzibar", invites["001"]), join(site, "cy", invites["003"])
    kept = one.upload(GREEDY)
    three.upload(weak(1, "print('QUETZAL'[::-1])"))
    three.upload(weak(2, "QUETZAL = 1"))
    three.finished(three.post("/practice", opponent="greedy"))
    site.settle()
    grades(site)

    def traces():
        files = [path for path in site.home.rglob("*") if path.is_file()]
        words = ("QUETZAL", "LAZTEUQ", "Student Three", "three@", "Student One", "zanzibar")
        return {word for path in files for word in words if word.encode() in path.read_bytes()}

    assert len(traces()) == 6
    for name in ("Student One", "Student Three"):
        change(site, name, "erase")
    assert set(site.settle()) == {"Reds", "greedy", "random"}
    assert traces() == set()
    three.sign_in(status=403)
    assert [(row["id"], row["version"]) for row in grades(site)] == [("002", "Reds@1"), ("004", "")]
    join(site, "bob", invites["002"]).get(f"/uploads/{kept['id']}/file")
    restart(site)
    site.stop()


def test_a_stored_course_opens_whole(arena):
    sample = restore(arena, "server-format-3")
    site = course(arena, marks=[{"beat": "random", "points": 60}], final={"games": 2})
    assert site.stranger.api("/status")["announcement"] == "Well played."
    assert "The final's mark: 60 of 60" in Visitor(site, "bob").sign_in().read("/mine")
    assert invitations(site)["003"] == (sample / "invitation.txt").read_text()
    assert [(row["id"], row["version"], row["mark"]) for row in grades(site, "final")[:3]] == [
        ("001", "Reds@1", "60"),
        ("002", "Reds@1", "60"),
        ("003", "", ""),
    ]
    site.stop()


def test_an_announcement_is_text_on_every_page(site):
    site.organiser.post("/organiser/announcement", text="<script>x</script>\r\nsoon")
    assert "&lt;script&gt;x&lt;/script&gt;\nsoon" in site.stranger.get("/rules").text
    assert site.stranger.api("/status")["announcement"] == "<script>x</script>\nsoon"
    site.organiser.post("/organiser/announcement", 400, text="x" * 2001)
    site.organiser.post("/organiser/announcement", text="")
    assert 'id="announcement"' not in site.stranger.get("/rules").text
