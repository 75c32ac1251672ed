"""Quotas, throttles, pausing and a full disk."""

import http.client
import json
import os

import pytest

from arena.files import zip_of
from tests.support.server import Site, Visitor, new_code, text_of

pytestmark = pytest.mark.slow


def test_an_upload_that_is_too_large(site):
    participant = site.join()
    for size in (2**20 + 1, 3 * 2**20):
        assert "may have 1 MB" in participant.send(b"#" * size, status=413)["error"]
    assert "empty" in participant.send(b"", status=400)["error"]
    connection = http.client.HTTPConnection(*site.listening, timeout=30)
    connection.request("POST", "/api/v1/submissions", headers={"Content-Length": 10**10})
    response = connection.getresponse()
    assert (response.status, "may have 1 MB" in json.load(response)["error"]) == (413, True)
    assert "20 uploads left" in text_of(participant.get("/mine"))


def test_quotas_pausing_and_throttles(arena):
    site = Site(arena, contest={"uploads_per_day": 3, "practice_per_day": 1, "disk_mb": 1})
    participant, organiser = site.join(), site.organiser
    site.settle()
    organiser.post("/organiser/play", action="pause")
    logged = site.games()

    assert "room for 1 MB" in participant.send(os.urandom(2**20 + 1), status=413)["error"]
    swelling = zip_of({"bot.py": new_code(), "table.bin": bytes(2**21)})
    assert "there is room for" in participant.upload(swelling, "bot.zip", "refused")["reason"]
    assert "there is room for" in text_of(organiser.get("/organiser"))
    sent = [participant.send(), participant.send()]
    refused = participant.ask(
        "POST", "/api/v1/submissions", 429, files={"file": ("bot.py", "pass")}
    )
    assert "3 a day" in refused.json()["error"]
    assert 80_000 < int(refused.headers["Retry-After"]) <= 86_400
    assert [participant.result(one)["label"][-2:] for one in sent] == ["@1", "@2"]

    practice = participant.post("/practice", opponent="greedy")
    participant.post("/practice", 429, opponent="greedy")
    site.wait_until(paused=True, bots_due=1, practice_waiting=1, settled=False)
    assert participant.name in text_of(site.stranger.get("/queue"))
    assert site.games() == logged
    organiser.post("/organiser/play", action="resume")
    assert participant.name in site.settle()
    participant.finished(practice)

    organiser.post("/organiser/invitation")
    for _ in range(10):
        site.try_to_join("late", status=403)
    site.try_to_join("late", status=429)
    for _ in range(5):
        Visitor(site, participant.name).sign_in("a guess", 403)
    assert "too many tries" in text_of(site.stranger.post("/sign-in", 429, name=participant.name))
    site.stranger.ask(
        "POST", "/api/v1/tokens", 429, json={"name": participant.name, "password": "x"}
    )

    site.stop()
    site.configure({"free_disk_mb": 10**8}, bots=["greedy", "random", "counter"])
    site.start()
    site.wait_until(paused=True, bots_due=1)
    assert "disk is nearly full" in text_of(organiser.get("/"))
    assert "disk is nearly full" in participant.send(status=507)["error"]
    assert "disk is nearly full" in site.log
    assert not any("counter" in game["players"] for game in site.games())
