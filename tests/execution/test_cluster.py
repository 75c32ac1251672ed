"""A real Dask scheduler and workers, on loopback."""

import json
import signal

import pytest

from arena import BotSpec, Context
from arena.building.preparing import Preparer
from tests.support.cluster import Cluster
from tests.support.tuning import PARAMS, PLANTED
from tests.support.workspace import (
    SECRET_SEED,
    SHORT,
    WITHOUT_LANDLOCK,
    alive,
    wait_for,
    without_times,
)

pytestmark = pytest.mark.slow

pytest.importorskip("distributed")


@pytest.fixture
def cluster(arena):
    return Cluster(arena)


def test_workers_die_and_join_and_the_games_equal_a_local_runs(arena, cluster):
    arena("submit", arena.bot("entered", "return view.legal[-1]"))
    bots = ["entered", arena.bot("unhurried", "time.sleep(0.002)"), "random"]
    local = arena.play(bots, out="local", games=150, variants=SHORT, workers=4)
    doomed, _ = cluster.worker("doomed"), cluster.worker("steady")

    runner = arena.start("run", "config.yaml", "--out", "run", "--scheduler", cluster.address)
    wait_for(lambda: arena.logged() >= 50)
    family = doomed.children(recursive=True)
    doomed.kill()
    cluster.worker("late")
    assert runner.wait(120) == 0, runner.errors.read_text()

    assert "another takes over" in runner.errors.read_text()
    assert without_times(arena.games()) == without_times(local)
    assert not alive(family)
    shipped = {path.name for path in (arena.base / "steady").rglob("padan-code/*")}
    recorded = json.loads((arena.folder / "run/run.json").read_text())["bots"]
    with Preparer(Context().catalog, (), "strict") as preparer:
        reference = preparer.entrant(BotSpec("random", "random")).code
    assert recorded.pop("random")["digest"] == reference.source_digest
    assert shipped == {reference.digest, *(bot["digest"] for bot in recorded.values())}


def test_every_format_and_an_update_give_the_same_games_as_here(arena, cluster):
    cluster.worker("first"), cluster.worker("second")
    bots = ["counter", "greedy", "random", arena.bot("first"), {"name": "twin", "bot": "random"}]
    stages = [
        {"schedule": "adaptive", "budget": 80},
        {"schedule": "swiss", "advance": 3},
        {"schedule": "knockout"},
    ]
    local = arena.play(bots, out="local", games=4, variants=SHORT, stages=stages)
    arena("run", "config.yaml", "--out", "run", "--scheduler", cluster.address)
    assert without_times(arena.games()) == without_times(local)

    for out, where in (("here", []), ("there", ["--scheduler", cluster.address])):
        arena.play(bots[:2], out=out, cards="fresh")
        arena.config(bots[:4], cards="fresh")
        arena("update", out, *where)
    assert without_times(arena.games("there")) == without_times(arena.games("here"))


def test_unfit_workers_are_refused_by_name(arena, cluster):
    old = arena.write("old/padan_arena-0.1.dist-info/METADATA", "Name: padan-arena\nVersion: 0.1\n")
    cluster.worker("outdated", PYTHONPATH=str(old.parents[1]))
    cluster.worker("unguarded", WITHOUT_LANDLOCK)
    words = "run", arena.config(["greedy", "random"]), "--scheduler", cluster.address
    refused = arena(*words, status=1).stderr
    for name, reason in (("outdated", "padan-arena is 0.1"), ("unguarded", "strict sandbox")):
        assert any(f"worker {name} " in line and reason in line for line in refused.split("\n"))

    cluster.worker("fit", how=("--nthreads", 2))  # under a nanny, as by default
    assert "worker outdated" in arena(*words, "--out", "run").stderr
    assert arena.logged() == 2


