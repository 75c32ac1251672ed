"""Dependencies, as pip takes them. Every index here is a folder or a loopback server."""

import hashlib
import json
import os
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from arena.building import pip_settings
from tests.support.packages import wheel, with_backend
from tests.support.workspace import bot_source, needs

pytestmark = pytest.mark.slow

QUICK = "--variant", "{target: 1}"


@pytest.fixture(autouse=True)
def no_settings(arena):
    arena.env = {key: one for key, one in arena.env.items() if not key.startswith(("PIP_", "UV_"))}
    arena.env |= {"PIP_CONFIG_FILE": os.devnull, "UV_CACHE_DIR": str(arena.base / "cache")}
    arena.env["PIP_INDEX_URL"] = publish(arena, "index", "tactics", "1")


def publish(arena, index, name, version):
    file, content = wheel(name, {f"{name}.py": f"V = {version[0]}"}, version)
    folder = arena.write(f"{index}/{name}/{file}", content).parent
    links = [f'<a href="{one.name}">{one.name}</a>' for one in folder.glob("*.whl")]
    arena.write(folder / "index.html", "".join(links))
    return folder.parent.as_uri()


def hand_in(arena, requirements, top="import tactics; assert tactics.V == 1"):
    arena.bot("ace/bot", top=top)
    arena.write("ace/requirements.txt", requirements)
    return arena.submitted("./ace", *QUICK)


@contextmanager
def serving(folder, tls=None):
    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            server.asked.append((self.path, self.headers["Authorization"]))
            self.path = "/" + self.path.split("/", 3)[3] if "://" in self.path else self.path
            super().do_GET()

        def log_message(self, *details):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.asked, server.address = [], f"127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("arena_line", "is_named"),
    [
        ("padan-arena==1.0.0", True),
        ("padan_arena @ file:///C:/Users/me/padan-arena", True),
        ("-e git+https://example.invalid/arena.git@1a2b3c#egg=padan_arena", True),
        (
            "# Editable install with no version control (padan-arena==1.0.0)\n-e /home/me/arena",
            False,
        ),
    ],
)
def test_pip_freeze(arena, arena_line, is_named):
    def frozen():
        return hand_in(arena, "\r\n".join(lines).encode("utf-16"), "import tactics, trueskill")

    for name, version in (("click", "8.2.0"), ("uv", "0.8.0")):
        publish(arena, "index", name, version)
    lines = ["click==8.2.0", arena_line, "pywin32==306", "trueskill==0.4.5", "uv==0.8.0"]
    lines.append("tactics @ file:///croot/tactics_17/work")
    if not is_named:
        assert "line 3: a dependency is given by location" in frozen()["reason"]
        lines[1] = ""
    assert "line 6: tactics is given by location" in frozen()["reason"]
    lines[-1] = "tactics"
    assert "line 3: pywin32==306 is not in the package index" in frozen()["reason"]
    del lines[2]
    assert frozen()["status"] == "entered"


def test_hashes_continued_lines_comments_and_included_files(arena):
    digest = hashlib.sha256(next(arena.folder.rglob("*.whl")).read_bytes()).hexdigest()
    publish(arena, "index", "tactics", "2")
    pinned = "# all\ntactics==1 \\\n    --hash=sha256:{} \\\n    --hash=sha256:{}\n    # via me\n"
    assert hand_in(arena, pinned.format("0" * 64, digest))["status"] == "entered"
    reason = hand_in(arena, pinned.format("0" * 64, "1" * 64))["reason"]
    assert reason.startswith("requirements.txt, line 2: tactics==1 does not match its hashes")
    arena.write("ace/more/base.txt", "tactics  # for all\nabsent; os_name == 'nt'\n-r base.txt")
    arena.write("ace/pins.txt", "tactics<2\nabsent==1")
    row = hand_in(arena, "-i https://example.invalid\n-e .\n-r more/base.txt\n-c pins.txt")
    assert (row["status"], "line 1 names another source" in row["notes"][0]) == ("entered", True)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("sklearn", "Write scikit-learn in its place"),
        ("random", "needs no installing"),
        ("absent", "not in the package index"),
        ("tactics==7", "no such version"),
        ("pip install tactics", "is no requirement"),
        ("-r ../../../../../secret.txt", "not among the bot's files"),
        ("own @ git+file:///private", "given by location"),
        ("git+ssh://git@example.invalid/private.git#egg=own", "given by location"),
        ("../own.whl", "given by location"),
    ],
)
def test_a_bad_line_is_named(arena, line, said):
    reason = hand_in(arena, f"# mine\n{line}\n")["reason"]
    assert reason.startswith("requirements.txt, line 2")
    assert said in reason


