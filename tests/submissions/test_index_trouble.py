"""A package index that fails is the machine's trouble. Each index here is a loopback server."""

import json
import os
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

import arena as api
from arena.building import libraries
from tests.support.packages import wheel

QUICK = "--variant", "{target: 1}"
FILE, WHEEL = wheel("tactics", {"tactics.py": f"V = '{os.urandom(20_000).hex()}'"})


class Index(BaseHTTPRequestHandler):
    def do_GET(self):
        server, is_wheel = self.server, self.path.endswith(".whl")
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                server.commands.add(" ".join(process.cmdline()))
        place, fault = server.trouble
        fault = fault if (place == "wheel") == is_wheel else None
        if self.path.startswith("/empty/"):
            fault = 404
        if isinstance(fault, int):
            return self.send_error(fault)
        content = WHEEL if is_wheel else f'<a href="{FILE}">{FILE}</a>'.encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        if fault != "cut with no length":
            self.send_header("Content-Length", len(content))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content[: len(content) // 2] if fault else content)
        return None

    do_HEAD = do_GET

    def log_message(self, *details):
        pass


@pytest.fixture
def index(arena):
    arena.bot("class/Ann Lee/bot", top="import tactics")
    arena.write("class/Ann Lee/requirements.txt", "tactics")
    with ThreadingHTTPServer(("127.0.0.1", 0), Index) as server:
        server.trouble, server.commands = ("", None), set()
        arena.env = {k: one for k, one in arena.env.items() if not k.startswith(("PIP_", "UV_"))}
        arena.env |= {
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": f"http://me:open-sesame@127.0.0.1:{server.server_port}",
            "UV_HTTP_RETRIES": "0",
        }
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


@pytest.mark.slow
@pytest.mark.parametrize(
    "trouble",
    [
        *(("page", status) for status in (401, 403, 503)),
        *(("wheel", fault) for fault in (403, 503, "cut", "cut with no length")),
    ],
    ids=str,
)
def test_it_stops_the_work_and_nothing_is_recorded_against_anyone(arena, index, trouble):
    index.trouble = trouble
    for words in (["submit", "--class", "class"], ["check", "class/Ann Lee"]):
        done = arena(*words, *QUICK, status=1)
        assert "no fault of the bot's" in done.stderr
        assert "refused" not in done.stdout
        assert "open-sesame" not in done.stderr
    (student,) = json.loads((arena.base / "home/class.json").read_text())["students"]
    assert student["last"] is None
    index.trouble = "", None
    assert "1 entered" in arena("submit", "--class", "class", *QUICK).stdout


@pytest.mark.slow
@pytest.mark.parametrize("empty", ["PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"])
def test_one_of_several_indexes_that_refuses_us_is_noticed(arena, index, empty):
    url = arena.env["PIP_EXTRA_INDEX_URL"] = arena.env["PIP_INDEX_URL"]
    arena.env[empty] = f"{url}/empty"
    for status, verdict in ((401, "no fault of"), (403, "no fault of"), (404, "Check its name")):
        index.trouble = "page", status
        assert verdict in arena("submit", "class/Ann Lee", *QUICK, status=1).stderr


def test_an_install_that_takes_too_long_is_the_indexs_fault(arena, index, monkeypatch):
    for name in ("PIP_CONFIG_FILE", "PIP_INDEX_URL"):
        monkeypatch.setenv(name, arena.env[name])
    monkeypatch.setattr(libraries, "_INSTALL_SECONDS", -1)
    with pytest.raises(libraries.IndexFailure, match="no fault of the bot's"):
        api.submit("class/Ann Lee")


def test_a_library_that_a_sound_index_lacks_is_the_bots_fault(arena, index):
    index.trouble = "page", 404
    assert "1 refused" in arena("submit", "--class", "class", *QUICK, status=1).stdout


@pytest.mark.slow
def test_an_install_shows_no_password_keeps_no_cache_and_obeys_no_folder_above(arena, index):
    arena.write(arena.base / "uv.toml", "offline = true")
    arena.env["UV_CACHE_DIR"] = str(arena.write("a file", "") / "cache")
    arena("submit", "class/Ann Lee", *QUICK)
    del arena.env["UV_CACHE_DIR"]
    arena.env["XDG_CACHE_HOME"] = str(arena.base / "caches")
    arena("submit", "class/Ann Lee", *QUICK)
    assert any("pip install" in command for command in index.commands)
    assert not any("open-sesame" in command for command in index.commands)
    assert not (arena.base / "caches/uv").exists()
    assert list((arena.base / "tmp").iterdir()) == []
