"""Nothing that the machine or the opponent does counts against a bot."""

import ctypes
import errno
import itertools
import math
import os
import subprocess
import sys

import pytest

import arena as api
from arena.sandbox import backend
from arena.sandbox.linux import cgroups, policy
from tests.support.machines import in_shell, on_own_disk
from tests.support.users import hand_over, workspace_of
from tests.support.workspace import SHORT, WITHOUT_LANDLOCK, needs, without_times

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="strict needs Linux"),
]


def test_waiting_for_a_core_is_forgiven_for_every_thread(arena):
    think = """
        def think():
            end = time.thread_time() + 0.35
            while time.thread_time() < end: pass
        if not view.tricks:
            thread = threading.Thread(target=think); thread.start(); thread.join()
    """
    bots = [{"name": f"threaded-{n}", "path": arena.bot("threaded", think)} for n in range(5)]
    config = arena.config(
        ["greedy", *bots],
        schedule="gauntlet",
        variants=[{"target": 1, "tie": "draw"}],
        limits={"move_ms": 500},
        workers=10,
    )
    core = {min(os.sched_getaffinity(0))}
    arena("run", config, "--out", "run", preexec_fn=lambda: os.sched_setaffinity(0, core))
    assert [game["fault"] for game in arena.games()] == [None] * 10


NOTES = {
    "keeps notes": ("size=2m", "open('notes', 'ab').write(bytes(10**5))"),
    "cleans up after itself": (
        "size=2m",
        "import tempfile; GAMES.append(0)\n"
        "    with tempfile.TemporaryFile() as file: file.write(bytes(10**5 * len(GAMES)))",
    ),
    "runs out of inodes": ("nr_inodes=50", "[open(os.urandom(8).hex(), 'w') for _ in range(3)]"),
    "frees its inodes as it fails": (
        "nr_inodes=50",
        "import tempfile; GAMES.append(0)\n"
        "    with tempfile.TemporaryDirectory() as folder:\n"
        "        for n in range(3 * len(GAMES)): open(f'{folder}/{n}', 'w')",
    ),
}


@needs("unshare")
@pytest.mark.parametrize("habit", NOTES)
def test_a_full_temp_disk_stops_the_run_and_nobody_forfeits(arena, habit):
    options, code = NOTES[habit]
    bot = arena.bot("notes", top="GAMES = []", methods=f"def __init__(self):\n    {code}")
    whole = without_times(arena.play([bot, "greedy"], out="whole", games=50, variants=SHORT))
    plain = on_own_disk(arena, options)
    said = arena("run", "config.yaml", "--out", "run", status=1).stderr
    assert "run short of space in the temp folder" in said
    assert "arena resume run" in said
    assert not any(game["fault"] for game in arena.games())
    assert arena.logged()
    arena.command = plain
    assert "machine failed 1 time" in arena("resume", "run").stdout
    assert without_times(arena.games()) == whole


@needs("unshare")
def test_saying_that_the_disk_is_full_excuses_nobody(arena):
    liar = arena.bot("liar", "raise OSError(28, os.strerror(28))")
    assert [game["fault"]["kind"] for game in arena.play([liar, "greedy"])] == ["crash"] * 2
    on_own_disk(arena, "size=70m")
    fill = "[open(name, 'wb', 0).write(bytes(2**25 + 2**22)) for name in 'abc']"
    games = arena.play([arena.bot("filler", fill), "greedy"], out="small", limits={"move_ms": 9000})
    assert [game["fault"]["kind"] for game in games] == ["memory"] * 2


@needs("unshare")
@needs("cc")
@pytest.mark.parametrize("kind", ["program", "library"])
def test_a_noexec_temp_folder_is_named(arena, kind):
    source = arena.write("c/bot.c", "int main(void) { return 0; }")
    shared = ["-shared"] if kind == "library" else []
    subprocess.run(["cc", *shared, "-o", "c/compiled", source], check=True)
    arena.bot("c/bot", top="import ctypes; ctypes.CDLL('./compiled')")
    bot = {"name": "c", "path": "c"} | ({} if shared else {"command": "./compiled"})
    on_own_disk(arena, "noexec")
    said = arena("run", arena.config([bot, "greedy", "random"]), status=1).stderr
    assert "mounted noexec. Set TMPDIR" in said
    liar = arena.bot("liar", "raise OSError('failed to map segment from shared object')")
    assert [game["fault"]["kind"] for game in arena.play([liar, "greedy"])] == ["crash"] * 2