def test_a_wheel_among_the_bots_own_files(arena):
    for needs_of_own, status in (["tactics"], "entered"), (["x @ file:///x.whl"], "refused"):
        file, content = wheel("own", {"own.py": "import tactics"}, needs=needs_of_own)
        arena.write(f"ace/libs/{file}", content)
        assert hand_in(arena, f"./libs/{file}", "import own")["status"] == status


@needs("git")
def test_a_git_dependency_is_fetched_without_the_organisers_passwords(arena):
    def git(words):
        identity = "-c", "user.name=test", "-c", "user.email=test@localhost"
        return subprocess.check_output(["git", *identity, *words.split()], cwd="repo", text=True)

    with_backend(arena, "pass", wheel("own", {"own.py": "import tactics"}, needs=["tactics"]))
    (arena.folder / "ace").rename("repo")
    for words in ("init -q", "add .", "commit -qm works", "rm -q backend.py", "commit -qm breaks"):
        git(words)
    git("update-server-info")
    commit = git("rev-parse --short HEAD~").strip()
    arena.write(".gitconfig", "[http]\nextraHeader = Authorization: secret")
    arena.env["HOME"] = str(arena.folder)
    with serving(arena.folder) as server:
        url = f"git+http://{server.address}/repo/.git"
        for line in (f"{url}@{commit}#egg=own", f"own @ {url}@{commit}"):
            assert hand_in(arena, line, "import own")["status"] == "entered"
        assert hand_in(arena, url)["reason"].startswith("requirements.txt, line 1: The build")
    assert {password for _, password in server.asked} == {None}


def test_an_extra_index_is_merged_with_the_main_one(arena):
    arena.env["PIP_EXTRA_INDEX_URL"] = publish(arena, "extra", "tactics", "0")
    assert hand_in(arena, "tactics")["status"] == "entered"
    assert hand_in(arena, "tactics==0", "import tactics; assert not tactics.V")["label"]


def test_pips_files_sections_and_environment_in_their_order(arena, monkeypatch):
    def setting():
        return pip_settings.uv_environment(arena.folder)["UV_INDEX_URL"].removeprefix("https://")

    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    for name in ("XDG_CONFIG_DIRS", "XDG_CONFIG_HOME", "HOME"):
        monkeypatch.setenv(name, str(arena.folder / name))
    for file in ("XDG_CONFIG_DIRS/pip", "HOME/.pip", "XDG_CONFIG_HOME/pip"):
        arena.write(f"{file}/pip.conf", f"[install]\nindex_url = https://{file}")
        assert setting() == file
    monkeypatch.setenv("PIP_CONFIG_FILE", str(arena.write("x", "[global]\nindex-url=https://x")))
    assert setting() == "XDG_CONFIG_DIRS/pip", "the user's files are skipped; [install] wins"
    monkeypatch.setenv("PIP_INDEX_URL", "https://environment")
    assert setting() == "environment"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_pips_file_as_notepad_saves_it(arena, monkeypatch, encoding):
    file = arena.write("pip.conf", "[install]\r\nproxy = http://school\r\n".encode(encoding))
    monkeypatch.setenv("PIP_CONFIG_FILE", str(file))
    monkeypatch.delenv("PIP_PROXY", raising=False)
    assert pip_settings.uv_environment(arena.folder)["HTTP_PROXY"] == "http://school"


