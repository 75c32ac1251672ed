"""Which bot a hand-in holds."""

import subprocess

import pytest

import arena as api
from tests.support.packages import pyproject, stored, under, wheel, zipped
from tests.support.workspace import bot_source, needs

pytestmark = pytest.mark.slow

SOURCE = bot_source()
ONE = zipped({"bot.py": SOURCE})
EXTENDING = "from base import Mine\nclass Better(Mine): pass"

FOUND = {
    "a dash": ({"bot-1.py": SOURCE}, "bot-1.py", ""),
    "a space and a helper": ({"my bot.py": "import aid\n" + SOURCE, "aid.py": ""}, "my bot.py", ""),
    "capitals": ({"BOT.PY": SOURCE}, "BOT.PY", ""),
    "two dots": ({"bot.v2.py": SOURCE}, "bot.v2.py", ""),
    "a standard name": ({"random.py": "import random\n" + SOURCE}, "random.py", ""),
    "among helpers": (
        {"a.py": "", "player.py": SOURCE, "z.py": "class Z(int): 0"},
        "player.py",
        "",
    ),
    "a bot.py that is none": ({"bot.py": "X = 1", "mine.py": SOURCE}, "mine.py", ""),
    "a bot.py that imports it": ({"bot.py": "from x import Mine", "x.py": SOURCE}, "x.py", ""),
    "its base class": ({"base.py": SOURCE, "better.py": EXTENDING}, "better.py", ""),
    "a second copy": ({"mine.py": SOURCE, "mine (1).py": SOURCE}, "mine.py", "mine (1).py"),
    "a sparring partner": ({"bot.py": SOURCE, "dummy.py": SOURCE}, "bot.py", "dummy.py"),
    "an older folder": ({"mine.py": SOURCE, "old/mine.py": SOURCE}, "mine.py", "old"),
    "unpacked and packed": ({"work/bot.py": SOURCE, "work.zip": ONE}, "bot.py", "work.zip"),
    "an essay": ({"essay/a.pdf": "", "plot.py": "", "code.zip": ONE}, "bot.py", ""),
    "data that is no archive": ({"bot.py": SOURCE, "weights.zip": "?"}, "bot.py", ""),
    "relative imports": (
        {"ace/__init__.py": "X = 1", "ace/bot.py": "from . import X\n" + SOURCE},
        "ace/bot.py",
        "",
    ),
    "a class that is no Bot": (
        {"example.py": SOURCE, "mine.py": SOURCE.replace("(Bot)", "")},
        "example.py",
        "mine.py",
    ),
    "work beside a starter package": (
        {"pyproject.toml": pyproject("ace"), "bot.py": SOURCE, "real/work.py": SOURCE},
        "bot.py",
        "real/work.py",
    ),
    "data beside its folder": (
        {
            "hw/src/bot.py": f"{SOURCE}\nopen(os.path.dirname(__file__) + '/../data/w.txt')",
            "hw/data/w.txt": "",
        },
        "src/bot.py",
        "",
    ),
    "its own package": (
        {"ace/aid.py": "", "ace/bot.py": "import ace.aid\n" + SOURCE},
        "ace/bot.py",
        "",
    ),
    "UTF-16": (
        {
            "bot.py": f"# coding: cp1251\nimport aid; assert aid.X == 'ж'\n{SOURCE}".encode(
                "utf-16"
            ),
            "aid.py": "X = 'ж'".encode("utf-16-le"),
        },
        "bot.py",
        "",
    ),
}


@pytest.mark.parametrize("case", FOUND)
@pytest.mark.index
def test_the_bot_is_found_and_named(arena, case):
    files, file, other = FOUND[case]
    result = api.submit(arena.write("hand-in.zip", zipped(files)), variants=[{"target": 1}])
    assert (result.file, result.class_name) == (file, "Better" if "better" in file else "Mine")
    assert result.notes == ((f"It holds another bot that is not used: {other}.",) if other else ())


