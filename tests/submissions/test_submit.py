import shutil
import signal
import subprocess

import pytest

from tests.support.packages import pyproject, stored, tarred, under, wheel, with_backend, zipped
from tests.support.workspace import ROOT, alive, bot_source, needs, wait_for

pytestmark = pytest.mark.slow

SOURCE = bot_source()
PACKAGE = {"pyproject.toml": pyproject("ace"), "bot.py": SOURCE}
SETUPTOOLS = {
    "setup.py": "from setuptools import setup\n"
    "setup(name='ace', py_modules=['bot'], entry_points={'padan_arena.bots': ['ace = bot:Mine']})",
    "bot.py": SOURCE,
}
HATCH = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
HATCH += '[tool.hatch.build]\ninclude = ["bot.py"]\n'


def names(arena):
    return [line.split()[0] for line in arena("bots").stdout.splitlines() if " submitted" in line]


FORMS = {
    "folder": ("ace", under("ace", PACKAGE)),
    "setuptools": ("ace", under("ace", SETUPTOOLS)),
    "hatchling": ("ace", under("ace", PACKAGE | {"pyproject.toml": pyproject("ace", build=HATCH)})),
    "wheel": ("ace-1.0-py3-none-any.whl", dict([wheel("ace", {"bot.py": SOURCE}, entry="bot")])),
    "sdist": ("ace-1.2.tar.gz", {"ace-1.2.tar.gz": tarred(under("ace-1.2", PACKAGE))}),
    "course zip": (
        "Doe_1234_assignsubmission.ZIP",
        {
            "Doe_1234_assignsubmission.ZIP": zipped(
                under("Doe, J/final v2", PACKAGE)
                | {"__MACOSX/Doe, J/._bot.py": "\0", ".DS_Store": "", "receipt.txt": ""}
            )
        },
    ),
    "zip in a zip": ("out.zip", {"out.zip": zipped({"in.zip": zipped({"ace\\bot.py": SOURCE})})}),
    "one file": ("ace.py", {"ace.py": SOURCE}),
    "one file from Windows": ("ace.PY", {"ace.PY": "\ufeff" + SOURCE.replace("\n", "\r\n")}),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.index
def test_each_form_is_entered_and_plays(arena, form):
    source, files = FORMS[form]
    for name, content in files.items():
        arena.write(name, content)
    before = sorted(arena.folder.rglob("*"))
    assert arena("submit", source).stdout.endswith("entered as ace@1\n")
    assert sorted(arena.folder.rglob("*")) == before, "the source is left as it was"
    assert [game["fault"] for game in arena.play(["ace", "greedy"])] == [None, None]


@needs("git")
@pytest.mark.index
def test_a_git_url_with_a_tag_and_a_subdirectory(arena):
    def git(*words):
        identity = "-c", "user.name=test", "-c", "user.email=test@localhost"
        subprocess.run(["git", *identity, *words], cwd="repo", check=True, capture_output=True)

    for name, content in under("repo/bots", PACKAGE).items():
        arena.write(name, content)
    for words in (
        "init",
        "add .",
        "commit -m works",
        "tag good",
        "rm bots/bot.py",
        "commit -m breaks",
    ):
        git(*words.split())
    url = f"git+{(arena.folder / 'repo').as_uri()}"
    assert "ace@1" in arena("submit", f"{url}@good#subdirectory=bots").stdout
    short = subprocess.check_output(["git", "rev-parse", "--short", "good"], cwd="repo", text=True)
    assert "ace@2" in arena("submit", f"{url}@{short.strip()}#egg=ace&subdirectory=bots").stdout
    assert "could not fetch 'abcdef1'" in arena("submit", f"{url}@abcdef1", status=1).stderr
    assert "The build" in arena("submit", url, status=1).stderr
    assert "git could not fetch" in arena("submit", f"{url}-missing", status=1).stderr
    assert "@2 1.2   submitted  All about ace" in arena("bots").stdout


@needs("node")
def test_a_command_bot_with_one_subfolder_is_not_taken_for_a_wrapping_folder(arena):
    files = {"bot.js": (ROOT / "bots/javascript/bot.js").read_text(), "node_modules/x.js": ""}
    arena.write("js.zip", zipped(under("wrapped", files)))
    assert "wrapped@1" in arena("submit", "js.zip", "--command", "node bot.js").stdout


@pytest.mark.index
def test_clashing_modules_and_libraries_data_files_and_a_dependency_on_the_arena(arena):
    arena.env |= {"PIP_FIND_LINKS": str(arena.folder / "index"), "PIP_NO_INDEX": "1"}
    for version in ("1", "2"):
        file, content = wheel(
            "tactics", {"tactics.py": f"V = {version}"}, version, needs=["padan-arena"]
        )
        arena.write(f"index/{file}", content)
        top = """
            import pathlib, tactics
            print(tactics.V, pathlib.Path(__file__).with_name("weights.txt").read_text())
        """
        files = {"bot/__init__.py": bot_source(top=top), "bot/weights.txt": f"w{version}"}
        needs = [f"tactics=={version}", "Padan_Arena>=99", "absent; extra == 'dev'"]
        arena("submit", arena.write(*wheel(f"v{version}", files, entry="bot:Mine", needs=needs)))
    assert [game["fault"] for game in arena.play(["v1", "v2"])] == [None, None]
    assert [set(arena.output(name).splitlines()) for name in ("v1", "v2")] == [{"1 w1"}, {"2 w2"}]
    assert not list(arena.base.glob("home/**/arena"))


def test_versions_and_withdrawal(arena):
    for version in (1, 2, 3):
        arena("submit", arena.bot("mine", top=f"print({version})"))
    arena.play(["mine@1", "mine@2", "mine"])
    assert [arena.output(name)[0] for name in ("mine@1", "mine@2", "mine")] == ["1", "2", "3"]
    assert arena("bots", "--all").stdout.count("submitted") == 3

    arena("withdraw", "mine@3")
    arena.play(["mine", "greedy"], out="second")
    assert arena.output("mine", "second")[0] == "2"
    assert "mine@4" in arena("submit", "mine.py").stdout
    arena.write("second/games.jsonl", "")
    arena("resume", "second")
    assert set(arena.output("mine", "second").split()) == {"2"}

    assert "Did you mean 'mine'" in arena("withdraw", "mien", status=2).stderr
    assert arena("withdraw", "mine").stdout == "Withdrew mine@1, mine@2, mine@4.\n"
    assert names(arena) == []


@pytest.mark.parametrize(
    "name", ["greedy", "Champion", "a@1", "../up", "All_Submissions", "\x1b[2J"]
)
def test_names_that_cannot_be_taken(arena, name):
    assert "\x1b" not in arena("submit", arena.bot("mine"), "--name", name, status=2).stderr
    assert stored(arena) == {}


def test_a_command_cannot_be_another_submissions_program(arena):
    arena("submit", arena.bot("rival"))
    (theirs,) = arena.base.glob("home/**/rival.py")
    theirs.chmod(0o755)
    arena.write("thief/notes.txt", "")
    for command, said in (
        (theirs, "another submission"),
        (f"../../{theirs.relative_to(theirs.parents[4])}", "neither"),
    ):
        assert said in arena("submit", "thief", "--command", command, status=1).stderr


def test_two_of_one_name_in_a_batch(arena):
    sources = arena.bot("a/bot"), arena.bot("b/bot")
    assert "--by-file" in arena("submit", *sources, "--dry-run", status=1).stdout
    assert names(arena) == []
    arena("submit", "a", "b", "--by-file")
    assert names(arena) == ["a", "b"]


def test_an_interrupted_submission_leaves_the_store_as_it_was(arena):
    arena("submit", arena.bot("earlier"))
    before = stored(arena)
    submitting = arena.start(
        "submit", with_backend(arena, "os.fork(); open('building', 'w'); time.sleep(999)")
    )
    wait_for(lambda: list(arena.base.glob("home/**/building")))
    family = submitting.children(recursive=True)
    submitting.send_signal(signal.SIGINT)
    assert submitting.wait(30) == 130
    wait_for(lambda: not alive(family))
    assert stored(arena) == before


def test_a_batch_checks_several_at_once_and_enters_them_in_order(arena):
    """The first can load only once the second has begun to."""
    mark = arena.base / "begun"
    first = arena.bot("a/bot", top=f"while not os.path.exists('{mark}'): time.sleep(0.01)")
    second = arena.bot("b/bot", top=f"open('{mark}', 'w')")
    words = "submit", first, second, "--sandbox", "process", "--workers", 2
    rows = arena.json(*words, status=1)["submissions"]
    assert [(row["source"], row["label"]) for row in rows] == [(first, "bot@1"), (second, None)]


def test_an_interrupted_batch_ends_every_check(arena):
    stuck = with_backend(arena, "open('building', 'w'); time.sleep(999)")
    submitting = arena.start("submit", stuck, arena.bot("quick"), stuck, "--workers", 2)
    wait_for(lambda: len(list(arena.base.glob("home/.staging*/*/*/building"))) == 2)
    family = submitting.children(recursive=True)
    submitting.send_signal(signal.SIGINT)
    assert submitting.wait(30) == 130
    wait_for(lambda: not alive(family))
    assert stored(arena) == {}


@pytest.mark.index
def test_thirty_submissions_of_which_five_are_broken(arena):
    good = [
        arena.bot(f"pupil{n:02}", f"return view.legal[{n} % len(view.legal)]") for n in range(25)
    ]
    arena.write("unbuildable/pyproject.toml", pyproject("unbuildable"))
    broken = {
        arena.bot("typo", top="def ("): "SyntaxError",
        arena.bot("cheat", "return view.unseen[0]"): "not in the hand",
        arena.bot("loop", "while True: pass"): "timeout",
        arena.write("torn.zip", b"PK").name: "cannot be unpacked",
        "unbuildable": "The build ended",
    }
    table = arena("submit", *good[:9], *broken, *good[9:], status=1).stdout
    assert table.endswith("25 entered, 5 refused.\n")
    assert max(map(len, table.splitlines())) <= 80
    rows = " ".join(table.split()).split(" refused: ")
    for at, (source, reason) in enumerate(broken.items()):
        assert rows[at].endswith(source)
        assert reason in rows[at + 1]
    arena.play(["all-submissions"], workers=2, variants=[{"target": 1}])
    standings = arena.json("leaderboard", "run")["standings"]
    assert sorted(f"{row['name']}.py" for row in standings) == good


def test_a_store_of_format_1_opens_whole(arena):
    shutil.copytree(ROOT / "tests/samples/home-format-1", arena.env["ARENA_HOME"])
    assert "@1       submitted  Plays its lowest card." in arena("bots").stdout
    assert [game["fault"] for game in arena.play(["lowball@1", "greedy"])] == [None, None]
