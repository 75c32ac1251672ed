"""Reading on in a log that grows, and finding one game in it."""

import json

import psutil
import pytest

from arena import ArenaError, GameLog, UsageError
from arena.log.writing import RunWriter
from tests.support.games import result

GAMES = 3000


def line(game_id):
    return json.dumps(result(game_id, ("a", "b"), (54, 42))).encode() + b"\n"


def test_a_reader_goes_on_from_where_it_was_wherever_the_writer_was(tmp_path):
    whole, file = b"".join(map(line, range(3))), tmp_path / "games.jsonl"
    ends = [at + 1 for at, byte in enumerate(whole) if byte == 10]
    for length in sorted({*range(0, len(whole), 97), *ends, *(end - 1 for end in ends)}):
        file.write_bytes(whole[:length])
        log = GameLog(tmp_path)
        before = [game.id for game in log.read_on()]
        again = GameLog(tmp_path, start=log.bookmark)
        file.write_bytes(whole)
        for reader in (log, again):
            assert before + [game.id for game in reader.read_on()] == [0, 1, 2]
            assert reader.bookmark == (len(whole), 3)


def test_a_log_that_was_rewritten_is_not_read_on(tmp_path):
    (tmp_path / "games.jsonl").write_bytes(line(0) + line(1))
    log = GameLog(tmp_path)
    assert len(list(log)) == 2
    (tmp_path / "games.jsonl").write_bytes(line(1))
    with pytest.raises(ArenaError, match="has been rewritten"):
        list(log.read_on())


@pytest.fixture
def long_log(tmp_path):
    (tmp_path / "games.jsonl").touch()
    with RunWriter(tmp_path) as writer:
        for game_id in reversed(range(GAMES)):
            writer.append(line(game_id), game_id)
    return tmp_path / "games.jsonl"


def test_one_game_is_found_without_reading_the_others(long_log):
    with long_log.open("ab") as file:
        file.write(line(GAMES))  # not yet in the index
    for game_id, number in ((7, GAMES - 7), (GAMES, GAMES + 1)):
        log, before = GameLog(long_log.parent), psutil.Process().io_counters().read_chars
        assert (log.game(game_id).id, log.line) == (game_id, number)
        assert psutil.Process().io_counters().read_chars - before < long_log.stat().st_size / 4


@pytest.mark.slow
@pytest.mark.parametrize("change", ["sorted", "line deleted", "index damaged", "index deleted"])
def test_an_index_that_is_wrong_misleads_nobody(long_log, change):
    lines, index = long_log.read_bytes().splitlines(True), long_log.with_name("index.sqlite")
    long_log.write_bytes(b"".join(lines[::-1] if change == "sorted" else lines[1:]))
    if change == "index damaged":
        index.write_bytes(b"nonsense" * 999)
    if change == "index deleted":
        index.unlink()
    assert [GameLog(long_log.parent).game(n).id for n in (0, 7, 2500)] == [0, 7, 2500]
    with pytest.raises(UsageError, match="has no game"):
        GameLog(long_log.parent).game(2**70)
