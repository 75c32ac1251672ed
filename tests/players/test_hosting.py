"""Python bots get the same from their own process and from a shared one."""

import json
import subprocess
import sys

import pytest

from tests.support.docs import blocks
from tests.support.workspace import SHORT

SERVE = """
import sys
from arena import Code
from arena.players.host import serve
serve(Code("greedy", "padan_bots.greedy:Greedy", root=sys.argv[1]), 0, 1)
"""


def test_the_python_host_answers_the_documented_transcript(tmp_path):
    ((_, text),) = blocks("protocol.md", "transcript")
    requests, replies = ([line[2:] for line in text.splitlines() if line[0] == m] for m in "><")
    command = [sys.executable, "-c", SERVE, tmp_path]
    answered = subprocess.check_output(command, input="\n".join(requests) + "\n", text=True)
    # Its reply to the first `game` also names the class, for `arena check` to show.
    replies[1] = replies[1].removesuffix("}") + ',"python_class":"padan_bots.greedy:Greedy"}'
    assert answered.splitlines() == replies


@pytest.mark.slow
@pytest.mark.parametrize("place", ["helper.py", "helper/__init__.py", "lib/helper.py", "sched.py"])
def test_under_none_each_bot_imports_its_own_helper(arena, place):
    module = "sched" if "sched" in place else "helper"
    for name in ("first", "second"):
        arena.write(f"{name}/{place}", f"OWNER = {name!r}; print('imported')")
        top = "sys.path.insert(0, os.path.dirname(__file__) + '/lib')"
        arena.bot(f"{name}/bot", f"import {module}; print({module}.OWNER)", top=top)
    arena.play(["./first", "./second", "greedy"], sandbox="none", variants=SHORT)
    for name in ("first", "second"):
        printed = arena.output(name).split()
        assert (set(printed), printed.count("imported")) == ({"imported", name}, 1)


@pytest.mark.parametrize("level", ["strict", "none"])
def test_a_bot_can_read_its_limits_and_one_with_its_own_keeps_them(arena, level):
    reader = arena.bot("reader", methods="def __init__(self): print(self.limits)")
    owner = arena.bot("owner", "print(self.limits)", methods="limits = 'mine'")
    arena.play([reader, owner], limits={"move_ms": 700, "game_ms": 9000}, sandbox=level)
    shown = "Limits(move_ms=700, start_ms=10000, memory_mb=1024, game_ms=9000)"
    assert set(arena.output("reader").splitlines()) == {shown}
    assert set(arena.output("owner").split()) == {"mine"}


def test_a_command_is_told_its_limits(arena):
    arena.write("teller/bot.py", "input(); print('{\"id\": 0}', flush=True); exit(input())")
    report = arena("check", "teller", "--command", "python bot.py", "--game-ms", 5, status=1).stdout
    request = json.loads(report[report.index("{") : report.rindex("}") + 1])
    assert request["limits"] == {
        "move_ms": 1000,
        "start_ms": 10000,
        "memory_mb": 1024,
        "game_ms": 5,
    }


@pytest.mark.parametrize("level", ["strict", "none"])
def test_a_file_without_a_bot_is_left_out_in_plain_words(arena, level):
    arena.write("empty.py", "x = 1")
    arena.play(["empty.py", "greedy", "random"], sandbox=level, variants=SHORT)
    assert list(json.loads((arena.folder / "run/run.json").read_text())["left_out"].values()) == [
        "crash: empty.py gives no bot; define a subclass of arena.Bot there"
    ]
