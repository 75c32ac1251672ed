"""On fresh cards a bot's process goes on to its next opponent."""

import os
import sys
from collections import Counter
from contextlib import closing

import psutil
import pytest

import arena as api
from arena.building.preparing import Preparer
from arena.execution import kept_players
from arena.execution.events import GamePlayed
from arena.execution.tasks import Batch
from arena.players.factory import PlayerFactory
from arena.sandbox import backend
from arena.sandbox.linux import cgroups
from tests.support.workspace import SHORT, wait_for

TELLING = """
def choose_pile(self, view):
    if view.deal_number == 0 and len(view.piles) == 4:
        print(ME, *sorted(map(str, min(sum(view.piles.values(), ()), view.unseen, key=sorted))))
    return min(view.piles)
"""


def hands_by_process(arena, bots, games):
    """For the first of that many bots: its loads, and the cards that each process met."""
    top = "ME = os.urandom(8).hex(); print('loaded')"
    bot = arena.bot("teller", top=top, methods=TELLING)
    field = [{"name": f"b{number}", "path": bot} for number in range(bots)]
    arena.play(field, games=games, cards="fresh", variants=[{"target": 1, "tie": "draw"}])
    lines = arena.output("b0").splitlines()
    return lines.count("loaded"), [tuple(line.split(" ", 1)) for line in lines if " " in line]


@pytest.mark.slow
def test_each_bot_loads_three_times_and_no_process_meets_cards_twice(arena):
    loads, hands = hands_by_process(arena, bots=8, games=10)
    assert (loads, len(hands), len(set(hands))) == (3, 70, 70)
    assert set(Counter(cards for _, cards in hands).values()) == {2}


@pytest.mark.slow
def test_a_process_plays_at_most_250_games(arena):
    _, hands = hands_by_process(arena, bots=3, games=300)
    assert max(Counter(process for process, _ in hands).values()) == 250


@pytest.fixture
def play(arena):
    """Plays a batch in this process, and gives the games' faults."""
    context = api.Context()
    with (
        Preparer(context.catalog, (), "strict") as code,
        closing(PlayerFactory("strict")) as factory,
    ):

        def play(bot, pairs, keeps_players=True):
            specs = api.load_config({"bots": [bot, "greedy"]}).bots
            batch = Batch(
                entrants=tuple(map(code.entrant, specs)),
                limits=api.Limits(),
                variant=api.Variant(SHORT[0]["name"], api.Rules(target=1)),
                seed=1,
                games=tuple(enumerate(pairs)),
                keeps_players=keeps_players,
            )
            events = [one for one in batch.run(play.kept) if isinstance(one, GamePlayed)]
            return [b'"fault":null' in event.line for event in events]

        play.kept = kept_players.KeptPlayers(factory, cores=1)
        play.processes = lambda: [
            psutil.Process(one._process.child.pid) for one in play.kept.waiting
        ]
        yield play


@pytest.mark.parametrize("keeps_players", [True, False])
def test_the_same_cards_twice_are_refused(play, keeps_players):
    with pytest.raises(RuntimeError, match="pair 1 again"):
        play("random", [1, 2, 1], keeps_players)
    assert not play.kept.waiting


def test_a_waiting_process_is_frozen_and_its_death_is_no_fault(play):
    play("random", [1])
    first = play.processes()
    wait_for(lambda: {process.status() for process in first} == {psutil.STATUS_STOPPED})
    first[0].kill()
    wait_for(lambda: first[0].status() == psutil.STATUS_ZOMBIE)
    assert play("random", [2]) == [True]
    assert [process in play.processes() for process in first] == [False, True]


@pytest.mark.skipif(sys.platform != "linux", reason="strict needs Linux")
def test_a_process_that_thaws_itself_is_ended(arena, play):
    top = """
        import ctypes, signal
        signal.signal(signal.SIGCONT, lambda *details: None)
        libc, timer = ctypes.CDLL("librt.so.1"), ctypes.c_void_p()
        libc.timer_create(1, (ctypes.c_int * 16)(0, 0, signal.SIGCONT), ctypes.byref(timer))
        libc.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 10**8, 0, 10**8), None)
        def spin():
            while True: pass
        threading.Thread(target=spin).start()
    """
    assert play(arena.bot("restless", top=top), [1]) == [True]
    wait_for(lambda: play.kept.end_thawed() or len(play.kept.waiting) == 1)
    assert play.kept.waiting[0].name == "greedy"


@pytest.mark.parametrize(
    ("module", "gauge"), [(backend, "available_memory"), (cgroups, "memory_left")]
)
def test_waiting_processes_make_way_when_memory_is_short(play, monkeypatch, module, gauge):
    play("random", [1])
    kept = play.processes()
    play("counter", [1], keeps_players=False)
    assert play.processes() == kept
    monkeypatch.setattr(module, gauge, lambda: 2**30)
    play("counter", [1], keeps_players=False)
    assert not any(os.path.exists(f"/proc/{process.pid}") for process in kept)
