from contextlib import closing

import pytest

from arena import ArenaError, Replay, Rules, SetAside
from arena.log.journal import JournalWriter, MatchRecord, Reopened, read_journal
from tests.support.workspace import ROOT

MATCHES = [MatchRecord(n, ("a", "é"), "classic", Rules(), 4, 4 * n, 2 * n, 25) for n in range(3)]
SET_ASIDE = SetAside(1, ("a", "é"), "classic", 3, "it died")


def planned(journal):
    unplayed = sum(entry.unplayed for entry in journal.set_aside.values())
    return sum(match.games for match in journal.matches) - unplayed


@pytest.fixture
def file(tmp_path):
    with closing(JournalWriter(tmp_path, read_journal(tmp_path))) as writer:
        writer.add_round(MATCHES[:1])
        writer.add_round(MATCHES[1:])
    return tmp_path / "journal.jsonl"


def test_what_is_written_is_read_back(file):
    with closing(JournalWriter(file.parent, read_journal(file.parent))) as writer:
        writer.add(Replay(1, 5, "it died"))
        writer.add(SET_ASIDE)
        journal = read_journal(file.parent)
        assert journal.rounds == [MATCHES[:1], MATCHES[1:]]
        assert (journal.replays, journal.set_aside) == ([Replay(1, 5, "it died")], {1: SET_ASIDE})
        assert planned(journal) == planned(writer.journal) == 9
        writer.add(Reopened(1))
    assert planned(read_journal(file.parent)) == 12


def test_a_round_is_there_whole_or_not_at_all_wherever_the_writer_stopped(file):
    whole = file.read_bytes()
    first_round = len(b"".join(whole.splitlines(keepends=True)[:2]))
    for length in range(first_round, len(whole) - 1, 7):
        file.write_bytes(whole[:length])
        journal = read_journal(file.parent)
        assert journal.rounds == [MATCHES[:1]]
        with closing(JournalWriter(file.parent, journal)) as writer:
            writer.add_round(MATCHES[1:])
        assert file.read_bytes() == whole


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"first_id":4', '"first_id":5', "line 4 is damaged"),
        ('"matches":1', '"matches":2', "line 3 is damaged"),
        ('"games":4', '"games":"x"', "line 2 is damaged"),
        ('"format":1', '"format":2', "Upgrade padan-arena"),
    ],
)
def test_damage_is_named(file, old, new, said):
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(ArenaError, match=said):
        read_journal(file.parent)


def test_a_journal_saved_as_utf_16_is_read_but_not_added_to(file):
    file.write_bytes(saved := file.read_text("utf-8").encode("utf-16"))
    journal = read_journal(file.parent)
    assert planned(journal) == 12
    with pytest.raises(ArenaError, match="Save it as UTF-8"):
        JournalWriter(file.parent, journal)
    assert file.read_bytes() == saved


def test_a_journal_of_format_1_opens_whole():
    journal = read_journal(ROOT / "tests/samples/journal-format-1")
    assert [match.first_id for match in journal.rounds[0]] == [0, 2, 4]
    assert (len(journal.replays), journal.set_aside) == (1, {})