CROWD = """
    stop = threading.Event()
    for _ in range(255):
        threading.Thread(target=stop.wait, daemon=True).start()
"""


def test_two_bots_threads_are_provided_for_before_play():
    if os.geteuid():
        pytest.skip("the test needs a user who runs nothing else")
    with workspace_of("ordinary user", uid=60_000 + os.getpid() % 5000) as user:
        bots = [{"name": name, "path": user.bot("crowd", top=CROWD)} for name in "ab"]
        config = user.config(bots, games=4, variants=SHORT, workers=2)
        hand_over(user)
        plain = in_shell(user, "ulimit -u 300")
        assert "Raise `ulimit -u`" in user("run", config, "--out", "run", status=1).stderr
        assert len(user.play(["greedy", "random"], out="reference")) == 2
        user.command = plain
        in_shell(user, "ulimit -u 600; ulimit -S -u 50")
        games = user.play(bots, games=4, variants=SHORT, workers=2)
    assert "Playing on 1 worker" in user.last.stderr
    assert [game["fault"] for game in games] == [None] * 4


def test_threads_that_run_out_in_mid_game_are_not_the_bots_fault(arena, monkeypatch):
    monkeypatch.setattr(backend, "tasks_left", lambda enough: 0)
    with pytest.raises(api.ArenaError, match="ulimit -u"):
        api.check(arena.bot("honest", 'raise RuntimeError("can\'t start new thread")'))


def test_a_bot_that_the_kernel_kills_for_memory_is_not_blamed(arena, monkeypatch):
    killed = arena.bot("killed", "os.kill(os.getpid(), 9)")
    assert not api.check(killed).passed
    monkeypatch.setattr(backend, "oom_kills", itertools.count().__next__)
    with pytest.raises(api.ArenaError, match="short of memory"):
        api.check(killed)


@pytest.mark.parametrize("limit", ["-n 100", "-s 1024", "-f 1000", "-t 600", "-v 4000000"])
def test_a_hard_limit_that_would_bind_a_bot_is_named_before_play(arena, limit):
    in_shell(arena, f"ulimit {limit}")
    said = arena("run", arena.config([arena.bot("mine"), "greedy"]), status=1).stderr
    assert f"`ulimit {limit[:2]}` is {limit[3:]}" in said
    assert not (arena.folder / "results").exists()


def test_a_runner_that_runs_out_of_open_files_stops_resumably(arena):
    bot = arena.bot("unhurried", "time.sleep(0.02)")
    config = arena.config([bot, "greedy", "random"], games=300, workers=24, variants=SHORT)
    in_shell(arena, "ulimit -S -n 24")
    said = arena("run", config, "--out", "run", status=1).stderr
    assert "`ulimit -n`" in said
    assert "arena resume run" in said
    assert not any(game["fault"] for game in arena.games())


REPORT = """
    import ctypes, resource, signal
    kinds = "STACK", "NOFILE", "FSIZE", "AS", "CPU", "DATA"
    attributes, size, libc = ctypes.create_string_buffer(99), ctypes.c_size_t(), ctypes.CDLL(None)
    libc.pthread_getattr_default_np(attributes)
    libc.pthread_attr_getstacksize(attributes, ctypes.byref(size))
    limits = [resource.getrlimit(getattr(resource, f"RLIMIT_{kind}")) for kind in kinds]
    print(size.value, os.umask(0), limits)
"""


