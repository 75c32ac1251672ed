"""However a run is stopped, no bot is left, no game is lost, and it can be finished."""

import resource
import signal

import pytest

from tests.support.workspace import SHORT, Workspace, alive, wait_for, without_times

pytestmark = pytest.mark.slow

GAMES = 120
SETTINGS = {"games": GAMES, "workers": 2, "variants": SHORT}


def bots(arena):
    return [arena.bot("unhurried", "time.sleep(0.002)"), "random"]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    arena = Workspace(tmp_path_factory.mktemp("unbroken"))
    return without_times(arena.play(bots(arena), **SETTINGS))


def under_way(arena):
    runner = arena.start("run", arena.config(bots(arena), **SETTINGS), "--out", "run")
    wait_for(lambda: arena.logged() >= 6)
    return runner


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_the_runner(arena, unbroken, stop):
    runner = under_way(arena)
    family = runner.children(recursive=True)
    assert len(family) > 4
    runner.send_signal(stop)
    status = runner.wait(30)
    if stop == signal.SIGKILL:
        wait_for(lambda: not alive(family))
    else:
        assert (status, alive(family)) == (130, [])
        assert runner.errors.read_text().endswith("arena resume run\n")
        assert not any((arena.base / "tmp").iterdir())
    log = arena.folder / "run/games.jsonl"
    before = log.read_bytes()
    assert arena.logged() < GAMES
    arena("resume", "run")
    assert log.read_bytes().startswith(before)
    assert without_times(arena.games()) == unbroken


@pytest.mark.parametrize(
    ("victim", "how"), [("worker", "kill"), ("fork server", "kill"), ("worker", "suspend")]
)
def test_losing_a_helper_process_blames_no_bot_and_is_counted(arena, unbroken, victim, how):
    runner = under_way(arena)
    worker = runner.children()[0]
    family = worker.children(recursive=True)
    getattr(worker if victim == "worker" else worker.children()[0], how)()
    assert runner.wait(90) == 0
    assert "another takes over" in runner.errors.read_text()
    assert not alive([worker, *family])
    assert without_times(arena.games()) == unbroken
    assert arena.json("leaderboard", "run")["replays"] == 1
    assert "machine failed 1 time, " in arena("leaderboard", "run").stdout


def test_a_spinning_bot_dies_with_the_runner(arena):
    spinner = arena.bot("spinner", "open('spinning', 'w')\nwhile True: pass")
    runner = arena.start("run", arena.config([spinner, "greedy"], limits={"move_ms": 10**6}))
    wait_for(lambda: list(arena.base.glob("tmp/padan-scratch-*/*/spinning")))
    family = runner.children(recursive=True)
    runner.kill()
    wait_for(lambda: not alive(family))
    assert not list(arena.base.glob("tmp/padan-scratch-*"))


def test_a_long_game_does_not_hold_back_those_before_it(arena):
    count = "def __init__(self):\n    GAMES.append(0)"
    bot = arena.bot("stuck", "time.sleep(999 * (len(GAMES) > 3))", top="GAMES = []", methods=count)
    config = arena.config(
        [bot, "greedy"], games=20, variants=[{"target": 1}], limits={"move_ms": 10**6}
    )
    arena.start("run", config, "--out", "run")
    wait_for(lambda: arena.logged() == 3)


def test_a_full_disk(arena, unbroken):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, resource.RLIM_INFINITY))

    config = arena.config(bots(arena), **SETTINGS)
    failed = arena("run", config, "--out", "run", status=1, preexec_fn=little_room)
    assert "Free some space, then run `arena resume run`" in failed.stderr
    assert 0 < len(arena.games()) < GAMES
    arena("verify", "run")
    arena("resume", "run")
    assert without_times(arena.games()) == unbroken


@pytest.mark.parametrize("cut", [1, 200])
def test_resume_mends_a_torn_line_and_plays_exactly_what_is_missing(arena, cut):
    whole = without_times(arena.play(["random", "greedy"], games=10))
    log = arena.folder / "run/games.jsonl"
    lines = log.read_bytes().splitlines(keepends=True)
    kept = b"".join(lines[:3] + lines[5:7])
    log.write_bytes(kept + lines[7][:-cut])
    assert arena.json("leaderboard", "run")["games"] == (6 if cut == 1 else 5)
    arena("resume", "run")
    assert log.read_bytes().startswith(kept)
    assert without_times(arena.games()) == whole
    assert "already complete" in arena("resume", "run").stderr


