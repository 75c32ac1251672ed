"""The right bot forfeits the right game, for the right reason, and the run goes on."""

import sys

import pytest

from tests.support.workspace import SHORT, wait_for

pytestmark = pytest.mark.slow

LIMITS = {"move_ms": 100, "memory_mb": 150, "start_ms": 5000}
SPIN = "while True: pass"

PYTHON_FAULTS = {
    "loops": (SPIN, "timeout", "move_ms is 100"),
    "sleeps": ("time.sleep(999)", "timeout", "no answer in 2,100 ms"),
    "stops itself": ("os.kill(os.getpid(), 19)", "timeout", "no answer"),
    "thinks in a thread": (
        "t = threading.Thread(target=sum, args=[range(10**12)]); t.start(); t.join()",
        "timeout",
        "of CPU",
    ),
    "raises": ("{}['missing']", "crash", 'File "bad.py", line'),
    "recurses": ("self.play_card(view)", "crash", "RecursionError"),
    "exits": ("exit(3)", "crash", "SystemExit: 3"),
    "interrupts": ("raise KeyboardInterrupt", "crash", "KeyboardInterrupt"),
    "exits hard": ("print('goodbye'); os._exit(3)", "crash", "status 3. Its last output:\ngoodbye"),
    "segfaults": ("import ctypes; ctypes.string_at(0)", "crash", "Segmentation fault"),
    "closes its pipes": ("os.closerange(0, 999); time.sleep(999)", "crash", "closed its pipes"),
    "plays another's card": ("return view.unseen[0]", "illegal", "not in the hand; the legal"),
    "returns None": ("return None", "illegal", "None, which is not a Card; the legal moves are"),
    "returns text": ("return str(view.legal[0])", "illegal", "which is not a Card"),
    "asks for too much": ("bytearray(10**10)", "memory", "MemoryError"),
    "takes too much": ("x = b'x' * 300_000_000", "memory", "memory_mb is 150"),
    "grows a list": ("x = []\nwhile True: x.append([0])", "memory", "memory_mb is 150"),
    "fills an array": ("import numpy; numpy.ones(40_000_000)", "memory", "memory_mb is 150"),
    "maps memory": ("import mmap; mmap.mmap(-1, 2**29).write(bytes(2**28))", "memory", "memory"),
    "calls malloc": (
        "import ctypes as c; f = c.CDLL(None).malloc; f.restype = c.c_void_p\n"
        "while True: c.memset(f(2**24), 1, 2**24)",
        "memory",
        "memory_mb is 150",
    ),
    "fills its folder": (
        "for n in range(999): open(str(n), 'wb').truncate(2**24); time.sleep(0.01)",
        "memory",
        "working folder",
    ),
    "fills one file": (
        "file = open('notes', 'wb', 0); file.seek(2**26); file.write(b'x')",
        "memory",
        "working folder; the limit is 64 MB",
    ),
    "hides in deleted files": (
        "import tempfile; files = [tempfile.TemporaryFile() for _ in range(9)]\n"
        "[file.truncate(2**24) for file in files]; time.sleep(999)",
        "memory",
        "working folder",
    ),
}

COMMAND = """
import json, os, sys, time
for line in sys.stdin:
    request = json.loads(line)
    reply, view = {"id": request["id"]}, request.get("view")
    if request["type"] == "pile":
        reply["move"] = int(min(view["piles"]))
    if request["type"] == "card":
        reply["move"] = view["legal"][0]
        if view["seat"] == 0:
            %s
    print(json.dumps(reply), flush=True)
"""
COMMAND_FAULTS = {
    "half a line": (
        "os.write(1, b'{\"id\":'); time.sleep(999)",
        "protocol",
        "did not end the line",
    ),
    "half a line and an exit": ("os.write(1, b'{'); sys.exit()", "protocol", "middle of the line"),
    "two answers": ("print(json.dumps(reply), flush=True)", "protocol", "Answer each request"),
    "an endless line": ("while True: os.write(1, b'x' * 4096)", "protocol", "over 64 KB"),
    "chatter": ("print('thinking')", "protocol", "standard error"),
    "an unknown card": ("reply['move'] = '2X'", "illegal", "'2X', which is not a card"),
    "no move": ("del reply['move']", "illegal", "None"),
    "stops reading": (
        "os.close(0); print(json.dumps(reply), flush=True); time.sleep(999)",
        "crash",
        "pipes",
    ),
}


