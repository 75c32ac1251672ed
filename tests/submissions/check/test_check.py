import json
import re
import shlex
import subprocess
import sys

import pytest

from tests.support.workspace import ROOT, needs

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["my-bot", "Zoë_2", "007", "json"])
@pytest.mark.index
def test_a_new_package_passes_its_own_test_and_the_check(arena, name):
    arena("new", name)
    own_tests = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--rootdir", "."]
    subprocess.run(own_tests, cwd=name, check=True, capture_output=True)
    report = arena("check", name).stdout
    for step in (
        "strict sandbox",
        "tricks_per_pile: 6",
        "repeats itself",
        "of 1,000 ms",
        "of 1,024 MB",
    ):
        assert step in report
    assert report.endswith(f"{name} is ready to play.\n")


@pytest.mark.parametrize(
    ("name", "said"), [("greedy", "reference bot"), ("a b", "letters, digits"), ("taken", "exists")]
)
def test_new_refuses_and_overwrites_nothing(arena, name, said):
    arena.write("taken/notes.txt", "mine")
    assert said in arena("new", name, status=2).stderr
    assert [path.name for path in arena.folder.rglob("*")] == ["taken", "notes.txt"]


def suggested_command(report):
    return shlex.split(report.strip().split("\n")[-1])[1:]


def test_a_failure_shows_the_traceback_the_position_and_the_way_into_a_debugger(arena):
    bot = arena.bot("my bot", "assert len(view.hand) > 3, 'I expected three tricks'")
    report = arena("check", bot, status=1).stdout
    assert "FAIL  plays target: 7, tricks_per_pile: 4" in report
    assert 'File "my bot.py", line' in report
    assert "AssertionError: I expected three tricks" in report
    hand = re.search(r"hand +(.*)", report)[1]
    session = arena(*suggested_command(report), input="print('HAND', *view.hand)\nquit\n").stdout
    assert str(arena.folder / bot) in session
    assert f"HAND {hand}" in session


def test_a_bot_that_does_not_load(arena):
    report = arena("check", arena.bot("bad", top="answer = 42; 1 / 0"), status=1).stdout
    assert report.startswith("FAIL  loads")
    assert "ZeroDivisionError" in report
    assert "43" in arena(*suggested_command(report), input="p answer + 1\nquit\n").stdout


@pytest.mark.parametrize(
    "choice", ["os.urandom(1)[0]", "time.time_ns() // 1000", "len(CALLS.append(0) or CALLS)"]
)
def test_a_bot_that_does_not_repeat_itself(arena, choice):
    bot = arena.bot("moody", f"return view.legal[{choice} % len(view.legal)]", top="CALLS = []")
    assert "FAIL  repeats itself" in arena("check", bot, status=1).stdout
    assert "--allow-unrepeatable" in arena("submit", bot, status=1).stderr


def test_a_bot_that_writes_is_told_how_full_its_folder_is(arena):
    bot = arena.bot("diarist", top="open('notes', 'wb').write(bytes(2**24))")
    assert "working folder: 16.0 of 64 MB" in arena("check", bot).stdout


def test_the_limits_can_be_set(arena):
    bot = arena.bot("slow", "sum(range(10**7))")
    assert "move_ms is 10" in arena("check", bot, "--move-ms", 10, status=1).stdout
    assert "whole number" in arena("check", bot, "--move-ms", "soon", status=2).stderr


@needs("node")
def test_the_javascript_example_plays_as_greedy_does_under_strict(arena):
    example = ROOT / "bots/javascript"
    assert "strict sandbox" in arena("check", example).stdout
    assert "js-greedy@1" in arena("submit", example).stdout
    by_config = {"name": "js", "path": str(example), "command": ["node", "bot.js"]}
    games = arena.play(["js-greedy", "greedy", by_config], variants=["two-trumps"], cards="shared")
    assert len(games) == 6
    assert len({json.dumps([game["deals"], game["fault"]]) for game in games}) == 1


@needs("node")
def test_a_failing_command_can_be_fed_its_requests_again(arena):
    source = (ROOT / "bots/javascript/bot.js").read_text()
    arena.write("js/bot.js", source.replace("led === null", "led.length === 0"))
    report = arena("check", "js", "--command", "node bot.js", status=1).stdout
    assert "TypeError" in report
    requests = arena(*suggested_command(report)).stdout
    again = subprocess.run(["node", "js/bot.js"], input=requests, text=True, capture_output=True)
    assert "TypeError" in again.stderr
    assert again.stdout.count("\n") == requests.count("\n") - 1


C_BOT = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(void) {
    static char line[65536];
    if (fork() != -1) return 9;
    while (fgets(line, sizeof line, stdin)) {
        printf("{\"id\":%d", atoi(strstr(line, "\"id\":") + 5));
        if (strstr(line, "\"pile\"")) printf(",\"move\":%c", strstr(line, "\"piles\":")[10]);
        if (strstr(line, "\"card\"")) printf(",\"move\":%.4s", strstr(line, "\"legal\":") + 9);
        puts("}");
        fflush(stdout);
    }
}
"""


@needs("cc")
def test_a_compiled_bot_is_confined_too(arena):
    subprocess.run(["cc", "-o", "c/bot", arena.write("c/bot.c", C_BOT)], check=True)
    arena("submit", "c", "--command", "./bot", "--name", "in-c")
    assert [game["fault"] for game in arena.play(["in-c", "greedy"])] == [None, None]
    unconfined = arena("check", "in-c", "--sandbox", "process", status=1).stdout
    assert "exited with status 9" in unconfined