def test_resume_refuses_changed_code(arena):
    arena.play([arena.bot("mine"), "greedy"])
    arena.write("run/games.jsonl", "")
    arena.bot("mine", "return view.legal[-1]")
    assert "The code of mine has changed" in arena("resume", "run", status=1).stderr
    assert arena.logged() == 0
    arena.bot("mine")
    arena("resume", "run")
    assert arena.logged() == 2


def test_a_bot_that_no_longer_starts_cannot_hold_up_a_run(arena):
    fickle = arena.bot("fickle", top=f"assert not os.path.exists({str(arena.base / 'later')!r})")
    arena.play([fickle, "greedy"])
    arena.write("run/games.jsonl", "")
    arena.write(arena.base / "later", "")
    assert "--keep-going" in arena("resume", "run", status=1).stderr
    arena("resume", "run", "--keep-going")
    assert [game["fault"]["seat"] for game in arena.games()] == [0, 1]


def test_a_run_in_progress_can_be_read_but_not_resumed(arena):
    runner = under_way(arena)
    runner.suspend()
    assert "Another process is writing" in arena("resume", "run", status=1).stderr
    reading = arena("leaderboard", "run")
    assert f"of its {GAMES} games so far" in reading.stderr
    assert "unhurried" in reading.stdout


def test_editing_a_bot_in_mid_run_changes_nothing(arena, unbroken):
    runner = under_way(arena)
    arena.bot("unhurried", "1 / 0")
    assert runner.wait(60) == 0
    assert without_times(arena.games()) == unbroken


def test_a_bot_that_keeps_killing_its_worker_ends_the_run_with_a_mend(arena):
    config = arena.config([arena.bot("fatal", "os._exit(1)"), "greedy"], sandbox="none")
    assert "use `sandbox: process`" in arena("run", config, status=1).stderr


def test_a_match_that_keeps_failing_is_set_aside_by_name_and_can_be_tried_again(arena):
    fatal = arena.bot("fatal", "os.path.exists('mended') or os._exit(1)")
    doomed = arena.bot("doomed", top="os._exit(1)")
    settings = {"sandbox": "none", "variants": SHORT, "games": 4}
    games = arena.play([fatal, "greedy", "random", doomed], **settings)
    assert [set(game["players"]) for game in games] == [{"greedy", "random"}] * 4
    assert "Set aside: fatal against greedy (short), with 4 games unplayed" in arena.last.stdout
    assert "so far" not in arena.last.stderr
    board = arena.json("leaderboard", "run")
    assert [match["players"][1] for match in board["set_aside"]] == ["greedy", "random"]
    assert list(board["left_out"]) == ["doomed"]
    arena.write("mended", "")
    assert "Set aside" not in arena("resume", "run").stdout
    assert arena.logged() == 12


def test_a_later_command_removes_the_folders_of_killed_ones_and_no_others(arena):
    def folders():
        return {*arena.base.glob("tmp/*"), *arena.base.glob("home/.staging-*")}

    stuck = arena.bot("stuck", "open('thinking', 'w'); time.sleep(999)")
    config = arena.config([stuck, "greedy"], limits={"move_ms": 10**6})
    commands = [arena.start("run", config), arena.start("submit", stuck, "--move-ms", 10**6)]
    wait_for(lambda: len(list(arena.base.glob("tmp/*/*/thinking"))) == 2)
    live = folders()
    arena("bots")
    assert folders() == live
    for process in [member for one in commands for member in (*one.children(True), one)]:
        process.suspend()
    for process in [member for one in commands for member in (*one.children(True), one)]:
        process.kill()
        wait_for(lambda process=process: not alive([process]))
    assert folders() == live
    arena("bots")
    assert folders() == set()


@pytest.mark.parametrize("closed", ["2>&-", ">&- <&- 2>&-"])
def test_a_run_with_closed_streams(arena, closed):
    config = arena.config([arena.bot("bad", top="1 / 0"), "random", "greedy"])
    command, arena.command = arena.command, ["sh", "-c", f'"$@" {closed}', "sh", *arena.command]
    assert ("greedy" in arena("run", config, "--out", "run").stdout) == (closed == "2>&-")
    arena.command = command
    assert "2 games" in arena("verify", "run").stdout
