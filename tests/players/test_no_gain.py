"""Nothing that a bot does improves its record, hides what it uses or holds its worker."""

import itertools
import os
import re
import subprocess

import pytest

import arena as api
from arena.sandbox.linux import sleep_meter, usage
from arena.submissions.check import checking
from tests.support.users import hand_over
from tests.support.workspace import SHORT, needs

pytestmark = pytest.mark.slow

HOLD = """
import ctypes, mmap
KEPT = []
def hold(path):
    with open(path, "w+b", buffering=0) as file:
        file.write(b"x")
        KEPT.append(mmap.mmap(file.fileno(), 1))
    os.unlink(path)
"""
ODDITIES = {
    "a path that looks like a second line": (
        "os.makedirs(folder := 'a\\r' + os.getcwd(), exist_ok=True); hold(folder + '/f')"
    ),
    "a name that is not text": "hold(b'\\xff\\n1 2 3 4 x\\x85 (deleted)')",
    "a name that looks like a status": "ctypes.CDLL(None).prctl(15, b') Z\\nThreads:\\xff')",
    "a thread's name": (
        "threading.Thread(target=lambda: (ctypes.CDLL(None).prctl(15, b') R ('), time.sleep(9)), "
        "daemon=True).start(); time.sleep(0.05)"
    ),
    "busy folder": "[(os.mkdir('d'), time.sleep(0.001), os.rmdir('d')) for _ in range(50)]",
}


@pytest.mark.parametrize("oddity", ODDITIES)
def test_what_a_bot_leaves_to_be_inspected_neither_faults_nor_replays_a_game(arena, oddity):
    bot = arena.bot("odd", top=HOLD, methods=f"def game_over(self, view): {ODDITIES[oddity]}")
    assert [game["fault"] for game in arena.play([bot, "greedy"], variants=SHORT)] == [None] * 2
    assert arena.json("leaderboard", "run")["replays"] == 0


def test_a_folder_too_deep_to_be_measured_forfeits_and_is_removed(user):
    dig = "def game_over(self, view): [(os.mkdir('d' * 99), os.chdir('d' * 99)) for _ in range(99)]"
    bot = user.bot("digger", methods=dig)
    hand_over(user)
    games = user.play([bot, "greedy"], variants=SHORT)
    assert [(game["fault"]["seat"], game["fault"]["kind"]) for game in games] == [
        (0, "memory"),
        (1, "memory"),
    ]
    assert not any((user.base / "tmp").iterdir())


@pytest.mark.parametrize("error", [ValueError("odd"), PermissionError(13, "hidden")])
def test_a_bot_that_cannot_be_inspected_forfeits(arena, monkeypatch, error):
    def unreadable(pid):
        raise error

    monkeypatch.setattr(usage, "footprint", unreadable)
    assert "could not be inspected" in api.check("greedy").steps[-1].failure


def test_giving_up_a_lost_game_changes_no_margin(arena):
    arena.write(
        "quitter.py",
        """
        from padan_bots.greedy import Greedy
        class Quitter(Greedy):
            def game_over(self, view):
                assert view.scores[view.seat] > view.scores[1 - view.seat]
        """,
    )
    arena.play(["quitter.py", "greedy", "counter"], games=20, cards="shared")
    rows = {row["name"]: row for row in arena.json("leaderboard", "run")["standings"]}
    assert rows["quitter"]["faults"] == rows["greedy"]["losses"] > 0
    assert rows["quitter"]["margin"] == rows["greedy"]["margin"]


ABANDONED = r"""
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
void *answer(void *unused) {
    static char line[65536];
    usleep(100000);
    %s;
    while (fgets(line, sizeof line, stdin)) {
        printf("{\"id\":%%d", atoi(strstr(line, "\"id\":") + 5));
        if (strstr(line, "\"pile\"")) printf(",\"move\":%%c", strstr(line, "\"piles\":")[10]);
        if (strstr(line, "\"card\"")) printf(",\"move\":%%.4s", strstr(line, "\"legal\":") + 9);
        puts("}");
        fflush(stdout);
    }
    exit(0);
}
int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, answer, 0);
    pthread_exit(0);
}
"""


