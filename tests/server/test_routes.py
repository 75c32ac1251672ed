"""Every route, asked by a stranger, the wrong participant, the right one and the organiser."""

import re
from urllib.parse import urlsplit

import pytest

from tests.support.server import PASSWORD, Visitor, new_code
from tests.support.workspace import ROOT

pytestmark = pytest.mark.slow

IN = "to the sign-in page"
ANYONE, SENT = (200,) * 4, 303

# The method, the route as urls.py has it, what fills its gap, what is sent, and the four answers.
ROWS = [
    ("POST", "/api/v1/join", None, {"name": "x", "password": ""}, (403,) * 4),
    ("POST", "/api/v1/tokens", None, "credentials", (401, 201, 201, 401)),
    ("POST", "/api/v1/submissions", None, {}, (401, 400, 400, 403)),
    ("GET", "/api/v1/submissions/<>", "first", None, (401, 404, 200, 404)),
    ("GET", "/api/v1/status", None, None, ANYONE),
    ("GET", "/api/v1/leaderboard", None, None, ANYONE),
    ("GET", "/api/v1/leaderboard?run=final", None, None, (404,) * 4),
    ("GET", "/api/v1/leaderboard?run=practice-<>", "practice", None, (404, 404, 200, 404)),
    ("GET", "/api/v1/games", None, None, ANYONE),
    ("GET", "/api/v1/games?run=practice-<>", "practice", None, (404, 404, 200, 404)),
    ("GET", "/api/v1/games/<>", "game", None, ANYONE),
    ("GET", "/api/v1/games/0?run=practice-<>", "practice", None, (404, 404, 200, 404)),
    ("GET", "/data/board", None, None, ANYONE),
    ("GET", "/data/board?run=practice-<>", "practice", None, (404, 404, 404, 404)),
    ("GET", "/data/history", None, None, ANYONE),
    ("GET", "/data/replays/<>", "game", None, ANYONE),
    ("GET", "/data/replays/0?run=practice-<>", "practice", None, (404, 404, 200, 404)),
    ("GET", "/data/play", None, None, (404,) * 4),
    ("POST", "/data/play", None, {}, (404,) * 4),
    ("GET", "/data/drafts", None, None, (401, 200, 200, 403)),
    ("POST", "/data/drafts", None, {}, (401, 400, 400, 403)),
    ("GET", "/data/drafts/<>", "draft", None, (401, 404, 200, 403)),
    ("POST", "/data/tries", None, {}, (401, 400, 400, 403)),
    ("GET", "/data/tries/<>", "try", None, (401, 404, 200, 403)),
    ("GET", "/data/tries/<>", "practice", None, (401, 404, 404, 403)),
    ("GET", "/data/replays/0?run=try-<>", "try", None, (404, 404, 200, 404)),
    ("POST", "/data/uploads", None, {}, (401, 400, 400, 403)),
    ("GET", "/data/uploads/<>", "first", None, (401, 404, 200, 403)),
    ("GET", "/start", None, None, ANYONE),
    ("GET", "/play", None, None, ANYONE),
    ("POST", "/play", None, {"opponent": "nobody"}, (404,) * 4),
    ("POST", "/play/leave", None, {}, (SENT,) * 4),
    ("GET", "/play/replay", None, None, (404,) * 4),
    ("GET", "/editor", None, None, (IN, 200, 200, 403)),
    ("GET", "/kits/<>.zip", "language", None, ANYONE),
    ("GET", "/organiser/show", None, None, (IN, 403, 403, 404)),
    ("GET", "/", None, None, ANYONE),
    ("GET", "/final", None, None, ANYONE),
    ("GET", "/practice/<>", "practice", None, (IN, 404, 200, 403)),
    ("GET", "/output", None, None, (IN, 200, 200, 403)),
    ("GET", "/output?run=practice-<>", "practice", None, (IN, 404, 200, 403)),
    ("GET", "/queue", None, None, ANYONE),
    ("GET", "/rules", None, None, ANYONE),
    ("GET", "/starters/<>.zip", "language", None, ANYONE),
    ("GET", "/static/<>", "bundle", None, ANYONE),
    ("GET", "/join", None, None, ANYONE),
    ("POST", "/join", None, {"name": "x", "invite": "come in & play"}, (400,) * 4),
    ("GET", "/sign-in", None, None, ANYONE),
    ("POST", "/sign-in", None, "credentials", (403, SENT, SENT, 403)),
    ("GET", "/enter/<>", "used link", None, (403, 403, 403, SENT)),
    ("GET", "/reset/<>", "used link", None, (403,) * 4),
    ("POST", "/reset/<>", "used link", {"password": PASSWORD}, (403,) * 4),
    ("GET", "/account", None, None, (IN, 200, 200, 200)),
    ("POST", "/account/password", None, {"old": PASSWORD, "password": "x"}, (IN, 400, 400, 400)),
    ("POST", "/account/tokens", None, {}, (IN, 200, 200, 200)),
    ("GET", "/mine", None, None, (IN, 200, 200, 403)),
    ("POST", "/uploads", None, {}, (IN, 400, 400, 403)),
    ("GET", "/uploads/<>", "first", None, (IN, 404, 200, 403)),
    ("GET", "/uploads/<>/file", "first", None, (IN, 404, 200, 403)),
    ("POST", "/uploads/<>/switch", "first", {}, (IN, 404, SENT, 403)),
    ("POST", "/uploads/<>/delete", "first", {}, (IN, 404, 409, 403)),
    ("POST", "/practice", None, {"opponent": "nobody"}, (IN, 409, 404, 403)),
    ("GET", "/organiser", None, None, (IN, 403, 403, 200)),
    ("POST", "/organiser/play", None, {"action": "resume"}, (IN, 403, 403, SENT)),
    ("POST", "/organiser/invitation", None, {"invite": "come in & play"}, (IN, 403, 403, SENT)),
    ("POST", "/organiser/final", None, {"action": "publish"}, (IN, 403, 403, 409)),
    (
        "POST",
        "/organiser/participants/<>",
        "participant",
        {"action": "enable-bot"},
        (IN, 403, 403, SENT),
    ),
    ("GET", "/organiser/participants/<>/link", "participant", None, (IN, 403, 403, 200)),
    ("GET", "/organiser/participants/<>/page", "participant", None, (IN, 403, 403, 200)),
    ("GET", "/organiser/participants/<>/output", "participant", None, (IN, 403, 403, 200)),
    ("GET", "/organiser/uploads/<>", "first", None, (IN, 403, 403, 200)),
    ("GET", "/organiser/uploads/<>/file", "first", None, (IN, 403, 403, 200)),
    ("GET", "/organiser/invitations", None, None, (IN, 403, 403, 200)),
    ("GET", "/organiser/invitations.csv", None, None, (IN, 403, 403, 200)),
    ("POST", "/organiser/announcement", None, {"text": ""}, (IN, 403, 403, SENT)),
    ("POST", "/organiser/assistants", None, {}, (IN, 403, 403, SENT)),
    ("POST", "/join/as-oneself", None, {"invite": ""}, (IN, 403, 403, 403)),
    ("POST", "/organiser/uploads/<>/drop", "first", {}, (IN, 403, 403, 409)),
    ("POST", "/organiser/jobs/<>/drop", "practice", {}, (IN, 403, 403, 409)),
    ("POST", "/organiser/files", None, {"kind": "grades"}, (IN, 403, 403, SENT)),
    ("GET", "/organiser/files/<>", "grades", None, (IN, 403, 403, 200)),
    ("GET", "/organiser/files/<>", "practice", None, (IN, 403, 403, 404)),
    ("GET", "/organiser/files/<>/download", "grades", None, (IN, 403, 403, 200)),
    ("POST", "/account/tokens/<>/revoke", "token", {}, (IN, 404, SENT, 404)),
    ("DELETE", "/api/v1/tokens/current", None, None, (401, 200, 200, 200)),
    ("POST", "/sign-out", None, {}, (IN, SENT, SENT, SENT)),
]


