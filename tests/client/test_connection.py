"""The client's calls, against loopback servers that the tests make."""

import gzip
import os
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import repeat

import pytest

from arena import ArenaError, UsageError
from arena.client import connection
from arena.client.connection import NotSignedIn, Server, Unreachable


@pytest.mark.slow
@pytest.mark.parametrize("host", ["arena.example.org", "192.0.2.1:8000", "127.0.0.1.example.org"])
def test_plain_http_to_another_machine_must_be_asked_for(host):
    with pytest.raises(UsageError, match="--insecure"):
        Server(f"http://{host}")
    assert Server(f"http://{host}", insecure=True).address == f"http://{host}"
    assert Server(f"https://{host}").address == f"https://{host}"


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1:8000", "[::1]:8000"])
def test_plain_http_to_this_machine_is_private(host):
    assert Server(f"http://{host}").address == f"http://{host}"


class Listener(BaseHTTPRequestHandler):
    """Takes a body slowly. It is also a proxy, so that a test can name a host that is not asked."""

    def do_POST(self):
        self.server.asked.append(self.path)
        left = int(self.headers["Content-Length"] or 0)
        while left:
            left -= len(self.rfile.read(min(left, 2**20)))
            time.sleep(0.1)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"token": "t", "name": "ann"}')

    do_GET = do_DELETE = do_POST

    def log_message(self, *details):
        pass


@pytest.fixture
def listener():
    with HTTPServer(("127.0.0.1", 0), Listener) as server:
        server.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**18)
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


@pytest.mark.slow
def test_no_command_sends_a_secret_in_the_open_unasked(arena, listener):
    arena.env = {key: one for key, one in arena.env.items() if "proxy" not in key.lower()}
    arena.env |= {"http_proxy": listener.url}
    url, typed = "http://arena.invalid", {"input": "ann\nher password\n"}
    for words in (["login", url], ["logout", url], ["submit", arena.bot("mine"), "--to", url]):
        assert "--insecure" in arena(*words, status=2, **typed).stderr
    assert listener.asked == []
    assert f"--to {url} --insecure" in arena("login", url, "--insecure", **typed).stdout
    arena("logout", url, "--insecure")
    assert listener.asked[-1] == f"{url}/api/v1/tokens/current"


@pytest.mark.slow
def test_an_upload_goes_on_for_as_long_as_it_makes_progress(listener, monkeypatch):
    monkeypatch.setattr(connection, "_SILENT_SECONDS", 3)
    assert Server(listener.url).post_file("/submissions", "big.zip", bytes(45 * 2**20), dict)


class Scripted(Listener):
    """Gives the server's `answer`: a status, its headers and its body in blocks."""

    def do_POST(self):
        self.server.asked.append(self.rfile.read(int(self.headers["Content-Length"] or 0)))
        status, headers, blocks = self.server.answer
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.writelines(blocks)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "kind", "says"),
    [
        ((307, {"Location": "/new/api/v1/tokens"}, []), ArenaError, "has moved to /new."),
        ((401, {}, [b'{"error": "Wrong password."}']), NotSignedIn, "Wrong password."),
        ((502, {}, [b"<html>"]), Unreachable, "is down for now"),
        ((413, {}, []), ArenaError, "no file this large"),
        ((404, {}, []), ArenaError, "no Padan Arena server: it answers 404"),
        ((200, {}, repeat(b" " * 2**16)), ArenaError, "its answer is not the API's"),
        ((200, {"Content-Encoding": "gzip"}, [gzip.compress(b"{}")]), ArenaError, "not the API's"),
    ],
)
def test_an_odd_answer_is_explained_and_nothing_is_sent_again(listener, answer, kind, says):
    listener.RequestHandlerClass, listener.answer = Scripted, answer
    with pytest.raises(kind, match=says):
        Server(listener.url).post("/tokens", {"password": "hers"}, dict)
    assert len(listener.asked) == 1


def test_a_file_may_have_any_name(listener):
    listener.RequestHandlerClass, listener.answer = Scripted, (200, {}, [b"{}"])
    Server(listener.url).post_file("/submissions", 'é"\r\n\udce9.py', b"code", dict)
    assert 'filename="é%22%0D%0A?.py"'.encode() in listener.asked[0]


def test_a_closed_port_may_answer_later():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(Unreachable, match=r"\d: Connection refused\. Check"):
            Server(f"http://127.0.0.1:{closed.getsockname()[1]}").get("/status", dict)


def test_only_another_machine_is_reached_through_the_proxy(listener, monkeypatch):
    for name in [name for name in os.environ if "proxy" in name.lower()]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", listener.url.removeprefix("http://"))
    monkeypatch.setenv("all_proxy", listener.url.replace("http", "socks5"))
    Server(listener.url).get("/status", dict)
    Server("http://arena.invalid", insecure=True).get("/status", dict)
    assert listener.asked == ["/api/v1/status", "http://arena.invalid/api/v1/status"]
