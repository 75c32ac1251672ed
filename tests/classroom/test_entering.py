"""`arena submit --class`, through the real sandbox."""

import shutil

import pytest

import arena as api
from arena.classroom.register import sole_writer
from tests.support.classes import QUICK, canvas, moodle, nth_card, zipped
from tests.support.workspace import ROOT, bot_source

CLOCK = bot_source("self.rng.seed(time.time_ns()); return self.rng.choice(view.legal)")


def submit(arena, files, roster=None, **options):
    """By the bot's name."""
    download = arena.write("download.zip", zipped(files))
    roster = roster and arena.write("roster.csv", roster)
    return {one.name: one for one in api.submit_class(download, roster=roster, **QUICK | options)}


def outcomes(results):
    return {name: (one.status, one.label) for name, one in results.items()}


@pytest.mark.slow
def test_two_weeks(arena):
    inner = {"mybot/bot.py": nth_card(2)}
    students = {
        ("Student 1", 1): {"bot.py": nth_card(1)},
        ("Student 2", 2): {"mybot.zip": zipped(inner)},
        ("Student 3", 3): {"bot.py": CLOCK},
        ("Student 3", 4): {"bot.py": nth_card(1)},
        ("Greedy", 5): {"bot.py": nth_card(5)},
    }
    roster = "name,id\nStudent 1,1\nStudent 2,2\nStudent 3,3\nStudent 3,4\nStudent 6,6"
    assert submit(arena, canvas(students), roster, dry_run=True)["Student 1"].status == "passed"
    assert api.Context().catalog.latest() == []
    first = submit(arena, canvas(students, late=[2]), roster)
    names = ["Student 1", "Student 2", "Student 3", "Student 3 (2)", "greedy (2)"]
    wanted = {name: ("entered", f"{name}@1") for name in names}
    assert outcomes(first) == wanted | {"Student 6": ("missing", None)}
    assert first["Student 3"].notes == ("Its games do not repeat.",)
    assert first["Student 3 (2)"].notes == ("Its code is the same as that of Student 1.",)
    assert first["greedy (2)"].notes == ("It matches nobody on the roster, or more than one.",)
    stored = {row["name"]: row for row in arena.json("bots")["bots"]}
    assert [(stored[name]["author_id"], stored[name]["late"]) for name in names[:2]] == [
        ("1", False),
        ("2", True),
    ]

    api.withdraw("greedy (")
    students["Student 1", 1] = {"bot-1.py": "1 / 0"}
    students["Student 2", 2] = {"mybot-1.zip": zipped(inner | {"mybot/.DS_Store": "packed again"})}
    students["Student 3", 4] = {"bot-1.py": nth_card(4)}
    students["Greedy", 5] = {"packed.zip": zipped(students["Greedy", 5])}
    second = submit(arena, canvas(students))
    assert outcomes(second) == {
        "Student 1": ("refused", None),
        "Student 2": ("unchanged", "Student 2@1"),
        "Student 3": ("unchanged", "Student 3@1"),
        "Student 3 (2)": ("entered", "Student 3 (2)@2"),
        "greedy (2)": ("unchanged", None),
    }
    assert second["Student 1"].reason.endswith("The earlier version, Student 1@1, plays on.")
    assert "It has been withdrawn" in second["greedy (2)"].notes[0]


@pytest.mark.slow
def test_an_alias_that_comes_later_hides_the_name(arena):
    files = moodle({("Student 1", 1): {"bot.py": nth_card(1)}})
    submit(arena, files)
    for _ in range(2):
        results = submit(arena, files, "name,alias\nStudent 1,Heron")
        assert outcomes(results) == {"Heron": ("unchanged", "Heron@1")}
    (code,) = api.Context().catalog.latest()
    assert (code.label, code.provenance.author, code.hides_reference_bots) == (
        "Heron@1",
        "Student 1",
        True,
    )
    arena.play(["all-submissions", "greedy"], variants=QUICK["variants"])
    assert list(submit(arena, files, "name,allias\nStudent 1,Otter")) == ["Otter"]
    assert "have since replaced: Heron" in arena("report", "run", status=2).stderr
    assert "replaced: Heron" in arena("replay", "run", 0, "--out", "0.html", status=2).stderr
    arena("report", "run", "--private")
    assert api.withdraw("Student 1") == ["Otter@1"]
    assert api.withdraw("Otter", purge=True) == ["Otter@1", "Heron@1", "Student 1@1"]


