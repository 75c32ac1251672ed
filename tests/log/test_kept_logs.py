"""Logs as people keep them read alike, or get a message that names the cause. None is cut."""

import gzip
import json
import lzma
import shutil

import msgspec
import pytest

import arena as api
from arena.log.writing import RunWriter
from tests.support.games import played
from tests.support.packages import zipped
from tests.support.workspace import ROOT

SAMPLE = ROOT / "tests/samples/journal-format-1"
WHOLE = (SAMPLE / "games.jsonl").read_bytes()
RECORDS = list(map(json.loads, WHOLE.splitlines()))


@pytest.fixture
def run(tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "run")
    (folder / "games.jsonl").unlink()
    return folder


READABLE = {
    "gzip": ("games.jsonl.gz", gzip.compress(WHOLE), "compressed"),
    "gzip under the old name": ("games.jsonl", gzip.compress(WHOLE), "compressed"),
    "UTF-16": ("games.jsonl", WHOLE.decode().replace("\n", "\r\n").encode("utf-16"), "UTF-8"),
    "UTF-16 with no mark": ("games.jsonl", WHOLE.decode().encode("utf-16-be"), "UTF-8"),
    "renamed": ("week 1.jsonl", WHOLE, "Call it games.jsonl"),
}


@pytest.mark.parametrize("form", READABLE)
def test_it_reads_alike_and_resume_says_what_to_do(run, form, caplog):
    name, content, mend = READABLE[form]
    (run / name).write_bytes(content)
    for path in (run, run / name):
        assert api.leaderboard(path).standings == api.leaderboard(SAMPLE).standings
        assert api.GameLog(path).game(4).id == 4
    assert not caplog.messages
    with pytest.raises(api.ArenaError, match=mend):
        api.resume(run)
    assert (run / name).read_bytes() == content


@pytest.mark.slow
def test_a_log_on_its_own_under_any_name(arena):
    arena.write("backup.txt", WHOLE)
    assert arena.json("leaderboard", "backup.txt")["games"] == 6
    assert "6 games" in arena("verify", "backup.txt").stdout
    assert "Game 3" in arena("replay", "backup.txt", 3).stdout
    assert arena("report", "backup.txt").stdout == "backup.txt.html\n"


def test_blank_lines_are_no_games(run, caplog):
    (run / "games.jsonl").write_bytes(b"\n \r\n".join(WHOLE.splitlines()[:4]) + b"\n\n")
    assert api.leaderboard(run).overall.games == 4
    assert "has 4 of its 6 games" in caplog.text


ITS_FORM = "line 1: not a game record.* plain or gzipped text, with one JSON object for each game"
UNREADABLE = {
    "a list": (json.dumps(RECORDS), ITS_FORM),
    "an indented list": (json.dumps(RECORDS, indent=2), ITS_FORM),
    "a list that is cut short": (json.dumps(RECORDS)[:-50], ITS_FORM),
    "an object": (json.dumps({"games": RECORDS}), ITS_FORM),
    "an object that is cut short": (json.dumps({"games": RECORDS})[:500], "not a game record"),
    "indented records": (json.dumps(RECORDS[0], indent=2), ITS_FORM),
    "spaced records run together": ("".join(map(json.dumps, RECORDS))[:-50], ITS_FORM),
    "a whole last line that is wrong": (json.dumps(RECORDS[0] | {"id": "x"}), "not a game record"),
    "a note at the end": (WHOLE + b"week one", "not a game record"),
    "xz": (lzma.compress(WHOLE), ITS_FORM),
    "zip": (zipped({"games.jsonl": WHOLE}), ITS_FORM),
    "half a gzip": (gzip.compress(WHOLE)[:300], "damaged gzip"),
}


@pytest.mark.parametrize("form", UNREADABLE)
def test_the_cause_is_named_and_resume_cuts_nothing(run, form):
    content, cause = UNREADABLE[form]
    content = content if isinstance(content, bytes) else content.encode()
    (run / "games.jsonl").write_bytes(content)
    with pytest.raises(api.ArenaError, match=cause):
        api.leaderboard(run)
    with pytest.raises(api.ArenaError, match=f"{cause}|compressed"):
        api.resume(run)
    assert (run / "games.jsonl").read_bytes() == content


@pytest.mark.slow
def test_every_start_of_a_record_is_dropped_and_kept_aside(tmp_path):
    fault = {"seat": 0, "kind": "crash", "detail": '}} {"format": "\\ é\n'}
    game = played(9, api.Rules(target=1), players=["format", "}"], fault=fault)
    last, log = msgspec.json.encode(game), tmp_path / "games.jsonl"
    for length in range(1, len(last)):
        log.write_bytes(WHOLE + last[:length])
        reader = api.GameLog(tmp_path)
        assert (len(list(reader)), reader.torn) == (6, True), last[:length]
    log.write_bytes(WHOLE + (torn := last[:100] + bytes(50)))
    with RunWriter(tmp_path) as writer:
        assert {game.id for game in writer.read_back()} == set(range(6))
    assert (log.read_bytes(), (tmp_path / "dropped.txt").read_bytes()) == (WHOLE, torn + b"\n")