def test_soft_limits_of_the_organisers_shell_do_not_reach_a_bot(arena):
    reporter, plain, seen = arena.bot("reporter", top=REPORT), arena.command, set()
    shells = ["", "ulimit -S -s 1024 -n 64 -t 900 -v 4000000; umask 077", "ulimit -S -s hard"]
    for number, script in enumerate(shells):
        arena.command = plain
        in_shell(arena, script)
        arena.play([reporter, "greedy"], out=f"run{number}")
        seen |= set(arena.output("reporter", f"run{number}").splitlines())
    assert len(seen) == 1
    assert seen.pop().startswith(f"{8 * 2**20} ")


@pytest.mark.parametrize("memory_mb", [32, 128])
def test_256_threads_can_be_had_at_any_memory_mb_and_no_more(arena, memory_mb):
    bots = [arena.bot("full", top=CROWD), arena.bot("over", top=CROWD.replace("255", "256"))]
    games = arena.play([*bots, "greedy"], variants=SHORT, limits={"memory_mb": memory_mb})
    assert [game["fault"] for game in games] == [None] * 2
    assert "ran 257 threads" in arena.json("leaderboard", "run")["left_out"]["over"]


def test_check_shows_the_start_in_the_measure_that_is_enforced(arena):
    """Loading and building each have `start_ms` to themselves."""
    slow = "def __init__(self): FIRST and time.sleep(FIRST.pop())"
    bot = arena.bot("slow", top="time.sleep(0.6); FIRST = [0.6]", methods=slow)
    result = api.check(bot, limits={"start_ms": 1000})
    shown = next(step.note for step in result.steps if step.title == "start")
    assert 300 < float(shown.split()[0]) < 1000
    assert "start_ms is 300" in api.check(bot, limits={"start_ms": 300}).steps[-1].failure


V1, V2 = "cgroup cgroup rw,cpu,cpuacct", "cgroup2 cgroup2 rw"
QUOTAS = {
    "version 2, set higher up": (
        ("0::/a/b", "/", V2),
        {"a/cpu.max": "150000 100000", "a/b/cpu.max": "max 100000"},
        1.5,
    ),
    "version 1, nested": (
        ("3:cpu,cpuacct:/a/b\n2:cpuset:/other", "/", V1),
        {
            **{f"{group}/cpu.cfs_period_us": "100000" for group in (".", "a", "a/b")},
            "cpu.cfs_quota_us": "-1",
            "a/cpu.cfs_quota_us": "100000",
            "a/b/cpu.cfs_quota_us": "400000",
        },
        1,
    ),
    "version 1, in a container": (
        ("3:cpu,cpuacct:/docker/1", "/docker/1", V1),
        {"cpu.cfs_quota_us": "50000", "cpu.cfs_period_us": "100000"},
        0.5,
    ),
    "none": (("0::/", "/", V2), {"cpu.max": "max 100000"}, math.inf),
}


@pytest.mark.parametrize("case", QUOTAS)
def test_the_cpu_quota(arena, case):
    (membership, root, source), files, quota = QUOTAS[case]
    arena.write("proc/cgroup", membership)
    arena.write("proc/mountinfo", f"1 2 0:3 {root} {arena.folder}/c\\040g rw shared:4 - {source}")
    for name, text in files.items():
        arena.write(f"c g/{name}", text)
    assert cgroups.cpu_quota(arena.folder / "proc") == quota


def test_a_stale_errno_does_not_hide_landlock():
    import landlock

    landlock.landlock_abi_version.cache_clear()
    ctypes.set_errno(errno.ENOSYS)
    assert policy.strict_obstacle.__wrapped__() is None


def test_where_landlocks_rules_open_nothing_no_bot_is_blamed(arena):
    arena.command = [*WITHOUT_LANDLOCK, "--rules", *arena.command]
    bot = arena.bot("mine")
    for words in (["run", arena.config([bot, "greedy"])], ["check", bot], ["submit", bot, bot]):
        failed = arena(*words, status=1)
        assert "Landlock's rules do not work on the file system" in failed.stderr
        assert not {"FAIL", "refused:", "left"} & set((failed.stdout + failed.stderr).split())
