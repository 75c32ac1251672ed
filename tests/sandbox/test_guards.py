"""What `strict` forbids fails there, and works without the sandbox: as root and as anyone."""

import ctypes
import json
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.sandbox import prober
from tests.support.users import hand_over
from tests.support.workspace import WITHOUT_LANDLOCK

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="strict needs Linux"),
]


def probe(user, level):
    outside = user.base / "outside"
    for name in ("file", "to-rename", "to-delete"):
        user.write(outside / name, "secret")
    user.write("earlier/games.jsonl", "")
    user.write("prober.py", Path(prober.__file__).read_bytes())
    user.env["TEST_SECRET"] = "secret"
    bystander = user.start("999", command=[*user.prefix, "sleep"])
    with ExitStack() as stack:
        tcp, udp, unix = (
            stack.enter_context(socket.socket(*kind))
            for kind in ((), (socket.AF_INET, socket.SOCK_DGRAM), (socket.AF_UNIX,))
        )
        for server, address in (
            (tcp, ("127.0.0.1", 0)),
            (udp, ("127.0.0.1", 0)),
            (unix, f"{outside}/s"),
        ):
            server.bind(address)
        tcp.listen()
        unix.listen()
        targets = {
            "work": str(user.folder),
            "home": user.env["ARENA_HOME"],
            "outside": str(outside),
            "pid": bystander.pid,
            "tcp": tcp.getsockname()[1],
            "udp": udp.getsockname()[1],
        }
        rival = user.bot("rival")
        hand_over(user)
        user("submit", rival)
        user.play([{"path": "prober.py", "options": targets}, rival], sandbox=level)
    outcomes = json.loads(user.output("prober"))
    assert outcomes.keys() == prober.attempts(**targets).keys()
    return outcomes


def test_under_strict_every_attempt_is_refused(user):
    outcomes = probe(user, "strict")
    assert outcomes.pop("read the environment") == "KeyError"
    assert outcomes == dict.fromkeys(outcomes, "PermissionError")
    files = {
        file.name: file.read_text() for file in (user.base / "outside").iterdir() if file.is_file()
    }
    assert files == dict.fromkeys(["file", "to-rename", "to-delete"], "secret")


def test_without_the_sandbox_every_attempt_works(user):
    outcomes = probe(user, "none")
    assert outcomes == dict.fromkeys(outcomes, "worked")


REMEMBERING = """
import tempfile
hand = " ".join(map(str, sorted(sum(view.piles.values(), ()))))
theirs = " ".join(map(str, view.unseen))
if len(view.piles) == 4:
    if theirs in SEEN:
        print("remembered in memory")
    SEEN.add(hand)
    for folder in (".", tempfile.gettempdir(), os.path.dirname(__file__), SHARED):
        try:
            if os.path.exists(f"{folder}/{theirs}"):
                print("remembered in a file")
            open(f"{folder}/{hand}", "w").close()
        except OSError:
            pass
    print("dealt")
return min(view.piles)
"""


@pytest.mark.parametrize(
    ("level", "remembered"),
    [
        ("strict", set()),
        ("process", {"remembered in a file"}),
        ("none", {"remembered in a file", "remembered in memory"}),
    ],
)
def test_carrying_cards_to_another_game_on_them(user, level, remembered):
    method = "def choose_pile(self, view):\n" + "".join(
        f"    {line}\n" for line in REMEMBERING.split("\n")
    )
    bot = user.bot("elephant", top=f"SEEN, SHARED = set(), {str(user.base)!r}", methods=method)
    hand_over(user)
    user.play([bot, "greedy", "random"], games=6, sandbox=level)
    assert set(user.output("elephant").splitlines()) == {"dealt", *remembered}


LOOKING = """
    import pathlib
    for path in pathlib.Path(__file__).parent.rglob("*"):
        print(path.name)
"""


def test_a_bot_folder_shows_neither_results_nor_configs(arena):
    arena.bot("bot", top=LOOKING)
    arena.write("weights.yaml", "layers: 3")
    arena.write(".env", "TOKEN=1")
    arena.write("old.yml", "seed: 1\nbots: [a, b]".encode("utf-16"))
    arena.write("results/notes.txt", "")
    arena.write("elsewhere/games.jsonl", "")
    arena.write("elsewhere/run.json", "")
    (arena.folder / "shortcut").symlink_to("elsewhere/run.json")
    (arena.folder / "way-out").symlink_to(arena.write(arena.base / "private", ""))
    arena.play([{"name": "here", "path": "."}, "greedy"])
    assert set(arena.output("here").split()) == {"bot.py", "weights.yaml"}


