"""An author's day on a laptop."""

import json
import shlex
import socket
from contextlib import suppress

import psutil
import pytest

from tests.support.docs import blocks, file_of
from tests.support.laptops import WINDOWS_PYTHON
from tests.support.packages import zipped
from tests.support.server import PASSWORD, Site
from tests.support.workspace import SHORT, alive, bot_source, needs, wait_for, without_times

pytestmark = pytest.mark.slow

QUICK = "--variant", "{target: 3}"
on_windows = pytest.mark.skipif(not WINDOWS_PYTHON, reason="`make test-windows` runs this")


@pytest.fixture
def own(laptop):
    laptop("trust", ".")
    return laptop


@on_windows
def test_two_commands_lead_from_a_kit_to_a_verdict(wine):
    assert "60 of 60" in wine.first_commands.stdout


def test_the_tutorial(laptop):
    printed = ""
    for language, text in blocks("tutorial.md"):
        for line in text.splitlines() if language == "sh" else ():
            done = laptop(*shlex.split(line)[1:])
            printed += done.stdout
            assert "Warning" not in done.stderr
        if file := file_of(text):
            laptop.write(file, text.replace("\n", "\r\n"))
    for line in ("trumper is ready to play", "entered as trumper@1", ",trumper,", "report.html"):
        assert line in printed
    assert "Not checked: " in printed
    assert "stronger than greedy" in printed


def test_a_seed_gives_the_games_that_it_gives_on_linux(own, arena):
    source = bot_source("return self.rng.choice(list({*view.legal}))")
    champion = {"bot": "champion", "options": {"effort": 0.1}}
    runs = []
    for machine in (own, arena):
        machine.write_all({"mine/bot.py": source, "mine/data/table.txt": "1"})
        bots = ["./mine", "random", "counter", champion]
        games = machine.play(bots, games=4, variants=[{"target": 20}], workers=2)
        record = json.loads((machine.folder / "run/run.json").read_text())
        runs.append((without_times(games), record["bots"]))
    assert runs[0] == runs[1]
    assert [game["fault"] for game in runs[0][0]] == [None] * 24
    assert b"\r" not in own.log()


def test_a_bot_has_a_process_and_limits_of_its_own(own):
    spin = "end = time.process_time() + {}\nwhile time.process_time() < end: pass"
    bots = {
        "loop": ("while True: pass", "timeout", "of CPU on one move"),
        "slow": (spin.format(0.6), "timeout", "of CPU on one move"),
        "sleepy": ("time.sleep(600)", "timeout", "sleeping or waiting"),
        "hog": ("self.kept = b'x' * 2**28; time.sleep(1)", "memory", "memory_mb is 100"),
        "gone": ("print('bye'); os._exit(3)", "crash", "status 3. Its last output:\nbye"),
        "wrong": ("1 / 0", "crash", 'File "wrong.py", line 6'),
        "steady": (spin.format(0.1), None, ""),
    }
    files = [own.bot(name, play) for name, (play, _, _) in bots.items()]
    settings = {"schedule": "gauntlet", "challengers": ["greedy"], "variants": SHORT, "workers": 2}
    games = own.play([*files, "greedy"], limits={"move_ms": 400, "memory_mb": 100}, **settings)
    assert len(games) == 2 * len(bots)
    for game in games:
        (name,) = set(game["players"]) - {"greedy"}
        fault = game["fault"] or {"kind": None, "detail": ""}
        assert (fault["kind"], bots[name][2] in fault["detail"]) == (bots[name][1], True), fault


def test_the_other_commands(own):
    crash = "if self.rng.random() < self.risk: print('♥'); raise KeyError('late')"
    own.bot("mine", crash, methods="def __init__(self, risk=0.0): self.risk = risk")
    words = "mine.py", "greedy", *QUICK, "--set-a", "risk=0.3", "--out", "first try"
    said = own("compare", *words, "--games", 4).stderr
    command = next(line for line in said.splitlines() if "arena ask" in line)
    asked = own(*shlex.split(command)[1:], status=1).stdout
    assert "♥" in asked
    assert "KeyError: 'late'" in asked
    assert "It did the same in the game." in asked
    assert own.json("resume", "first try", "--max-games", 8)["games"] == 8
    assert "takes pile 0" in own("replay", "first try", 0).stdout
    assert "counter plays KH" in own("ask", "counter", "trump=H hand=AS,KH,9H led=TH").stdout
    assert "You left" in own("play", "mine.py", input="1\nquit\n").stdout
    tuned = own.json(
        "tune", "mine.py", "--param", "risk=0,0.001", "--budget", 200, *QUICK, "--workers", 1
    )
    assert tuned["games"] >= 50
    unsandboxed = own.json("compare", own.bot("loop", "while True: pass"), "greedy",
                           "--sandbox", "none", "--games", 2, "--move-ms", 100)  # fmt: skip
    assert unsandboxed["faults"] == [2, 0]
    own.write("mine.zip", zipped({"bot.py": bot_source()}))
    own("trust", "mine.zip")
    own("check", "mine.zip", *QUICK)


