"""A ladder's compressed log."""

import os
import shutil
import threading

import msgspec
import pytest

from arena import ArenaError, GameLog
from arena.log import packing, writing
from arena.log.writing import RunWriter
from tests.support.games import played, write_log
from tests.support.workspace import ROOT

STOCK = [played(seed) for seed in range(20)]


def game(number):
    return STOCK[number % len(STOCK)] | {"id": number, "pair": number}


def line(number):
    return msgspec.json.encode(game(number)) + b"\n"


@pytest.fixture
def run(arena, monkeypatch):
    """A plain log of 100 games, as an earlier release left it, and small parts."""
    for module in (packing, writing):
        monkeypatch.setattr(module, "PART_BYTES", 70_000)
    return write_log(arena.folder / "run", map(game, range(100)))


def add(run, ids):
    with RunWriter(run) as writer:
        list(writer.read_back())
        writer.keep_packed()
        for number in ids:
            writer.append(line(number), number)


def test_it_is_the_same_text_and_every_way_of_reading_goes_on_working(arena, run):
    follower = GameLog(run)
    assert len(list(follower.read_on())) == 100
    add(run, range(100, 205))
    assert arena.log() == b"".join(map(line, range(205)))
    assert sum(part.stat().st_size for part in run.rglob("*.jsonl*")) < len(arena.log()) / 3
    assert [one.id for one in follower.read_on()] == list(range(100, 205))
    for number in (0, 57, 204):
        log = GameLog(run)
        assert (log.game(number).id, log.games) == (number, 1)
    assert arena.json("leaderboard", "run/games.jsonl")["games"] == 205
    assert "205 games" in arena("verify", min(run.glob("packed-games/*"))).stdout


def test_the_stored_sample_opens_whole():
    samples = ROOT / "tests/samples"
    games = list(GameLog(samples / "packed-format-1"))
    assert len(games) == 12
    assert games == list(GameLog(samples / "run-format-1"))


@pytest.mark.parametrize("parts_written", [0, 1, 3, 5])
def test_a_stop_in_the_middle_of_packing_loses_and_repeats_nothing(arena, run, parts_written):
    text = arena.log()
    add(run, ())
    parts = sorted(run.glob("packed-games/*"))
    assert len(parts) == 5
    for part in parts[parts_written:]:
        part.unlink()
    (run / "packed-size.txt").unlink()
    (run / "games.jsonl").write_bytes(text + line(100)[:50])
    assert [one.id for one in GameLog(run)] == list(range(100))
    add(run, range(100, 130))
    assert arena.log() == b"".join(map(line, range(130)))


def test_a_full_disk_leaves_the_lines_where_they_are(arena, run, monkeypatch):
    def full(*_):
        raise OSError(28, os.strerror(28))

    with monkeypatch.context() as patch:
        patch.setattr(packing, "write_private", full)
        add(run, range(100, 150))
    assert (run / "games.jsonl").read_bytes() == b"".join(map(line, range(150)))


def test_a_reader_gets_each_game_once_while_the_log_is_being_packed(run):
    add(run, ())
    writer = threading.Thread(target=add, args=(run, range(100, 1500)))
    log, ids = GameLog(run), []
    writer.start()
    while writer.is_alive():
        ids += [one.id for one in log.read_on()]
    assert ids + [one.id for one in log.read_on()] == list(range(1500))


@pytest.mark.parametrize("at", [0, 2, -1])
@pytest.mark.parametrize(
    ("harm", "message"),
    [(os.unlink, "lacks the part"), (lambda part: os.truncate(part, 99), "damaged")],
)
def test_a_part_that_is_lost_or_damaged_is_named(run, at, harm, message):
    add(run, ())
    harm(sorted(run.glob("packed-games/*"))[at])
    with pytest.raises(ArenaError, match=message):
        list(GameLog(run))


def test_a_log_whose_parts_are_all_gone_is_not_taken_for_a_new_one(run):
    add(run, ())
    shutil.rmtree(run / "packed-games")
    with pytest.raises(ArenaError, match="lacks the part from byte 0"):
        add(run, ())