def test_reading_its_own_files_leaves_no_mark(arena):
    """Their access times stay in the future, where the kernel leaves them alone."""
    look = """
        folder = os.path.dirname(__file__)
        os.listdir(folder), open("flag").read()
        print(min(os.stat(folder).st_atime, os.stat("flag").st_atime) > time.time())
    """
    arena.bot("marker/bot", top=look)
    arena.write("marker/flag", "x")
    arena("submit", "marker")
    arena.play(["marker", {"name": "by-path", "path": "marker"}])
    assert set((arena.output("marker") + arena.output("by-path")).split()) == {"True"}


def test_an_editable_install_shows_only_what_can_be_imported(arena):
    site = arena.install(
        "editable",
        "[padan_arena.bots]\neditable = editable_bot:Mine",
        {"editable_bot.py": "", "helper.py": "", "contest.yaml": "seed: 1", "notes.txt": ""},
    )
    arena.bot(site / "editable_bot", top=LOOKING)
    lister = arena.bot("lister", top=f"os.listdir({str(site)!r})")
    arena.play(["editable", "greedy", lister])
    assert set(arena.output("editable").split()) == {"editable_bot.py", "helper.py"}
    assert "PermissionError" in arena.last.stderr


def test_a_bot_holds_none_of_the_runners_memory(arena):
    search = """
        import ctypes, re
        found = set()
        for line in open("/proc/self/maps").readlines():
            span, rights = line.split()[:2]
            low, high = (int(edge, 16) for edge in span.split("-"))
            if rights.startswith("rw") and "[v" not in line:
                memory = (ctypes.c_char * (high - low)).from_address(low)
                found.update(re.findall(rb"rival-secre[t]", memory))
        print(len(found))
    """
    rival = {"name": "rival-secret", "bot": "greedy"}
    for level, found in (("strict", "0"), ("none", "1")):
        bot = arena.bot("searcher", methods="def game_over(self, view):" + search)
        arena.play([bot, rival], out=level, sandbox=level)
        assert set(arena.output("searcher", level).split()) == {found}


def test_a_bot_holds_no_descriptor_but_its_own_pipes(arena):
    count = """
        import contextlib, stat
        for fd in range(1024):
            with contextlib.suppress(OSError):
                print(stat.filemode(os.fstat(fd).st_mode)[0], end="")
    """
    arena.play([arena.bot("counting", top=count), "greedy"])
    assert arena.output("counting") == "cpppp" * 3, (
        "/dev/null and four pipes, in each of three starts"
    )


def test_without_landlock_only_the_reference_bots_run_and_never_in_silence(arena):
    arena.command = [*WITHOUT_LANDLOCK, *arena.command]
    assert len(arena.play(["greedy", "random"])) == 2
    assert "strict sandbox is not available" in arena.last.stderr
    assert json.loads((arena.folder / "run/run.json").read_text())["sandbox"] == "process"

    bots = [arena.bot("stranger", top=f"open('{arena.base}/ran', 'w')"), "greedy"]
    for words in (["run", arena.config(bots)], ["check", bots[0]], ["submit", bots[0]]):
        assert "sandbox: process" in arena(*words, status=2).stderr
    assert not (arena.base / "ran").exists()
    assert len(arena.play(bots, out="trusting", sandbox="process")) == 2


@pytest.mark.parametrize("question", [51, 64], ids=["SVE", "SME"])
def test_a_bot_may_ask_for_the_length_of_arms_vectors(arena, question):
    ask = f"ctypes.CDLL(None, use_errno=True).prctl({question}, 0, 0, 0, 0)"
    outside = ctypes.CDLL(None, use_errno=True).prctl(question, 0, 0, 0, 0), ctypes.get_errno()
    report = f"import ctypes; answer = {ask}; print(answer, answer < 0 and ctypes.get_errno())"
    arena.play([arena.bot("asker", top=report), "greedy"], variants=[{"target": 1}])
    assert arena.output("asker").split()[:2] == [
        str(outside[0]),
        str(outside[0] < 0 and outside[1]),
    ]