@needs("cc")
def test_limits_hold_after_the_main_thread_has_ended(user):
    hoards = {
        "honest": "",
        "memory": "memset(malloc(100 << 20), 1, 100 << 20)",
        "files": 'for (int n = 9; n--; unlink("f")) ftruncate(fileno(fopen("f", "w")), 1 << 24)',
    }
    for name, hoard in hoards.items():
        source = user.write(f"{name}/bot.c", ABANDONED % hoard)
        subprocess.run(["cc", "-w", "-pthread", "-o", source.with_name("bot"), source], check=True)
    hand_over(user)
    bots = [{"name": name, "path": name, "command": "./bot"} for name in hoards]
    games = user.play([*bots, "greedy"], variants=SHORT, limits={"memory_mb": 64})
    assert [game["fault"] for game in games] == [None] * 2
    left_out = user.json("leaderboard", "run")["left_out"]
    assert "memory_mb is 64" in left_out["memory"]
    assert "working folder" in left_out["files"]


def test_memory_is_seen_behind_a_long_list_of_groups(arena):
    if os.geteuid():
        pytest.skip("only root can join 2,000 groups")
    hoarder = arena.bot("hoarder", "self.kept = getattr(self, 'kept', 0) or b'x' * 10**8")
    config = arena.config([hoarder, "greedy"], variants=SHORT, limits={"memory_mb": 64})
    arena("run", config, "--out", "run", extra_groups=range(100_000, 102_000))
    assert [game["fault"]["kind"] for game in arena.games()] == ["memory"] * 2


def test_a_thread_cannot_keep_files_in_a_table_of_its_own(arena):
    attempt = "import ctypes; print(ctypes.CDLL(None).syscall(436, 250, 250, 2))"  # close_range
    for level, result in (("strict", "-1"), ("process", "0")):
        arena.play([arena.bot("hider", top=attempt), "greedy"], out=level, sandbox=level)
        assert set(arena.output("hider", level).split()) == {result}


CROWD = """
def crowd():
    def spin():
        end = time.process_time() + 0.02
        while time.process_time() < end: hashlib.sha256(bytes(10**5))
    threads = [threading.Thread(target=spin) for _ in range(20)]
    [thread.start() for thread in threads]
"""


@pytest.mark.parametrize(
    ("nap", "level"),
    [
        ("time.sleep(0.3)", "strict"),
        ("time.sleep(0.04)", "strict"),
        ("[(print('awake'), time.sleep(0.002)) for _ in range(150)]", "strict"),
        ("crowd(); time.sleep(1)", "strict"),
        ("time.sleep(0.6)", "none"),
    ],
    ids=["naps", "short naps", "talks in its sleep", "crowds itself", "in the worker"],
)
def test_sleep_has_one_allowance_for_each_game(arena, nap, level):
    bot = arena.bot("sleeper", f"if view.seat == 0: {nap}", top="import hashlib" + CROWD)
    settings = {"limits": {"move_ms": 500}, "variants": [{"target": 200}], "sandbox": level}
    slept, awake = arena.play([bot, "greedy"], **settings)
    assert (slept["fault"]["seat"], awake["fault"]) == (0, None)
    assert "2,500 ms of sleeping" in slept["fault"]["detail"]


@pytest.mark.parametrize(("thinking", "move_ms"), [(10**6, 200), (10**4, 50)])
def test_a_bot_that_overruns_while_it_grows_is_soon_stopped(arena, thinking, move_ms):
    grow = f"table = []\nwhile True: sum(range({thinking})); table.append(b'x' * 100_000)"
    for game in arena.play([arena.bot("builder", grow), "greedy"], limits={"move_ms": move_ms}):
        used = re.match(r"used ([\d,]+) ms of CPU on one move", game["fault"]["detail"])
        assert move_ms <= int(used[1].replace(",", "")) < 4 * move_ms + 150


