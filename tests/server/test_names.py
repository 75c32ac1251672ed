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