def configure(arena, settings):
    del arena.env["PIP_INDEX_URL"]
    arena.env = {key: one for key, one in arena.env.items() if "proxy" not in key.lower()}
    # The machine's own pip.conf is read too, so every location is replaced here.
    own = f"extra-index-url = {arena.folder}/none\nfind-links = {arena.folder}/none"
    arena.env["PIP_CONFIG_FILE"] = str(arena.write("pip.conf", f"[install]\n{settings}\n{own}"))


def test_pips_proxy(arena):
    with serving(arena.folder) as proxy, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        index = f"http://127.0.0.1:{closed.getsockname()[1]}/index"
        configure(arena, f"index-url = {index}\nproxy = http://{proxy.address}")
        assert hand_in(arena, "tactics")["status"] == "entered"
    assert proxy.asked[0][0] == f"{index}/tactics/"


@needs("openssl")
@pytest.mark.parametrize("variable", ["", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"])
def test_pips_certificate(arena, variable):
    make = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -days 2"
    for words in (
        "-subj /CN=school -keyout ca.key -out ca.pem",
        "-subj /CN=mirror -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key "
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{make} {words}".split(), check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    with serving(arena.folder, tls) as mirror:
        arena.env |= {variable: "ca.pem"} if variable else {}
        cert = "" if variable else "cert = ca.pem"
        configure(arena, f"index-url = https://{mirror.address}/index\n{cert}")
        assert hand_in(arena, "tactics")["status"] == "entered"


def test_without_the_index_a_check_goes_on_and_a_refusal_blames_the_machine(arena):
    arena.bot("ace/bot")
    arena.write("ace/requirements.txt", "tactics")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        index = f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}"
        arena.env |= {"PIP_INDEX_URL": index, "UV_HTTP_RETRIES": "0"}
        assert "installation is untested" in arena("check", "ace", *QUICK).stdout
        said = arena("submit", "ace", status=1).stderr
    assert "no fault of the bot's" in said
    assert "secret" not in said


def install_editable(arena, name, files, entry_points=""):
    site = arena.install(name, entry_points, files)
    origin = {"url": site.as_uri(), "dir_info": {"editable": True}}
    arena.write(site / f"{name}-1.0.dist-info/direct_url.json", json.dumps(origin))
    return site


def test_editable_libraries_are_seen_and_the_folder_around_them_is_not(arena):
    install_editable(arena, "deeper", {"deeper.py": "V = 5"})
    files = {"mylib/__init__.py": "from deeper import V", "rival.py": "", "seed.txt": ""}
    site = install_editable(arena, "mylib", files)
    bot = arena.bot("user", top="import mylib; print(mylib.V)")
    spies = arena.bot("spy", top="import rival"), arena.bot("lister", top=f"os.listdir('{site}')")
    arena.play([bot, "greedy", *spies])
    assert set(arena.output("user").split()) == {"5"}
    assert {name for game in arena.games() for name in game["players"]} == {"user", "greedy"}

    assert "editable mylib and deeper" in arena.submitted(bot, *QUICK)["notes"][0]
    arena.write(site / "mylib/__init__.py", "V = 6")
    arena.play(["user", "greedy"], out="stored")
    assert set(arena.output("user", "stored").split()) == {"5"}


def test_a_submission_gets_no_copy_of_an_editable_bot(arena):
    entry = "[padan_arena.bots]\nanswer = answer:Mine"
    install_editable(arena, "answer", {"answer.py": bot_source()}, entry)
    arena.write("thief.py", "from answer import Mine")
    assert "editable project that declares a bot" in arena.submitted("thief.py")["reason"]


def test_a_library_that_only_this_machine_may_have_is_noted(arena):
    (note,) = hand_in(arena, "", "import numpy, yaml")["notes"]
    assert note.startswith("It imports pyyaml from this machine")
