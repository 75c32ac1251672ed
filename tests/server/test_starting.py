"""What `arena serve` refuses, and serving through nginx and on a cluster."""

import re
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.cluster import Cluster
from tests.support.docs import blocks
from tests.support.server import PASSWORD, Site, Visitor, after_the_check, new_code
from tests.support.workspace import WITHOUT_LANDLOCK, Workspace, needs, wait_for


@pytest.mark.slow
@pytest.mark.parametrize(
    ("config", "words", "said"),
    [
        ("sandbox: process", [], "pass --sandbox process"),
        ("sandbox: none", [], "pass --sandbox process"),
        ("contest: {uploads_per_day: lots}", [], "c.yaml:1: `uploads_per_day` must be a whole"),
        ("contest:\n  final: {games: 7}", [], "c.yaml:2: `games` must be even"),
        ("contest: {final: {schedule: swis}}", [], "Did you mean 'swiss'"),
        ("schedule: knockout", [], "under `final`"),
        ("name: x", ["--url", "https://example.org/arena"], "with no path"),
    ],
)
def test_settings_that_are_refused(arena, config, words, said):
    assert said in arena("serve", arena.write("c.yaml", config), *words, status=2).stderr
    assert not (arena.base / "home").exists()


def test_it_does_not_serve_without_landlock(tmp_path):
    arena = Workspace(tmp_path, [*WITHOUT_LANDLOCK, sys.executable, "-m", "arena"])
    assert "--sandbox process" in arena("serve", "--port", 0, status=2).stderr


def test_a_port_that_is_taken(arena):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = arena("serve", "--port", taken.getsockname()[1], status=1).stderr
    assert "already in use. Choose another" in said


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


@pytest.mark.slow
@needs("nginx")
@needs("openssl")
def test_behind_nginx_as_the_docs_say(arena, browser):
    port, folder = free_port(), arena.folder
    site = Site(arena, "--url", public := f"https://localhost:{port}", bots=[])
    assert site.invitation.startswith(f"{public}/join")
    making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    making += " -addext subjectAltName=DNS:localhost -keyout privkey.pem -out fullchain.pem"
    subprocess.run(["openssl", *making.split()], check=True, capture_output=True)
    ((_, server),) = blocks("hosting.md", "nginx")
    server = server.replace("443", f"127.0.0.1:{port}").replace("http://127.0.0.1:8000", site.url)
    server = server.replace("/etc/letsencrypt/live/arena.example.org", str(folder))
    temporary = [
        f"{one}_temp_path {folder};" for one in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    ]
    config = f"""daemon off; master_process off; pid {folder}/pid; events {{}}
        http {{ access_log off; {" ".join(temporary)}\n{server} }}"""
    arena.start("-e", "stderr", "-c", arena.write("nginx.conf", config), command=["nginx"])
    wait_for((folder / "pid").exists)

    direct, site.url = site.url, public
    participant = Visitor(site, "ann")
    arena.env["ARENA_TOKEN"] = "unused"
    refused = arena("submit", arena.write("bot.py", new_code()), "--to", public, status=1)
    assert "set SSL_CERT_FILE" in refused.stderr
    participant.session.verify = arena.env["SSL_CERT_FILE"] = str(folder / "fullchain.pem")
    participant.session.headers["Origin"] = public
    participant.post("/join", name="ann", password=PASSWORD, invite=site.invite)
    assert all(cookie.secure for cookie in participant.session.cookies)
    arena.env["ARENA_TOKEN"] = re.search(
        '"(padan_.+?)"', participant.post("/account/tokens", 200).text
    )[1]
    assert (
        "entered as ann@1"
        in arena("submit", arena.write("bot.py", new_code()), "--to", public).stdout
    )

    with browser.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        page.goto(site.invitation)
        page.fill("[name=name]", "bob")
        page.fill("[name=password]", PASSWORD)
        page.click("button:text-is('Join')")
        page.click("nav >> text=My bot")
        page.set_input_files("[type=file]", arena.write("bot.py", new_code()))
        page.click("button:text-is('Upload')")
        page.click("text=See how it does", timeout=60_000)
        page.select_option("#outcome", "any", timeout=60_000)
        page.click("#list a", timeout=60_000)
        page.wait_for_selector("#player .card")
        assert page.url.startswith(public)
    assert participant.get("/").headers["Strict-Transport-Security"]
    assert participant.ask("HEAD", "/api/v1/leaderboard").headers["ETag"]

    for guess in range(6):  # a visitor cannot choose the address that is counted
        participant.session.headers["X-Forwarded-For"] = f"192.0.2.{guess}"
        participant.sign_in("a guess", 403 if guess < 5 else 429)
    site.url, elsewhere = direct, {"X-Forwarded-For": "192.0.2.99"}
    credentials = {"name": "ann", "password": PASSWORD}
    site.stranger.ask("POST", "/api/v1/tokens", 201, json=credentials, headers=elsewhere)
    site.stop()


@needs("systemd-analyze")
def test_the_unit_in_the_docs(arena):
    ((_, text),) = blocks("hosting.md", "ini")
    unit = arena.write("arena.service", text.replace("/opt/arena/bin/arena", sys.executable))
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (checked.returncode, "arena.service" in checked.stderr) == (0, False), checked.stderr
    settings = dict(re.findall(r"^(\w+)=(.*)", text, re.MULTILINE))
    assert settings["OOMPolicy"] == "continue"
    assert f"XDG_CACHE_HOME=/var/cache/{settings['CacheDirectory']}" in settings["Environment"]


@pytest.mark.slow
def test_on_a_cluster(arena):
    pytest.importorskip("distributed")
    cluster = Cluster(arena)
    site = Site(arena, "--scheduler", cluster.address, contest={"final": {"games": 2}})
    site.join("ann").upload()
    site.wait_until(bots_due=3, games=0)
    cluster.worker("only")
    assert site.settle()["ann"]["games"] >= 4
    site.organiser.post("/organiser/final", action="start")
    site.wait_until(final="played")
    assert len(site.games("final")) == 6
    site.stop()


@pytest.mark.slow
def test_games_yield_to_pages_where_the_kernel_groups_by_session(arena):
    if not Path("/proc/self/autogroup").exists():
        pytest.skip("this kernel has no autogroups")
    site = Site(arena, contest={"games_per_bot": 100_000})
    site.join().upload(after_the_check("time.sleep(0.01)"))

    def niceness():
        with suppress(OSError):
            files = [f"/proc/{one.pid}/autogroup" for one in site.process.children(recursive=True)]
            return [Path(file).read_text().split()[-1] for file in files]

    # The background process, a worker and its fork server. A bot's request may be one too many.
    wait_for(lambda: (niceness() or []).count("10") >= 3)
    site.stop()
