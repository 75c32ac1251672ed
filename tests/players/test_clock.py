"""The time limits, as arithmetic."""

import pytest

from arena import Limits
from arena.players.clock import MS, Clock
from arena.players.faults import Forfeit


def playing(building_ms=0, **limits):
    clock = Clock(Limits(move_ms=100, start_ms=1000, **limits))
    clock.add_start(900 * MS)
    clock.add_start(building_ms * MS)
    return clock


def next_game(clock):
    clock.end_game()
    clock.add_start(0)


def test_a_move_may_take_exactly_its_limit():
    clock = playing()
    clock.add_move(100 * MS)
    with pytest.raises(Forfeit, match="move_ms is 100"):
        clock.add_move(100 * MS + 1)


def test_game_ms_counts_building_and_moves_but_not_loading_and_starts_afresh():
    clock = playing(building_ms=120, game_ms=300)
    clock.add_move(90 * MS)
    clock.add_move(80 * MS)
    assert clock.allowed_ns() == 10 * MS
    with pytest.raises(Forfeit, match="310 ms of CPU in one game; game_ms is 300"):
        clock.add_move(20 * MS)
    next_game(clock)
    assert (clock.allowed_ns(), clock.longest_game_ns) == (100 * MS, 310 * MS)


def test_sleep_has_one_allowance_for_a_whole_game():
    clock = playing()
    clock.add_sleep(2000 * MS)
    clock.end_game()
    clock.add_sleep(900 * MS)
    clock.add_start(0)
    clock.add_sleep(1100 * MS)
    clock.add_move(0)
    with pytest.raises(Forfeit, match="2,100 ms of sleeping"):
        clock.add_sleep(101 * MS)


def test_starting_counts_cpu_and_sleep_together():
    clock = Clock(Limits(start_ms=1000))
    clock.add_sleep(600 * MS)
    clock.add_start(300 * MS)
    assert clock.slowest_start_ns == clock.total_ns == 900 * MS
    clock.add_sleep(600 * MS)
    with pytest.raises(Forfeit, match="start_ms is 1,000"):
        clock.add_start(401 * MS)
