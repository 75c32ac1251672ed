import ctypes
import ctypes.util
import sys

import pytest

from arena.server.names import is_usable, look_alike, tidy


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("alice", "\u0430lice"),
        ("alice", "ALICE"),
        ("alice", "a1ice"),
        ("Bill", "BiII"),
        ("bob0", "bobO"),
        ("modern", "modem"),
        ("José", "Jose"),
        ("ann lee", "ann_lee"),
        ("ann lee", "ann - lee."),
        ("O'Brien", "OBrien"),
        ("alice", "ali\u03f2e"),
        ("alice", "\uff41li\u03f2e"),
        ("O'Brien", "O\u02bcBrien"),
        ("max", "\uff4d\uff41\uff58"),
        ("max", "\U0001d426ax"),
        ("BOT", "\u0412\u041e\u0422"),
        ("\u0412\u0435\u0440\u0430", "\u0432\u0435\u0440\u0430"),
        ("\u30ab", "\u529b"),
    ],
)
def test_names_that_look_alike(first, second):
    assert look_alike(first, second)
    assert look_alike(second, first)


def test_a_class_of_ordinary_names_can_all_join():
    names = [
        "Ann",
        "Anna",
        "Ali",
        "All",
        "Li",
        "Lu",
        "s1-10",
        "s11-0",
        "bot1",
        "bot10",
        "李明",
        "李娜",
    ]
    names += ["Zoë", "O'Brien", "محمد", "محمود", "किरण", "करण", "Nguyễn Văn A", "3PO"]
    names += ["שרה", "שירה"]  # the letter between them looks like an apostrophe
    assert all(map(is_usable, names))
    assert [(a, b) for a in names for b in names if a < b and look_alike(a, b)] == []


@pytest.mark.parametrize(
    "name",
    [
        "",
        "-rf",
        "=1+1",
        "<b>",
        "a@2",
        "a/b",
        "..",
        "x" * 41,
        "a\u200bb",
        "a\u3164",
        "a\x1b",
        "a\ufe0f",
        "a\u202eb",
        "a" + "\u0489" * 9,
    ],
)
def test_names_that_will_not_do(name):
    assert not is_usable(tidy(name))


def unlike(pairs):
    """Return the pairs that could both be in a name, and that pass as different."""
    names = [(f"ab{first}yz", f"ab{second}yz") for first, second in pairs]
    usable = [pair for pair in names if all(is_usable(tidy(name)) for name in pair)]
    assert len(usable) > 3000
    return [ascii(pair) for pair in usable if not look_alike(*map(tidy, pair))]


@pytest.mark.slow
def test_every_pair_in_unicodes_table_looks_alike():
    table = pytest.importorskip("confusable_homoglyphs.confusables").confusables_data
    groups = [
        [text.strip("\u200e") for text in (key, *(entry["c"] for entry in entries))]
        for key, entries in table.items()
    ]
    assert unlike((a, b) for group in groups for a in group for b in group if a < b) == []


@pytest.mark.slow
def test_icu_finds_no_pair_that_passes():
    """ICU has a copy of the table of its own."""
    if not (file := ctypes.util.find_library("icui18n")):
        pytest.skip("ICU is not installed")
    icu, release, status = ctypes.CDLL(file), file.rpartition(".")[2], ctypes.c_int()
    opener, skeleton = (icu[f"uspoof_{name}_{release}"] for name in ("open", "getSkeletonUTF8"))
    opener.restype = ctypes.c_void_p
    checker, out = ctypes.c_void_p(opener(ctypes.byref(status))), ctypes.create_string_buffer(200)

    def prototype(character):
        size = skeleton(checker, 0, character.encode(), -1, out, len(out), ctypes.byref(status))
        return out.raw[:size].decode()

    pairs = (
        (one, prototype(one)) for one in filter(str.isprintable, map(chr, range(sys.maxunicode)))
    )
    assert unlike(pair for pair in pairs if pair[0] != pair[1]) == []
