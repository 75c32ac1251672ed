"""A refusal names the file, the line and what to do, and `check` says the same."""

import pytest

from tests.support.packages import pyproject, under, zipped
from tests.support.workspace import bot_source, needs

pytestmark = pytest.mark.slow

SOURCE = bot_source()
SLOW_FIRST_CALL = """
def njit(function):
    def compiling():
        while True: pass
    return compiling
"""

REFUSED = {
    "an 8-bit encoding": (
        {"bot.py": "import aid\n" + SOURCE, "aid.py": "\n\nX = 'é'".encode("cp1252")},
        ["aid.py, line 3", "Save aid.py as UTF-8"],
    ),
    "a notebook": ({"Untitled.ipynb": "{}"}, ["Untitled.ipynb", "Export the notebook as .py"]),
    "7z": ({"bot.7z": b"7z\xbc\xaf\x27\x1c"}, ["bot.7z", "as a zip"]),
    "rar called zip": ({"bot.zip": b"Rar!\x1a\x07"}, ["bot.zip is really a RAR", "as a zip"]),
    "an essay alone": ({"essay.docx": zipped({"a.xml": ""})}, ["only essay.docx", "a .py file"]),
    "saved as text": ({"bot.py.txt": SOURCE}, ["Rename it to bot.py"]),
    "a helper named random.py": (
        {"bot.py": bot_source("random.pick()", "import random"), "random.py": "pick = int"},
        ["bot.py, line 6", "Rename random.py"],
    ),
    "input": ({"bot.py": "\ninput()\n" + SOURCE}, ["bot.py, line 2", "Remove input()"]),
    "multiprocessing": (
        {"bot.py": bot_source("multiprocessing.Pool(2)", "import multiprocessing")},
        ["bot.py, line 6", "cannot start processes"],
    ),
    "a process pool": (
        {
            "bot.py": "import concurrent.futures as f\nf.ProcessPoolExecutor().submit(int)\n"
            + SOURCE
        },
        ["bot.py, line 2", "cannot start processes"],
    ),
    "a missing requirement": (
        {"bot.py": "import bs4\n" + SOURCE},
        ["bot.py, line 1", "add beautifulsoup4 to requirements.txt"],
    ),
    "capitals": ({"bot.py": "import aid\n" + SOURCE, "Aid.py": ""}, ["as Aid.py is spelt"]),
    "a backslash": ({"bot.py": "open(r'data\\w')\n" + SOURCE, "data/w": ""}, ["path with /"]),
    "a file above it": (
        {"bot.py": f"{SOURCE}\nopen(os.path.abspath(__file__ + '/../../w'))"},
        ["'../w'"],
    ),
    "no answer": ({"bot.py": bot_source("return")}, ["bot.py, line 5, in play_card", "`legal`"]),
    "a misspelt method": ({"bot.py": SOURCE.replace("play_card", "play")}, ["exactly that name"]),
    "a missing program": ({"padan-bot.toml": 'command = "./bot"'}, ["Check `command`"]),
    "a launcher": ({"padan-bot.toml": 'command = "yarn start"'}, ['["node", "bot.js"]']),
    "a module of Windows": ({"bot.py": "import msvcrt\n" + SOURCE}, ["Remove that import"]),
    "a path on its author's machine": (
        {"bot.py": "open('C:/Users/me/weights.txt')\n" + SOURCE},
        ["bot.py, line 1", "relative path"],
    ),
    "a syntax error": ({"mine.py": SOURCE + "\n(", "aid.py": ""}, ["mine.py, line", "SyntaxError"]),
    "C++ with no manifest": (
        {"main.cpp": "int main() {}"},
        ["main.cpp", "padan-bot.toml", 'build = ["g++"', 'command = ["./bot"]'],
    ),
    "a misspelt manifest": ({"padan-bot.toml": 'comand = "x"'}, ["`comand`", "keys are command"]),
    "a missing compiler": (
        {"padan-bot.toml": 'build = "absent-cc"\ncommand = "./bot"'},
        ["'absent-cc'", "organiser install"],
    ),
    "a first move spent compiling": (
        {
            "bot.py": bot_source("think()", "from numba import njit\n@njit\ndef think(): pass"),
            "numba.py": SLOW_FIRST_CALL,
        },
        ["bot.py, line 4", "numba", "top level"],
    ),
    "a module that the wheel leaves out": (
        {"pyproject.toml": pyproject("ace"), "bot.py": "import aid\n" + SOURCE, "aid.py": ""},
        ["bot.py, line 1", "leaves out aid.py"],
    ),
}


@pytest.mark.parametrize("case", REFUSED)
@pytest.mark.index
def test_the_reason(arena, case):
    files, phrases = REFUSED[case]
    arena.write_all(under("hand-in", files))
    row = arena.submitted("hand-in")
    assert row["status"] == "refused"
    assert [phrase for phrase in phrases if phrase not in row["reason"]] == [], row["reason"]


def test_a_lone_file_that_is_no_bot(arena):
    for name, said in (("Untitled.ipynb", "notebook"), ("bot.js", '["node", "bot.js"]')):
        assert said in arena.submitted(arena.write(name, "{}").name)["reason"]


@needs("g++")
def test_a_compilers_first_error(arena):
    arena("new", "ace", "--language", "cpp")
    arena.write("ace/bot.cpp", "\nint first = absent;\n" + "int x = y;\n" * 500)
    reason = arena.submitted("ace")["reason"]
    assert reason.startswith("The build fails at bot.cpp, line 2:")


def test_only_the_contests_rules_and_limits_are_tried(arena):
    bot = arena.bot(
        "classical", "assert view.rules.tricks_per_pile == 3", top="DATA = b'x' * 10**8"
    )
    assert "add --variant classic" in arena.submitted(bot)["reason"]
    assert arena.submitted(bot, "--variant", "classic", "--variant", "two-trumps")["label"]
    config = arena.config(["all-submissions", "absent"], variants=[{"tricks_per_pile": 2}])
    assert "tricks_per_pile: 2" in arena.submitted(bot, "--config", config)["reason"]
    arena.config(["all-submissions"], limits={"memory_mb": 64})
    assert "memory_mb is 64" in arena.submitted(bot, "--config", config)["reason"]
    assert arena.submitted(bot, "--config", config, "--memory-mb", 512)["label"]
    assert "Did you mean" in arena("submit", bot, "--variant", "clasic", status=2).stderr