def test_the_table_has_every_route():
    text = re.sub(r"<\w+:\w+>", "<>", (ROOT / "arena/server/urls.py").read_text())
    declared = set()
    text = text.replace(", reads_session=False", "")
    for path, handlers in re.findall(r'Route\(\s*"([^"]+)",\s*"\w+",([^)]*)\)', text):
        for place, handler in enumerate(handlers.split(",")):
            method = handler.partition("=")[0].strip() if "=" in handler else ("get", "post")[place]
            declared.add((method.upper(), path))
    assert len(declared) > 40
    assert {(method, path) for method, path, *_ in ROWS if "?" not in path} == declared


def new_token(visitor):
    return re.search(r'value="(padan_[^"]+)"', visitor.post("/account/tokens", 200).text)[1]


def test_who_may_do_what(site):
    wrong, right, organiser = site.join(), site.join(), site.organiser
    organiser.token, first = new_token(organiser), right.upload(new_code())
    new_token(right)
    site.settle()
    gaps = {
        "first": first["id"],
        "practice": right.finished(right.post("/practice", opponent="greedy")).split("/")[-1],
        "grades": organiser.finished(organiser.post("/organiser/files", kind="grades")).split("/")[
            -1
        ],
        "game": right.api("/games", bot=right.name)["games"][0]["id"],
        "token": re.search(r"tokens/(\d+)/revoke", right.get("/account").text)[1],
        "participant": re.search(r"participants/(\d+)/page", organiser.get("/organiser").text)[1],
        "used link": urlsplit(site.organiser_link).path.split("/")[-1],
        "draft": right.save_draft("pass"),
        "try": right.try_code(new_code())["id"],
        "language": "java",
        "bundle": "run.js",
    }
    seed = re.search(r'"seed_digits": "(\d+)"', (site.home / "ladder/run.json").read_text())[1]
    secrets = seed[:20], (site.home / "server/secret-key").read_text(), "argon2"
    for method, route, gap, sent, answers in ROWS:
        path = route.replace("<>", str(gaps.get(gap)))
        for visitor, wanted in zip((Visitor(site), wrong, right, organiser), answers, strict=True):
            if path == "/sign-out" and visitor is organiser:
                continue  # the other tests need its session, and its link is used
            fields = {"name": visitor.name, "password": PASSWORD} if sent == "credentials" else sent
            if method == "POST" and not path.startswith("/api/"):
                visitor.ask("POST", path, 403, data=fields)  # without the CSRF token
                response = visitor.post(path, None, **fields)
            else:
                response = visitor.ask(method, path, None, json=fields)
            is_sent_away = response.headers.get("Location", "").startswith("/sign-in")
            assert (IN if is_sent_away else response.status_code) == wanted, (
                method,
                path,
                visitor.name,
            )
            assert not any(secret in response.text for secret in secrets)
            if response.status_code >= 400 and path.startswith(("/api/", "/data/")):
                assert response.json()["error"]
    organiser.token = ""
    right.get("/mine", 303)
    right.get(f"/api/v1/submissions/{first['id']}", 401)


