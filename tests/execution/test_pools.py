"""The interface that the local pool and the Dask pool share."""

import threading
from contextlib import suppress

import psutil
import pytest
from msgspec.structs import replace

from arena import Context
from arena.building.preparing import Preparer
from arena.execution.events import BotPrinted, GamePlayed, TaskCancelled, TaskFinished, TaskLost
from arena.execution.local import LocalPool
from tests.support.cluster import Cluster
from tests.support.entrants import batch, events_until_ended
from tests.support.workspace import alive, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture(params=["local", "dask"])
def pool(request, arena):
    """With one worker. `owner` is the process that its bots descend from."""
    if request.param == "local":
        pool, owner = LocalPool("strict", 1), psutil.Process()
    else:
        pytest.importorskip("distributed")
        from arena.execution.cluster import ClusterPool

        cluster = Cluster(arena)
        owner = cluster.worker("only")
        pool = ClusterPool(cluster.address, "strict")
    with pool, Preparer(Context().catalog, (), "strict") as preparer:
        pool.owner, pool.preparer = owner, preparer
        yield pool


def thinking_bot(pool):
    def found():
        with suppress(psutil.NoSuchProcess):  # one may end between being listed and being named
            family = alive(pool.owner.children(recursive=True))
            return next((one for one in family if one.name() == "thinking"), None)

    return wait_for(found)


THINK = "import ctypes; ctypes.CDLL(None).prctl(15, b'thinking'); time.sleep(999)"


def test_work_is_added_and_cancelled_while_the_pool_runs(arena, pool):
    stuck = batch(pool.preparer, [arena.bot("stuck", THINK), "greedy"], 2)
    queued = batch(pool.preparer, ["random", "greedy"], 10_000)
    pool.add(stuck)
    bot = thinking_bot(pool)
    pool.add(queued)
    for task in (queued, stuck):
        pool.cancel(task.id)

    late = batch(pool.preparer, [arena.bot("late", top="print('here')"), "counter"], 3)
    threading.Thread(target=pool.add, args=[late]).start()
    events = events_until_ended(pool, late)
    assert events[:3] == [
        TaskCancelled(queued.id),
        TaskCancelled(stuck.id),
        BotPrinted(late.id, "late.py", {"start": b"here\n"}, game_id=0),
    ]
    assert list(map(type, events[3:])) == [GamePlayed] * 3 + [TaskFinished]
    wait_for(lambda: not alive([bot]))


def test_a_lost_worker_is_reported_and_replaced(arena, pool):
    stuck = batch(pool.preparer, [arena.bot("stuck", THINK), "greedy"], 1)
    pool.add(stuck)
    thinking_bot(pool).parent().parent().kill()
    assert events_until_ended(pool, stuck) == [TaskLost(stuck.id, "it died")]
    pool.add(quick := batch(pool.preparer, ["random", "greedy"], 1))
    assert list(map(type, events_until_ended(pool, quick))) == [GamePlayed, TaskFinished]


def test_bots_of_one_identity_each_run_their_own_files(arena, pool):
    """As a reference bot has before and after an edit, or two builds of one source."""
    for word in ("before", "after"):
        task = batch(pool.preparer, [arena.bot(f"{word}/bot", top=f"print({word!r})"), "greedy"], 1)
        bot, greedy = task.entrants
        bot = replace(bot, code=replace(bot.code, source_digest="alike"))
        pool.add(task := replace(task, entrants=(bot, greedy)))
        assert events_until_ended(pool, task)[0].output == {"start": f"{word}\n".encode()}
