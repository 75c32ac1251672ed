"""A participant's work on a real server: joining, uploading, versions, practice and privacy."""

import json
import re
import sqlite3
import textwrap
from contextlib import closing
from pathlib import Path

import pytest

from arena.files import zip_of
from tests.support.server import (
    PASSWORD,
    Site,
    Visitor,
    after_the_check,
    new_code,
    run_sql,
    text_of,
)
from tests.support.workspace import bot_source, wait_for

pytestmark = pytest.mark.slow


def test_joining(site):
    assert site.listening.ip == "127.0.0.1"
    participant = site.join("Ian Ó")
    for name, status, said in [
        (" Ian  Ó ", 409, "is taken"),
        ("lan o", 409, "looks too much like 'Ian Ó'"),
        ("champion", 409, "is taken"),
        ("0rganiser", 409, "looks too much"),
        ("all_submissions", 400, "cannot be named"),
        ("<script>", 400, "letters, digits"),
    ]:
        assert said in site.try_to_join(name, status=status)["error"]
    assert "too common" in site.try_to_join("other", "password", status=400)["error"]
    with closing(sqlite3.connect(site.home / "server/database.sqlite")) as database:
        stored = "".join(database.iterdump())
    assert [text in stored for text in (participant.name, PASSWORD, participant.token)] == [
        True,
        False,
        False,
    ]
    assert (site.home / "server").stat().st_mode & 0o077 == 0


def test_versions_come_and_go(site):
    participant, first_code = site.join(), new_code()
    first, name = participant.upload(first_code, "../My Bot (1).py"), participant.name
    assert first["label"] == f"{name}@1"
    games = site.settle()[name]["games"]
    assert participant.upload(first_code, "My Bot (1).py", "unchanged")["label"] == f"{name}@1"
    second_code = zip_of({"wrapper/bot.py": new_code()})
    second = participant.upload(second_code, "mine.zip")
    assert site.settle()[name]["version"] == f"{name}@2"

    participant.post(f"/uploads/{first['id']}/switch")
    row = site.settle()[name]
    assert (row["version"], row["games"]) == (f"{name}@1", games)
    assert participant.get(f"/uploads/{second['id']}/file").content == second_code
    history = participant.get("/data/history", bot=name).json()
    assert re.fullmatch("1+2+1+", "".join(point["version"][-1] for point in history))

    ladder = site.games()
    practice = participant.finished(participant.post("/practice", opponent=f"{name}@2"))
    played = participant.api("/games", run=f"practice-{practice.split('/')[-1]}")["games"]
    assert [sorted(game["players"]) for game in played] == [[f"{name}@1", f"{name}@2"]] * 20
    assert site.games() == ladder

    assert participant.upload(second_code, "mine.zip")["label"] == f"{name}@3"
    participant.post(f"/uploads/{second['id']}/delete")
    participant.get(f"/uploads/{second['id']}/file", 404)
    assert [
        folder.name for folder in site.home.glob(f"submissions/{name.replace(' ', '-')}.*/2")
    ] == []


def test_the_ladder_is_an_ordinary_run(site):
    participant, arena, ladder = site.join(), site.workspace, site.home / "ladder"
    participant.upload()
    site.settle()
    assert site.stranger.api("/leaderboard") == arena.json("leaderboard", ladder)
    arena("verify", ladder)
    arena("report", ladder, "--out", "report.html")
    arena("feedback", ladder, "--out", "feedback")
    assert (
        f"{participant.name}@1"
        in (arena.folder / "feedback" / participant.name / "index.html").read_text()
    )

    logged = [game for game in site.games() if "greedy" in game["players"]][::-1]
    listed, path = [], "/api/v1/games?bot=greedy&limit=3"
    while path:
        page = site.stranger.get(path).json()
        listed, path = listed + page["games"], page["next"]
    assert [(one["id"], one["players"]) for one in listed] == [
        (one["id"], one["players"]) for one in logged
    ]
    sound = next(game for game in logged if not game["fault"])
    assert site.stranger.api(f"/games/{sound['id']}") == sound
    tag = site.stranger.get("/api/v1/leaderboard").headers["ETag"]
    site.stranger.ask("GET", "/api/v1/leaderboard", 304, headers={"If-None-Match": tag})