def test_an_assistant_reads_all_and_changes_nothing(site):
    entrant = site.join()
    upload = entrant.upload(new_code("print('<b>private words')"))
    site.organiser.post("/organiser/assistants")
    page = site.organiser.get("/organiser").text.partition('id="assistants"')[2]
    invite = re.search(r"invite=([\w-]+)", page)[1]
    assistant = Visitor(
        site, "helper", site.try_to_join("helper", invite=invite, status=201)["token"]
    )
    site.try_to_join("helper two", invite=invite, status=403)
    assistant.sign_in().send(status=403)
    site.settle()
    person = site.page_of(entrant.name)
    for path in (f"/organiser/uploads/{upload['id']}", person.replace("/page", "/output")):
        assert "&lt;b&gt;private words" in assistant.get(path).text
    for path in ("/organiser", person):
        page = assistant.get(path).text
        assert set(re.findall(r'<form method="post" action="([^"]+)', page)) <= {"/organiser/files"}
        assert "invite=" not in page
    for method, route, _, sent, _ in ROWS:
        if route.startswith("/organiser") and "/files" not in route:
            path = route.replace("<>", person.split("/")[3])
            if method == "POST":
                assistant.post(path, 403, **sent)
            elif "invitations" in route or "link" in route or "show" in route:
                assistant.get(path, 403)
    assistant.get(
        f"{assistant.finished(assistant.post('/organiser/files', kind='grades'))}/download"
    )


def test_a_cookie_changes_nothing_through_the_api(site):
    participant = site.join()
    participant.token = ""
    participant.send(status=401)
    token = participant.form_token()
    forged = {
        "headers": {"Origin": "http://elsewhere.invalid"},
        "data": {"csrfmiddlewaretoken": token},
    }
    participant.ask("POST", "/account/tokens", 403, **forged)


@pytest.mark.parametrize(
    ("method", "path", "options", "status", "said"),
    [
        ("GET", "/api/v1/nothing", {}, 404, "nothing at this address"),
        ("PUT", "/api/v1/status", {}, 405, "takes GET"),
        ("GET", "/api/v1/games?limit=0", {}, 400, "from 1 to 200"),
        ("GET", "/api/v1/games?before=" + "9" * 5000, {}, 400, "whole number"),
        ("GET", "/api/v1/games?outcome=lost", {}, 400, "needs a `bot`"),
        ("GET", "/api/v1/games?run=../server", {}, 404, "no such run"),
        ("GET", "/api/v1/games/" + "9" * 30, {}, 404, "no game"),
        ("GET", "/api/v1/status", {"headers": {"Authorization": "Bearer no"}}, 401, "unknown"),
        ("GET", "/api/v1/status", {"headers": {"Host": "elsewhere.invalid"}}, 400, "--url"),
        ("POST", "/api/v1/join", {"data": b"\xff{"}, 400, "JSON object"),
        ("POST", "/api/v1/join", {"json": {"name": 7, "password": "x"}}, 400, "$.name"),
        ("POST", "/api/v1/join", {"data": "[" * 50_000}, 400, "JSON object"),
        ("POST", "/api/v1/join", {"data": "x" * 100_000}, 413, "64 KB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_told_why(site, method, path, options, status, said):
    assert said in site.stranger.ask(method, path, status, **options).json()["error"]


def test_signing_in_leads_only_to_this_site(site):
    participant = site.join()
    for wanted, reached in {
        "/queue": "/queue",
        "//elsewhere.invalid": "/mine",
        "/\\x": "/mine",
    }.items():
        response = participant.post(
            f"/sign-in?next={wanted}", name=participant.name.upper(), password=PASSWORD
        )
        assert response.headers["Location"] == reached