def check_only_seat_0_forfeits(arena, bot, kind, detail, **settings):
    """The bot misbehaves in seat 0 alone."""
    limits = LIMITS | ({"move_ms": 2000} if kind == "memory" else {})  # filling it takes time
    games = arena.play([bot, "greedy"], variants=SHORT, limits=limits, **settings)
    forfeited, clean = games
    assert clean["fault"] is None
    assert (forfeited["fault"]["seat"], forfeited["winner"]) == (0, 1)
    assert forfeited["fault"]["kind"] == kind, forfeited["fault"]
    assert detail in forfeited["fault"]["detail"]
    assert str(arena.base) not in forfeited["fault"]["detail"]
    wait_for(lambda: not any((arena.base / "tmp").iterdir()))


def in_seat_0(code):
    return "if view.seat == 0:\n" + "\n".join(f"    {line}" for line in code.split("\n"))


@pytest.mark.parametrize("case", PYTHON_FAULTS)
def test_a_python_bot(arena, case):
    code, kind, detail = PYTHON_FAULTS[case]
    check_only_seat_0_forfeits(arena, arena.bot("bad", in_seat_0(code)), kind, detail)


@pytest.mark.parametrize(
    ("level", "case"),
    [
        *(("process", case) for case in ("loops", "grows a list", "maps memory", "segfaults")),
        *(("none", case) for case in ("loops", "sleeps", "raises", "exits", "returns None")),
        ("none", "interrupts"),
    ],
)
def test_at_the_lower_levels(arena, level, case):
    code, kind, _ = PYTHON_FAULTS[case]
    check_only_seat_0_forfeits(arena, arena.bot("bad", in_seat_0(code)), kind, "", sandbox=level)


@pytest.mark.parametrize("case", COMMAND_FAULTS)
def test_a_command(arena, case):
    code, kind, detail = COMMAND_FAULTS[case]
    arena.write("bad/bot.py", COMMAND % code)
    bot = {"name": "bad", "path": "bad", "command": [sys.executable, "bot.py"]}
    check_only_seat_0_forfeits(arena, bot, kind, detail)


def test_failing_to_follow_suit_and_taking_a_pile_twice(arena):
    revoker = arena.bot(
        "revoker", "return next((c for c in view.hand if c not in view.legal), view.legal[0])"
    )
    repeater = arena.bot("repeater", methods="def choose_pile(self, view): return 0")
    games = arena.play(["greedy", revoker, repeater], schedule="gauntlet")
    details = {game["players"][game["fault"]["seat"]]: game["fault"]["detail"] for game in games}
    assert "must follow suit" in details.pop("revoker")
    cause, position = details.pop("repeater").split("\nPosition: ")
    assert (cause, details) == ("chose pile 0; the piles left are 1 2 3", {})
    assert " piles=-/" in position
    arena("verify", "run")


@pytest.mark.parametrize("code", ["os._exit(1)", SPIN, "return None"])
def test_the_process_is_replaced_and_later_games_are_played(arena, code):
    play = f"if GAMES == 2:\n    {code}"
    count = "def __init__(self):\n    global GAMES\n    GAMES += 1"
    bot = arena.bot("bad", play, top="GAMES = 0", methods=count)
    games = arena.play([bot, "greedy"], games=8, variants=SHORT, limits=LIMITS)
    assert [game["id"] for game in games if game["fault"]] == [2, 3, 6, 7], "the last game too"
    assert all(game["players"][game["fault"]["seat"]] == "bad" for game in games if game["fault"])
    arena("verify", "run")