def test_only_its_author_sees_what_a_bot_says(site):
    author, rival = site.join(), site.join()
    author.upload(after_the_check("print('my <b>plan</b>'); raise ValueError('my <b>trick</b>')"))
    rival.upload()
    site.settle()
    number = site.stranger.api("/games", bot=author.name, outcome="fault")["games"][0]["id"]
    practice = rival.finished(rival.post("/practice", opponent=author.name))
    run = f"run=practice-{practice.split('/')[-1]}"
    public = [
        f"/api/v1/games/{number}",
        f"/api/v1/games?bot={author.name}",
        f"/data/replays/{number}",
    ]
    for path in public:
        for reader in (author, site.organiser):
            assert "my <b>trick</b>" in reader.get(path).text
    assert "my &lt;b&gt;plan" in author.get("/output").text
    public += ["/", "/api/v1/leaderboard", "/data/board", "/queue"]
    seen = [visitor.get(path) for path in public for visitor in (site.stranger, rival)]
    own = [
        practice,
        "/output",
        f"/output?{run}",
        f"/api/v1/games/0?{run}",
        f"/data/replays/0?{run}",
    ]
    seen += map(rival.get, [*own, f"/api/v1/games?{run}"])
    report = site.organiser.finished(site.organiser.post("/organiser/files", kind="report"))
    for response in [*seen, site.organiser.get(f"{report}/download")]:
        assert not re.search("my .{3,12}(plan|trick)|ValueError", response.text), response.url
    assert rival.api(f"/games/{number}")["fault"]["detail"] == ""

    author.upload()
    site.settle()
    assert re.search(rf"{author.name}@1 in game \d+ my <b>plan", text_of(author.get("/output")))


def test_no_bot_or_build_can_read_the_home(site):
    victim, spy = site.join(), site.join()
    victim.upload()
    patterns = "server/*.sqlite server/secret-key */run.json server/uploads/*/* sub*/*/*/code/*"
    files = [
        next(path for path in site.home.glob(one) if path.is_file()) for one in patterns.split()
    ]
    targets = [*map(str, [*files, site.workspace.folder / "contest.yaml"])]
    look = f"""
        def look():
            found = []
            for path in {targets!r}:
                try:
                    found.append(open(path, "rb").read(9) and "read")
                except PermissionError:
                    found.append("denied")
            return " ".join(found)
        """
    say = "if self.is_new: self.is_new = print('bot:', look(), 'build:', BUILT.read_text())"
    look = textwrap.dedent(look)
    top = f"{look}\nimport pathlib\nBUILT = pathlib.Path(__file__).with_name('built.txt')"
    files = {
        "bot.py": bot_source(say, top, "is_new = True"),
        "prepare.py": f"{look}\nopen('built.txt', 'w').write(look())",
        "padan-bot.toml": 'build = ["python", "prepare.py"]',
    }
    spy.upload(zip_of(files), "spy.zip")
    site.settle()
    denied = " ".join(["denied"] * len(targets))
    assert f"bot: {denied} build: {denied}" in text_of(spy.get("/output"))


def test_no_path_or_url_of_a_participant_is_opened(site):
    participant, own_file = site.join(), site.workspace.write("private.txt", "private-line")
    for line in (f"tool @ git+{site.url}/tool.git", f"{site.url}/tool.whl", f"-r {own_file}"):
        files = {"bot.py": new_code(), "requirements.txt": line}
        reason = participant.upload(zip_of(files), "bot.zip", "refused")["reason"]
        assert re.search("from the package index, put its wheel|not among the bot's files", reason)
    participant.ask(
        "POST", "/api/v1/submissions", 400, data={"file": str(own_file), "url": site.url}
    )
    refused = participant.upload("import padan_bots\n" + new_code(), status="refused")
    assert "reference bot" in refused["reason"]
    assert str(site.home) not in json.dumps(participant.upload(b"text", "notes", "refused"))


def test_the_command_line(site):
    arena, participant = site.workspace, site.join()
    arena.write_all(
        {"mine/bot.py": new_code(), "mine/.env": "secret", "broken.py": bot_source("1 / 0")}
    )
    assert "arena login" in arena("submit", "mine", "--to", site.url, status=2).stderr
    login = "login", site.invitation, "--name", participant.name
    assert "password is wrong" in arena(*login, input="wrong\n", status=1).stderr
    arena(*login, input=f"{PASSWORD}\n")
    (kept,) = (arena.base / "settings").glob("*/tokens/*")
    assert kept.stat().st_mode & 0o077 == 0
    printed = arena("submit", "mine", "--to", site.url).stdout
    assert "ok    repeats itself" in printed
    assert printed.endswith(f"mine entered as {participant.name}@1\n")
    assert b".env" not in next(site.home.glob("server/uploads/*/mine.zip")).read_bytes()

    there = arena("submit", "broken.py", "--to", site.url, status=1).stderr
    assert (
        there
        == arena("submit", "broken.py", "--config", "contest.yaml", "--dry-run", status=1).stderr
    )
    assert site.settle()[participant.name]["version"] == f"{participant.name}@1"
    assert (
        "does not go with --to"
        in arena("submit", "mine", "--to", site.url, "--dry-run", status=2).stderr
    )

    token = kept.read_text()
    arena("logout", site.url)
    Visitor(site, token=token).send(status=401)
    arena.env["ARENA_TOKEN"] = participant.token
    (row,) = arena.json("submit", "mine", "--to", site.url)["submissions"]
    del arena.env["ARENA_TOKEN"]
    assert (row["status"], row["label"]) == ("unchanged", f"{participant.name}@1")