@pytest.mark.slow
def test_a_mended_roster_merges_a_student_who_was_taken_for_new(arena):
    submit(arena, {"student1.py": nth_card(1)})
    later = {"s-one.py": nth_card(2)}
    results = submit(arena, later, "name,id\nStudent 1,7")
    assert outcomes(results) == {"s-one": ("entered", "s-one@1"), "student1": ("missing", None)}
    results = submit(arena, later, "name,id,identifier\nStudent 1,7,s-one")
    assert outcomes(results) == {"student1": ("entered", "student1@2")}
    stored = [(code.label, code.provenance.author) for code in api.bots(all=True)[4:]]
    assert stored == [("student1@1", "Student 1"), ("student1@2", "Student 1")]


def test_a_student_takes_no_name_that_is_anothers(arena):
    api.submit(arena.bot("solution"), author="The teacher", variants=QUICK["variants"])
    assert list(submit(arena, {"solution.py": nth_card(1), "a@b.py": ""})) == [
        "a b",
        "solution (2)",
    ]


BORROWERS = {
    "import": "from padan_bots.champion import Champion",
    "guarded": "try:\n    import padan_bots.greedy\nexcept Exception:\n    pass",
    "disguised": "__import__('padan_' + 'bots.greedy')",
    "reads": f"open({str(ROOT / 'bots/padan_bots/greedy.py')!r}).read()",
}
SPARRING = "def main():\n    import padan_bots\nif __name__ == '__main__':\n    main()"


@pytest.mark.slow
def test_the_reference_bots_are_not_to_be_loaded(arena):
    files = {
        f"{name}.py": nth_card(1, top) for name, top in (BORROWERS | {"spars": SPARRING}).items()
    }
    results = submit(arena, files)
    assert results.pop("spars").status == "entered"
    for result in results.values():
        assert (result.status, "a reference bot" in result.reason) == ("refused", True)
    config = {"contest": {"allow_reference_code": True}}
    assert {one.status for one in submit(arena, files, config=config).values()} == {
        "entered",
        "unchanged",
    }
    plain = api.submit(arena.bot("plain", top=BORROWERS["import"]), variants=QUICK["variants"])
    assert plain.notes[0].startswith("It imports a reference bot at plain.py, line 3.")


@pytest.mark.slow
def test_a_bot_that_waits_for_the_real_games_gains_nothing(arena):
    lazy = bot_source("if view.rules.target == 2: __import__('padan_' + 'bots.champion')")
    assert submit(arena, {"lazy.py": lazy})["lazy"].status == "entered"
    games = arena.play(["lazy", "greedy"], variants=[{"name": "two", "target": 2}])
    assert [game["fault"]["kind"] for game in games] == ["crash"] * 2


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["--class", "a", "b"], "one download"),
        (["--class", "a", "--name", "x"], "--name does not go with --class"),
        (["a", "--roster", "r.csv"], "--roster needs --class"),
        (["--class", "nowhere.zip"], "does not exist"),
        (["--class", "a", "--roster", "nowhere.csv"], "is no file"),
    ],
)
def test_mistakes_enter_nothing(arena, words, says):
    arena.bot("a/one")
    assert says in arena("submit", *words, status=2).stderr
    assert api.Context().catalog.latest() == []


def test_one_download_at_a_time(arena):
    with sole_writer(api.Context().store.home), pytest.raises(api.ArenaError, match="Wait for it"):
        submit(arena, {"a.py": ""})


def test_a_class_of_format_1_opens_whole(arena):
    shutil.copytree(ROOT / "tests/samples/class-format-1", arena.env["ARENA_HOME"])
    arena.play(["all-submissions", "greedy"], variants=QUICK["variants"])
    rows = [(one.id, one.status, one.version, one.late) for one in api.grades("run")]
    assert rows == [
        ("1", "entered", "Heron@1", True),
        ("2", "refused", None, False),
        ("3", "missing", None, None),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("second", ["Heron", ""])
def test_a_blank_alias_is_made_up_and_kept(arena, second):
    students = {(f"Student {n}", n): {"bot.py": nth_card(n)} for n in (1, 2, 3)}
    roster = f"name,id,alias\nStudent 1,1, \nStudent 2,2,{second}"
    names = list(submit(arena, canvas(students), roster))
    assert len(names) == 3
    assert list(submit(arena, canvas(students), roster)) == names
    arena.play(["all-submissions"], variants=QUICK["variants"])
    assert "student" not in api.write_report("run").read_text().lower()
    assert {grade.name for grade in api.grades("run")} >= {"Student 1", "Student 2"}