def test_a_thread_that_spins_out_of_turn_costs_its_owner_and_not_the_opponent(arena):
    spinner = arena.bot(
        "spinner",
        top="""
        def spin():
            while True: pass
        threading.Thread(target=spin, daemon=True).start()
    """,
    )
    patient = arena.bot("patient", "time.sleep(1.5)")
    for game in arena.play([spinner, patient], variants=SHORT, limits={"move_ms": 40}):
        assert game["players"][game["fault"]["seat"]] == "spinner"
        assert game["fault"]["kind"] == "timeout"


def test_an_honest_bot_loses_nothing_on_a_crowded_machine(arena):
    think = "end = time.process_time() + 0.02\nwhile time.process_time() < end: pass"
    bots = [{"name": f"honest-{n}", "path": arena.bot("honest", think)} for n in range(4)]
    variants = [{"name": "tiny", "target": 1, "tie": "draw"}]
    games = arena.play(bots, variants=variants, limits={"move_ms": 60}, workers=8)
    assert [game["fault"] for game in games] == [None] * 12
    assert all(cpu >= 12 * 20 for game in games for cpu in game["cpu_ms"])


def test_printing_is_no_fault_and_is_kept_within_a_cap(arena):
    talker = arena.bot("talker", "print('\\x1b[2Jhello'); os.write(1, b'raw\\n')")
    flooder = arena.bot("flooder", "import logging; logging.warning('x' * 2**20)")
    games = arena.play([talker, flooder], variants=SHORT)
    assert [game["fault"] for game in games] == [None, None]
    assert arena.output("talker").startswith("\\x1b[2Jhello\nraw\n")
    assert 2**19 < len(arena.output("flooder")) <= 2**20
    assert "hello" not in arena.last.stdout + arena.last.stderr


def test_threads_numpy_asyncio_and_temporary_files_work(arena):
    bot = arena.bot(
        "rich",
        top="""
        import asyncio, concurrent.futures, hashlib, sqlite3, ssl, tempfile
        import numpy
        from padan_bots.greedy import Greedy
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            assert sum(pool.map(numpy.linalg.det, [numpy.eye(50)] * 8)) == 8
        assert asyncio.run(asyncio.to_thread(int, "7")) == 7
        with tempfile.TemporaryDirectory() as folder, open(f"{folder}/notes", "w") as notes:
            notes.write("mine")
    """,
    )
    assert [game["fault"] for game in arena.play([bot, "greedy"])] == [None, None]


def test_a_slow_import_is_fine_within_start_ms(arena):
    games = arena.play(
        [arena.bot("slow", top="time.sleep(5)"), "greedy"], workers=2, limits={"move_ms": 50}
    )
    assert [game["fault"] for game in games] == [None, None]


def test_bots_that_cannot_start_are_left_out_by_name(arena):
    broken = {
        arena.bot("looper", top=SPIN): "timeout",
        arena.bot("sleeper", top="time.sleep(999)"): "timeout",
        arena.bot("typo", top="def ("): "SyntaxError",
        arena.bot("needy", top="import not_installed"): "not_installed",
        arena.bot("twins", top="class Other(Bot): pass"): "several bots",
    }
    misconfigured = {"name": "deep", "bot": "champion", "options": {"efort": 2}}
    games = arena.play([*broken, misconfigured, "greedy", "random"], limits={"start_ms": 1500})
    assert [game["players"] for game in games] == [["greedy", "random"], ["random", "greedy"]]
    notes = " ".join(arena("leaderboard", "run").stdout.split()).split("Left out:")[1:]
    for file, reason in (broken | {"deep": "efort"}).items():
        name = file.removesuffix(".py")
        assert f"{name} cannot start" in arena.last.stderr
        assert any(f" {name} " in note and reason in note for note in notes), notes


def test_with_fewer_than_two_bots_left_the_run_fails(arena):
    failed = arena("run", arena.config([arena.bot("bad", top="1 / 0"), "greedy"]), status=1)
    assert "ZeroDivisionError" in failed.stderr
    assert "No match is left to play without bad" in failed.stderr
    assert not (arena.folder / "results").exists()
