"""Uploads while the machine fails: a locked database, a full disk and a lost file."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

from arena.files import zip_of
from tests.support.machines import on_own_disk
from tests.support.server import PASSWORD, Site, Visitor, new_code, text_of
from tests.support.workspace import needs, wait_for

pytestmark = pytest.mark.slow

# It keeps what it could write for a while, so that the server would meet a disk that it had filled.
FILLS_THE_DISK = """
import time
try:
    open("table", "wb").write(bytes(2**25))
finally:
    time.sleep(3)
"""


def being_checked(participant):
    sent = participant.send(new_code(top="time.sleep(1)"))
    wait_for(lambda: participant.api(f"/submissions/{sent['id']}")["status"] == "checking")
    return sent


def test_a_locked_database_refuses_no_upload(arena):
    site = Site(arena, bots=[])
    ann, late = site.join("ann"), Visitor(site, "late")
    joining = {"name": "late", "password": PASSWORD, "invite": site.invite}
    sent = being_checked(ann)
    with closing(sqlite3.connect(site.home / "server/database.sqlite", 30)) as database:
        database.execute("BEGIN EXCLUSIVE")
        assert "Try again in a minute" in text_of(late.post("/join", 503, **joining))
        answer = site.stranger.ask("POST", "/api/v1/join", 503, json=joining)
        assert (answer.headers["Retry-After"], "Try again" in answer.json()["error"]) == (
            "60",
            True,
        )
        wait_for(lambda: "from ann, is held up: database is locked" in site.log)
    assert ann.result(sent)["label"] == "ann@1"
    ann.get(f"/uploads/{sent['id']}/file")
    late.post("/join", **joining)
    site.stop()


@needs("unshare")
def test_a_full_disk_refuses_only_what_is_over_its_quota(arena):
    Path(arena.env["ARENA_HOME"]).mkdir()
    on_own_disk(arena, "size=30m", place="ARENA_HOME")
    contest = {"free_disk_mb": 1, "disk_mb": 50, "final": {"games": 2}}
    site = Site(arena, bots=["random"], contest=contest)
    ann, bob, organiser = site.join("ann"), site.join("bob"), site.organiser
    filler = Path(f"/proc/{site.process.pid}/root{site.home}/filler")

    sent = being_checked(ann)
    with suppress(OSError):
        filler.write_bytes(bytes(30 * 2**20))
    wait_for(lambda: "from ann, is held up" in site.log)
    filler.unlink()
    assert (result := ann.result(sent))["label"] == "ann@1", result

    bomb = zip_of({"bot.py": new_code(), "table.bin": bytes(60 * 2**20)})
    assert "unpacks to 60.1 MB or more" in ann.upload(bomb, "bot.zip", "refused")["reason"]

    # This one is within its quota, so only the disk is too small.
    building = {
        "bot.py": new_code(),
        "fill.py": FILLS_THE_DISK,
        "padan-bot.toml": 'build = ["python", "fill.py"]',
    }
    stuck, after_it = bob.send(zip_of(building), "bot.zip"), bob.send()
    free = []

    def is_held_up():
        free.append(shutil.disk_usage(filler.parent).free)
        return "has no room for a build" in organiser.read("/organiser")

    wait_for(is_held_up, every=0.1)
    assert min(free) > 5 * 2**20
    wait_for(lambda: "It is safe" in bob.read(f"/uploads/{stuck['id']}"), every=0.1)
    assert bob.api(f"/submissions/{stuck['id']}")["stuck"]
    large = ann.send(zip_of({"bot.py": new_code(), "table.bin": bytes(40 * 2**20)}), "bot.zip")
    wait_for(lambda: "no room to unpack 40.1 MB" in site.log)
    organiser.post(f"/organiser/uploads/{large['id']}/drop")
    assert ann.upload()["label"] == "ann@2"
    site.move_final("start", final="due", uploads_waiting=2)
    assert f"/organiser/uploads/{stuck['id']}/drop" in organiser.get("/organiser").text
    organiser.post(f"/organiser/uploads/{stuck['id']}/drop")
    assert "The organiser dropped it" in bob.result(stuck)["reason"]
    assert bob.result(after_it)["label"] == "bob@1"
    site.wait_until(final="played")
    assert "held up" not in organiser.read("/organiser")
    site.stop()


def test_both_pages_call_an_upload_stuck_while_the_disk_is_low(arena):
    site = Site(arena, bots=[])
    sent = being_checked(ann := site.join("ann"))
    site.stop("kill")
    site.configure({"free_disk_mb": 10**8}, bots=[])
    site.start()
    assert "It is safe" in ann.read(f"/uploads/{sent['id']}")
    assert '"status stuck"' in site.organiser.get("/organiser").text
    site.stop()


def test_dropping_a_check_that_is_under_way_and_a_practice_match(site):
    participant, organiser = site.join(), site.organiser
    participant.upload()
    endless = {"bot.py": new_code(), "padan-bot.toml": 'build = ["sleep", "200"]'}
    sent = participant.send(zip_of(endless), "bot.zip")
    wait_for(lambda: participant.api(f"/submissions/{sent['id']}")["status"] == "checking")
    organiser.post(f"/organiser/uploads/{sent['id']}/drop")
    assert "The organiser dropped it" in participant.result(sent)["reason"]

    organiser.post("/organiser/play", action="pause")
    site.wait_until(paused=True)
    practice = participant.post("/practice", opponent="greedy").headers["Location"]
    organiser.post(f"/organiser/jobs/{practice.split('/')[-1]}/drop")
    organiser.post("/organiser/play", action="resume")
    assert site.settle()[participant.name]["version"] == f"{participant.name}@1"
    assert "The organiser dropped it" in participant.read(practice)


def test_an_installation_is_stopped_once_it_is_far_over_the_quota(arena):
    site = Site(arena, bots=[], contest={"disk_mb": 1})
    script = "import time\nopen('a', 'wb').write(bytes(270 << 20))\ntime.sleep(200)"
    files = {"bot.py": new_code(), "a.py": script, "padan-bot.toml": 'build = ["python", "a.py"]'}
    reason = site.join().upload(zip_of(files), "bot.zip", "refused")["reason"]
    assert "to install, and there is room for 1 MB" in reason
    site.stop()