SEVERAL = {
    "files": {"one.py": SOURCE, "two.py": SOURCE},
    "numbered files": {"pupil-1.py": SOURCE, "pupil-2.py": SOURCE},
    "folders": {"one/bot.py": SOURCE, "two/bot.py": SOURCE},
    "a file and a folder": {"one.py": SOURCE, "two/bot.py": SOURCE},
    "a notebook": {"one/bot.py": SOURCE, "two/bot.ipynb": SOURCE},
    "Java with no manifest": {"one/bot.py": SOURCE, "two.zip": zipped({"Bot.java": "playCard("})},
    "a file and a zip": {"one.py": SOURCE, "two.zip": ONE},
    "a starter and zips": {"bot.py": SOURCE, "one.zip": ONE, "two.zip": ONE},
    "wrapped": under("week 1", {"one.zip": ONE, "two/src/bot.py": SOURCE}),
    "Canvas": {"one_11_101_bot.py": SOURCE, "two_LATE_12_102_bot.ipynb": "{}"},
    "Moodle": {
        "One_1_assignsubmission_file_/bot.py": SOURCE,
        "Two_2_assignsubmission_file_/essay.pdf": "",
    },
}


@pytest.mark.parametrize("case", SEVERAL)
def test_several_peoples_work_is_never_one_bot(arena, case):
    with pytest.raises(api.ArenaError, match=r"several bots: .*\. If they are several people's"):
        api.submit(arena.write("class.zip", zipped(SEVERAL[case])))
    assert stored(arena) == {}


def test_the_commands_show_the_file_the_class_and_the_other_bot(arena):
    arena.write_all({"ace/bot.py": SOURCE, "ace/bot (1).py": SOURCE})
    assert arena("submit", "ace").stdout.splitlines() == [
        "The bot is the class Mine in bot.py.",
        "It holds another bot that is not used: bot (1).py.",
        "ace entered as ace@1",
    ]
    report = arena("check", "./ace").stdout
    assert "loads: the class Mine in bot.py" in report
    assert "not used: bot (1).py" in report


def test_a_path_bot_is_found_in_the_same_way(arena):
    wide = ("import aid\n" + SOURCE).encode("utf-16")
    arena.write_all({"a/my bot.py": wide, "a/aid.py": "", "lone.py": SOURCE.encode("utf-16")})
    arena.write_all({"2-b/bot.py": "from . import aid\n" + SOURCE, "2-b/aid.py": ""})
    for level in ("strict", "none"):
        games = arena.play(["./a", "lone.py", "./2-b"], out=level, sandbox=level)
        assert [game["fault"] for game in games] == [None] * 6


@needs("javac")
def test_a_java_package_folder_is_no_wrapping_folder(arena):
    arena("new", "java", "--language", "java")
    sources = {
        f"org/club/{file.name}": f"package org.club;\n{file.read_text()}"
        for file in arena.folder.glob("java/*.java")
    }
    arena.write("source.zip", zipped(under("wrapped", sources)))
    reason = arena.submitted("source.zip")["reason"]
    assert 'command = ["java", "org.club.Padan"]' in reason
    arena.write_all(under("mended", sources))
    arena.write("mended/padan-bot.toml", "\n".join(reason.split("`")[1::2]))
    arena("check", "mended", "--variant", "{target: 1}")
    arena.write(
        "mended/padan-bot.toml", 'build = "javac **/*.java"\ncommand = "java org.club.Padan"'
    )
    arena("submit", "mended", "--variant", "{target: 1}")

    classes = arena.folder / "classes/wrapped"
    subprocess.run(["javac", "-d", classes, *arena.folder.glob("mended/**/*.java")], check=True)
    arena("submit", "classes", "--command", "java -cp . org.club.Padan", "--variant", "{target: 1}")


def test_an_entry_point_cannot_lead_to_a_file_outside(arena):
    outside = arena.write("outside.py", SOURCE.encode("utf-16"))
    with pytest.raises(api.ArenaError):
        api.submit(arena.write(*wheel("ace", {}, entry=str(outside))))
    assert outside.read_bytes() == SOURCE.encode("utf-16")