def test_the_organiser_disables_and_resets(site):
    participant = site.join()
    participant.upload()
    games = site.settle()[participant.name]["games"]
    site.change_participant(participant, "disable-bot")
    assert participant.name not in site.settle()
    site.change_participant(participant, "enable-bot")
    assert site.settle()[participant.name]["games"] == games

    site.change_participant(participant, "disable-account")
    assert participant.name not in site.settle()
    participant.get("/mine", 303)
    participant.send(status=403)
    participant.sign_in(status=403)
    site.change_participant(participant, "enable-account")
    participant.sign_in()

    link = site.reset_link(participant)
    participant.get("/mine", 303)
    participant.send(status=401)
    participant.sign_in(status=403)
    participant.get(link.replace("reset", "enter"), 403)
    participant.post(link, password="quite another password")
    participant.get("/mine")
    site.stranger.post(link, 403, password="a third password")


def test_purging_a_version_deletes_the_servers_copy_too(site):
    def holders():
        files = filter(Path.is_file, site.home.rglob("*"))
        return [file for file in files if b"to be forgotten" in file.read_bytes()]

    participant = site.join()
    first = participant.upload(new_code(top="'to be forgotten'"))
    second = participant.upload()
    site.settle()
    assert any("uploads" in file.parts for file in holders())
    wait_for(
        lambda: not site.workspace("withdraw", first["label"], "--purge", status=None).returncode
    )
    assert holders() == []
    participant.get(f"/uploads/{first['id']}/file", 404)
    participant.get(f"/uploads/{second['id']}/file")
    participant.get("/mine")


def test_nobody_inherits_the_words_of_a_house_bot_that_has_gone(arena):
    house = arena.bot("heron", "print('house plan'); raise ValueError('house trick')")
    site = Site(arena, bots=[house, "random"])
    # Two bots have met equally often, and a ladder's are provisional even so.
    assert [row["provisional"] for row in site.settle().values()] == [True, True]
    site.stop()
    site.configure(bots=["random"])
    site.start()
    assert "is taken" in site.try_to_join("heron", status=409)["error"]
    # Release 1.1 let them join.
    heir = site.join("egret")
    run_sql(
        site.home,
        "UPDATE server_account SET name = 'heron', bot = 'heron', key = 'heron' WHERE id > 1",
    )
    paths = "/output", "/api/v1/games", "/api/v1/games/0", "/data/replays/0"
    assert "house" not in "".join(heir.get(path).text for path in paths)
    heir.upload(after_the_check("print('own plan'); raise ValueError('own trick')"))
    site.settle()
    seen = "".join(heir.get(path).text for path in paths)
    assert [text in seen for text in ("house", "own plan", "own trick")] == [False, True, True]
    assert {one["version"] for one in heir.get("/data/history", bot="heron").json()} == {"heron@1"}
    site.stop()
    site.configure(bots=[house])
    assert "another `name`" in arena("serve", "contest.yaml", "--port", 0, status=2).stderr


def test_a_refused_upload_shows_what_it_printed(site):
    participant = site.join()
    for code in (
        new_code("print('<b>so far</b>'); 1 / 0"),
        new_code(top="print('<b>so far</b>'); x"),
    ):
        refused = participant.upload(code, status="refused")
        assert refused["steps"][-1]["output"] == "<b>so far</b>"
        assert "The last that it printed: <b>so far</b>" in participant.read(
            f"/uploads/{refused['id']}"
        )


def test_a_version_has_its_options_and_a_note_that_only_its_side_reads(site):
    arena, participant, other = site.workspace, site.join(), site.join()
    arena.write("tuned.py", new_code(methods="def __init__(self, depth): print('depth', depth)"))
    arena.env["ARENA_TOKEN"] = participant.token
    for depth, status in ((2, "entered"), (2, "unchanged"), (3, "entered")):
        words = "--set", f"depth={depth}", "--note", "<i>deeper</i>"
        (row,) = arena.json("submit", "tuned.py", "--to", site.url, *words)["submissions"]
        assert row["status"] == status
    del arena.env["ARENA_TOKEN"]
    site.settle()
    assert "depth 3" in participant.sign_in().read("/output")
    assert "&lt;i&gt;deeper&lt;/i&gt;" in participant.get("/mine").text
    assert "depth=2" in participant.read("/mine")
    for path in ("/", "/queue", "/api/v1/leaderboard"):
        assert "deeper" not in other.sign_in().get(path).text
    for fields in ({"options": "[1]"}, {"options": "{"}, {"note": "x" * 201}):
        files = {"file": ("bot.py", new_code())}
        other.ask("POST", "/api/v1/submissions", 400, files=files, data=fields)