def test_idle_cores_show_a_process_asleep_however_its_threads_look(monkeypatch):
    crowded = {thread: usage.ThreadState(b"R", 0) for thread in range(80)}
    monkeypatch.setattr(sleep_meter, "thread_states", lambda pid: crowded)
    monkeypatch.setattr(sleep_meter, "_has_quota", lambda: False)
    for idle_step, slept in ((0, 0), (15 * 10**6, 15 * 10**6)):
        readings = itertools.count(0, idle_step)
        monkeypatch.setattr(sleep_meter, "idle_ns", lambda readings=readings: [next(readings)])
        meter = sleep_meter.SleepMeter(0, lambda: 0)
        meter.restart(0, 0.02)
        assert [meter.sample(), meter.sample()] == [0, slept]


def test_a_bot_that_takes_back_what_it_wrote_stops_no_run(arena):
    meddle = """
        back, end = os.open("/proc/self/fd/101", os.O_RDONLY | os.O_NONBLOCK), time.time() + 2
        while time.time() < end:
            os.write(101, b" "); os.sched_yield()
            with contextlib.suppress(BlockingIOError): os.read(back, 9)
        return None
    """
    games = arena.play([arena.bot("meddler", meddle, top="import contextlib"), "greedy"])
    assert [game["fault"]["seat"] for game in games] == [0, 1]
    assert arena.json("leaderboard", "run")["replays"] == 0


def test_a_bot_cannot_make_its_mappings_costly_to_read(arena):
    many = """
        os.makedirs(folder := "/".join(["d" * 200] * 15), exist_ok=True)
        with open(folder + "/f", "w+b", buffering=0) as file:
            file.write(b"x")
            for _ in range(2000): ctypes.CDLL(None).mmap(0, 4096, 1, 1, file.fileno(), 0)
    """
    for game in arena.play([arena.bot("mapper", many, top="import ctypes"), "greedy"]):
        assert "too many memory mappings" in game["fault"]["detail"]


THINK = "end = time.thread_time() + 0.02\nwhile time.thread_time() < end: pass"


@pytest.mark.parametrize("level", ["strict", "none"])
def test_game_ms_is_a_budget_for_each_game(arena, level):
    variants = [{"name": "one", "target": 1, "tie": "draw"}, "classic"]
    settings = {"games": 4, "limits": {"game_ms": 400}, "variants": variants, "sandbox": level}
    games = arena.play([arena.bot("thinker", THINK), "greedy"], **settings)
    assert [game["fault"] for game in games[:4]] == [None] * 4
    for game in games[4:]:
        assert game["players"][game["fault"]["seat"]] == "thinker"
        assert "game_ms is 400" in game["fault"]["detail"]


def test_threads_get_no_free_time_while_the_opponent_loads(arena):
    spin = "threading.Thread(target=lambda: [0 for _ in iter(int, 1) if 0], daemon=True).start()"
    tell = "def __init__(self): print(time.process_time() < 0.5)"
    spinner = arena.bot("spinner", top=spin, methods=tell)
    arena.play([spinner, arena.bot("slow", top="time.sleep(2)")], variants=SHORT)
    assert set(arena.output("spinner").split()) == {"True"}


def test_the_check_of_a_slow_bot_is_cut_short_and_says_so(arena, monkeypatch):
    monkeypatch.setattr(checking, "BUDGET_SECONDS", 1)
    result = api.check(arena.bot("thinker", THINK), limits={"game_ms": 5000})
    assert result.passed
    assert "a classic game at that pace" in [step.title for step in result.steps]
    moves = re.findall(r"only (\d+) moves, since the bot is slow", str(result.steps))
    assert len(moves) >= 6
    assert sum(map(int, moves)) < 100, "a whole check has about 700"


def test_submit_shows_what_it_is_doing_on_a_terminal(arena):
    terminal = arena.terminal("submit", arena.bot("mine"))
    for shown in ("mine.py: installing", "mine: plays classic rules", "entered as mine@1"):
        terminal.expect_exact(shown)