def test_the_sandbox_compare_interrupt_and_resume(arena, cluster):
    worker = cluster.worker("only")
    at = "--scheduler", cluster.address
    snoop = arena.bot("snoop", top=f"open({str(arena.folder / 'config.yaml')!r})")
    bots = [snoop, arena.bot("unhurried", "time.sleep(0.002)"), "random"]
    runner = arena.start("run", arena.config(bots, games=100, variants=SHORT), "--out", "run", *at)
    wait_for(arena.logged)
    runner.send_signal(signal.SIGINT)
    assert runner.wait(30) == 130
    assert "PermissionError" in runner.errors.read_text()
    wait_for(lambda: not alive(worker.children(recursive=True)))
    assert arena.logged() < 100
    arena("resume", "run", *at)
    assert [game["id"] for game in arena.games()] == list(range(100))

    question = "compare", "counter", "greedy", "--seed", SECRET_SEED
    there, here = (arena.json(*question, *more) | {"folder": ""} for more in (at, ()))
    assert there == here


def test_losing_the_scheduler_ends_the_run_with_a_mend(arena, cluster):
    cluster.worker("only")
    config = arena.config(["greedy", "random"], games=100_000, variants=SHORT)
    runner = arena.start("run", config, "--out", "run", "--scheduler", cluster.address)
    wait_for(arena.logged)
    cluster.scheduler.kill()
    assert runner.wait(90) == 1
    assert "arena resume" in runner.errors.read_text()
    assert "Traceback" not in runner.errors.read_text()
    arena("verify", "run")


def test_killing_the_runner_ends_its_bots_and_frees_the_cluster(arena, cluster):
    worker = cluster.worker("only")
    at = "--scheduler", cluster.address
    spinner = arena.bot("spinner", "open('spinning', 'w')\nwhile True: pass")
    runner = arena.start("run", arena.config([spinner, "greedy"], limits={"move_ms": 10**6}), *at)
    wait_for(lambda: list(arena.base.glob("only/padan-scratch-*/*/spinning")))
    runner.kill()
    wait_for(lambda: not alive(worker.children(recursive=True)))
    arena("run", arena.config(["greedy", "random"]), "--out", "run", *at)
    assert arena.logged() == 2


def test_a_worker_that_hangs_is_named_and_its_games_go_elsewhere(arena, cluster):
    frozen, _ = cluster.worker("frozen"), cluster.worker("steady")
    bots = [arena.bot("unhurried", "time.sleep(0.002)"), "random"]
    config = arena.config(bots, games=400, variants=SHORT)
    runner = arena.start("run", config, "--out", "run", "--scheduler", cluster.address)
    wait_for(lambda: arena.logged() >= 50)
    frozen.suspend()
    assert runner.wait(90) == 0
    assert "The worker frozen (" in runner.errors.read_text()
    assert [(game["id"], game["fault"]) for game in arena.games()] == [
        (n, None) for n in range(400)
    ]
    assert arena.json("leaderboard", "run")["replays"] > 0


@pytest.mark.parametrize("frozen", ["nothing", "worker", "scheduler"])
def test_sigterm_ends_a_run_that_is_waiting(arena, cluster, frozen):
    config = arena.config(["greedy", "random"], games=100_000, variants=SHORT)
    runner = arena.start("run", config, "--out", "run", "--scheduler", cluster.address)
    wait_for(lambda: "Waiting for a worker" in runner.errors.read_text())
    if frozen != "nothing":
        worker = cluster.worker("only")
        wait_for(arena.logged)
        (worker if frozen == "worker" else cluster.scheduler).suspend()
    runner.terminate()
    assert runner.wait(30) == 130
    assert "Traceback" not in runner.errors.read_text()


def test_a_bot_that_starts_on_one_worker_only_plays_there(arena, cluster):
    for name in ("poor", "rich"):
        cluster.worker(name)
    picky = arena.bot("picky", top="assert '/rich/' in os.getcwd(), 'no library here'")
    config = arena.config([picky, "greedy", "random"], games=300, variants=SHORT)
    said = arena("run", config, "--out", "run", "--scheduler", cluster.address).stderr
    assert [game["fault"] for game in arena.games()] == [None] * 900
    assert any("worker poor " in line and "no library here" in line for line in said.split("\n"))


def test_a_tuning_finds_the_same_as_here(arena, cluster):
    pytest.importorskip("optuna")
    cluster.worker("only")
    words = ["tune", arena.write("planted.py", PLANTED), *PARAMS, "--budget", 200, "--seed", 1]
    here, there = (
        arena.json(*words, "--variant", "one-deal", *where) | {"folder": ""}
        for where in ([], ["--scheduler", cluster.address])
    )
    assert here == there