def test_logging_in_and_uploading(laptop, arena):
    site = Site(arena)
    participant = site.join()
    laptop("new", "mine")
    laptop("login", site.url, "--name", participant.name, input=f"{PASSWORD}\r\n")
    printed = laptop("submit", "mine", "--to", site.url, "--note", "from Zoë").stdout
    assert f"entered as {participant.name}@1" in printed
    assert "from Zoë" in participant.sign_in().read("/mine")
    site.stop()


REFUSED = {
    "a process": ("import subprocess; subprocess.run([sys.executable, '-V'])", "cannot start proc"),
    "a pool": ("import multiprocessing; multiprocessing.Pool(1)", "cannot start processes"),
    "the network": ("import socket; socket.create_connection(('127.0.0.1', PORT))", "no network"),
    "another's file": ("open(OUTSIDE)", "can read the files that it came with"),
    "its own file": ("open('data/table.txt', 'w')", "write files of other names"),
    "capitals": ("open('data/Table.txt')", "FileNotFoundError"),
    "a backslash": ("os.path.exists('data\\\\table.txt')", "Write the path with /"),
    "one in a pattern": ("import glob; glob.glob('data\\\\*.txt')", "Write the path with /"),
    "a module of Windows": ("import msvcrt", "Remove that import"),
    "a reference bot": ("__import__('padan' + '_bots.greedy')", "loads a reference bot"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_check_catches_what_a_contest_would_refuse(own, case):
    line, mend = REFUSED[case]
    outside = str(own.write("notes.txt", "x"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        top = line.replace("OUTSIDE", repr(outside)).replace("PORT", str(listener.getsockname()[1]))
        own.write_all({"mine/bot.py": bot_source(top=top), "mine/data/table.txt": "1"})
        own.write("contest.yaml", "variants: [{target: 1}]")
        result = own.json("check", "./mine", "--config", "contest.yaml", status=1)
    assert mend in result["reason"]
    assert "bot.py, line 3" in result["reason"]
    assert "padan-" not in result["steps"][-1]["failure"].replace(str(own.base), "")


@pytest.mark.index
def test_check_passes_what_a_contest_would_take(own):
    top = """
    import asyncio, pathlib, shutil, sqlite3, tempfile, numpy, six
    assert six.__version__ == "1.16.0"
    os.system("cls")
    asyncio.run(asyncio.sleep(0))
    assert open(os.path.join("data", "table.txt")).read() == "é"
    shutil.copy(pathlib.Path(__file__).parent / "data/table.txt", "copy.txt")
    shutil.copy("first.txt", "second.txt")
    open("copy.txt", "a").write("2"), tempfile.TemporaryFile().write(b"3")
    """
    files = {"bot.py": bot_source(top=top), "data/table.txt": "é", "first.txt": ""}
    own.write_all({f"mine/{name}": text for name, text in files.items()})
    own.write("mine/requirements.txt", "six==1.16.0\r\n")
    (note,) = own.json("check", "./mine", *QUICK)["notes"]
    assert "Not checked" in note


@needs("node")
@needs("g++")
@pytest.mark.skipif(bool(WINDOWS_PYTHON), reason="Wine has no compiler")
@pytest.mark.parametrize("language", ["javascript", "cpp"])
def test_other_languages(laptop, language):
    laptop("new", "mine", "--language", language)
    assert "Not checked: that the bot keeps" in laptop("check", "./mine", *QUICK).stdout


def test_a_killed_run_leaves_no_process_and_resumes(own):
    stuck = own.bot("stuck", "time.sleep(0.01)")
    config = own.config([stuck, "greedy", "random"], games=20, variants=SHORT, workers=2)
    before = set(psutil.pids())
    # Wine's Python cannot start with a file as its standard error.
    running = own.start(
        "run", config, "--out", "run", command=["sh", "-c", '"$@" 2>&1 | cat', "sh", *own.command]
    )
    wait_for(own.logged, 120)
    assert "Another process is writing" in own("resume", "run", status=1).stderr
    started = [one for one in psutil.process_iter() if one.pid not in before and _is_in(one, own)]
    assert len(started) >= 5, "the runner, two workers and their bots"
    for process in (running, *(one for one in started if "run" in one.cmdline())):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_for(lambda: not alive(started))
    own("resume", "run")
    assert [game["fault"] for game in own.games()] == [None] * 60


def _is_in(process, workspace):
    """Whether the test started it. Under Wine a process does not descend from its starter."""
    try:
        home = process.environ().get("ARENA_HOME", "").replace("\\", "/")
        return str(workspace.base) in home + process.cwd()
    except psutil.Error:
        return False
