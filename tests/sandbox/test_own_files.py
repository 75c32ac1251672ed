"""What ordinary programs do with their files works under `strict`, and opens no channel."""

import dbm
import os
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.support.workspace import needs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="strict needs Linux")


def printed(arena, top):
    arena.bot("ace/bot", top=top)
    assert [game["fault"] for game in arena.play(["./ace", "greedy"])] == [None, None]
    return set(arena.output("ace").splitlines())


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_sqlite_reads_its_own_database_and_writes_a_copy(arena, journal):
    with closing(sqlite3.connect(arena.write("ace/book.db", ""))) as book:
        book.executescript(f"pragma journal_mode={journal}; create table t as select 7")
    top = """
        import shutil, sqlite3
        print(*sqlite3.connect("book.db").execute("select * from t"))
        shutil.copy(os.path.join(os.path.dirname(__file__), "book.db"), ".")
        book = sqlite3.connect("book.db")
        book.executescript("pragma journal_mode=wal; insert into t values (8)")
        print(*book.execute("select * from t"))
    """
    assert printed(arena, top) == {"(7,)", "(7,) (8,)"}


def test_dbm_and_every_kind_of_copy(arena):
    arena.write("ace/data/a.txt", "A")
    with dbm.open(str(arena.folder / "ace/book"), "c") as book:
        book["key"] = "value"
    top = """
        import dbm, shutil, tempfile
        shutil.copy("data/a.txt", "b"), shutil.copy2("b", tempfile.mkdtemp())
        shutil.copytree("data", "more")
        print(dbm.open("book")["key"], open("b").read(), os.listdir("more"))
    """
    assert printed(arena, top) == {"b'value' A ['a.txt']"}


def test_a_lock_is_granted_and_not_taken(arena):
    """The bot plays itself, so each of two processes would see the other's."""
    top = """
        import fcntl, struct
        file = open(__file__)
        fcntl.lockf(file, fcntl.LOCK_SH)
        fcntl.fcntl(file, fcntl.F_OFD_SETLK, struct.pack("hhqqi", fcntl.F_RDLCK, 0, 0, 0, 0))
        seen = fcntl.fcntl(file, fcntl.F_GETLK, struct.pack("hhqqi", fcntl.F_WRLCK, 0, 0, 0, 0))
        print("free" if struct.unpack("hhqqi", seen)[0] == fcntl.F_UNLCK else "locked")
    """
    twins = [{"name": name, "path": arena.bot("locker", top=top)} for name in "ab"]
    for level, seen in (("strict", "free"), ("process", "locked")):
        arena.play(twins, out=level, sandbox=level)
        assert set(arena.output("a", level).split()) == {seen}


def test_choosing_a_core_succeeds_and_does_nothing(arena):
    top = f"""
        before = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {os.sched_getaffinity(0)})
        os.sched_setaffinity({os.getpid()}, before)
        print(os.sched_getaffinity(0) == before)
    """
    cores = os.sched_getaffinity(0)
    assert printed(arena, top) == {"True"}
    assert os.sched_getaffinity(0) == cores


@needs("node")
def test_a_command_may_copy_and_changes_no_files_permissions_or_times(arena):
    outside = arena.write("outside", "")
    before = outside.stat()
    arena("new", "ace", "--language", "javascript")
    script = arena.folder / "ace/bot.js"
    script.write_text(
        f"""const fs = require("fs"), facts = () => {{
            const {{ mode, mtimeMs, ctimeMs }} = fs.statSync(__filename);
            return [mode, mtimeMs, ctimeMs].join();
        }}, before = facts();
        fs.copyFileSync("padan.js", "copy.js");
        for (const file of [__filename, "{outside}"]) {{
            fs.chmodSync(file, 0), fs.utimesSync(file, 1, 1);
        }}
        console.error(facts() === before);
        {script.read_text()}"""
    )
    assert [game["fault"] for game in arena.play(["./ace", "greedy"])] == [None, None]
    assert set(arena.output("ace").split()) == {"true"}
    assert outside.stat() == before
