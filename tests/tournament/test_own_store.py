"""A run keeps to the store that it was played from."""

import shutil

import pytest

import arena as api
from tests.support.classes import QUICK, canvas, nth_card, zipped
from tests.support.workspace import ROOT, SHORT

pytestmark = pytest.mark.slow

STUDENTS = {(f"Student {number}", number): {"bot.py": nth_card(number)} for number in (1, 2)}


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def week(arena):
    roster = arena.write("roster.csv", "name,id\nStudent 1,1\nStudent 2,2")
    api.submit_class(arena.write("all.zip", zipped(canvas(STUDENTS))), roster=roster, **QUICK)
    arena.play(["all-submissions", "greedy", "random"], variants=SHORT)
    arena("feedback", "run", "--out", "feedback")
    arena.grades = arena("grades", "run").stdout
    assert arena.grades.count(",entered,") == 2
    return arena


@pytest.mark.parametrize("other", ["empty", "with a namesake"])
def test_another_arena_home_changes_nothing(week, other):
    week.env["ARENA_HOME"] = str(week.base / "other")
    if other == "with a namesake":
        week("submit", week.bot("stranger"), "--name", "Student 1", "--variant", "one-deal")
    pages = files_in(week.folder / "feedback")
    updated = week("update", "run")
    assert updated.stdout.startswith("Nothing has changed.")
    assert "Using the run's own store" in updated.stderr
    assert week("grades", "run").stdout == week.grades
    week("feedback", "run", "--out", "feedback")
    assert files_in(week.folder / "feedback").keys() == pages.keys()


def test_a_store_that_has_moved_is_asked_for_and_then_known(week):
    shutil.move(week.base / "home", week.base / "moved")
    before = files_in(week.folder)
    for words in (["update"], ["grades"], ["feedback", "--out", "feedback"]):
        assert "Set ARENA_HOME" in week(words[0], "run", *words[1:], status=2).stderr
    assert files_in(week.folder) == before
    week.env["ARENA_HOME"] = str(week.base / "moved")
    assert week("update", "run").stdout.startswith("Nothing has changed.")
    assert week("grades", "run").stdout == week.grades


def test_a_run_that_names_no_store_is_known_by_its_submissions(week):
    record = week.folder / "run/run.json"
    record.write_text(record.read_text().replace('"store"', '"unknown"'))
    assert week("grades", "run").stdout == week.grades
    week.env["ARENA_HOME"] = str(week.base / "other")
    assert "lacks Student 1@1" in week("update", "run", status=2).stderr


def test_the_seed_the_names_and_the_code_are_the_owners_alone(week):
    week("grades", "run", "--out", "grades.csv")
    week("report", "run", "--private", "--out", "private.html")
    week("report", "run", "--out", "public.html")
    home, work = week.base / "home", week.folder
    private = [home / name for name in ("", "class.json", "secret", "submissions", "seeds")]
    private += [work / name for name in ("run", "feedback", "grades.csv", "private.html")]
    private += [work / "run" / name for name in ("run.json", "games.jsonl", "journal.jsonl")]
    assert [path for path in private if path.stat().st_mode & 0o077] == []
    assert (work / "public.html").stat().st_mode == (work / "config.yaml").stat().st_mode


def test_a_store_that_was_open_to_others_is_closed_when_it_is_next_used(arena):
    home = shutil.copytree(ROOT / "tests/samples/class-format-1", arena.base / "home")
    arena.play(["all-submissions", "greedy"], variants=SHORT)
    assert not any((home / name).stat().st_mode & 0o077 for name in ("class.json", "submissions"))


def test_a_damaged_latest_version_is_not_replaced_by_an_earlier_one(arena):
    for index in (0, -1):
        api.submit(arena.bot("mine", f"return view.legal[{index}]"), variants=["one-deal"])
    (arena.base / "home/submissions/mine/2/submission.json").write_text("{")
    for bots in (["all-submissions", "greedy"], ["mine", "greedy"]):
        assert "latest version cannot play" in arena("run", arena.config(bots), status=None).stderr
    assert not (arena.folder / "results").exists()
    assert len(arena.play(["mine@1", "greedy"], variants=SHORT)) == 2


def test_a_copy_of_the_store_does_not_take_over_the_run(week):
    copy = shutil.copytree(week.base / "home", week.base / "copy")
    week("withdraw", "Student 1")
    week("update", "run")
    week.env["ARENA_HOME"] = str(copy)
    assert week("update", "run").stdout.startswith("Nothing has changed.")
    assert week("grades", "run").stdout.count(",withdrawn,") == 1


def test_a_copy_of_a_whole_contest_keeps_to_its_own_files(week):
    store = shutil.copytree(week.base / "home", week.base / "next/home")
    copy = shutil.copytree(week.folder, week.base / "next" / week.folder.name)
    api.withdraw("Student 1", context=api.Context(home=store))
    assert "may be" in week("update", copy / "run", status=2).stderr
    assert (
        "Gone: Student 1" in week("update", copy / "run", "--config", copy / "config.yaml").stdout
    )
    week.config(["greedy", "random"], variants=SHORT)
    assert week("update", copy / "run").stdout.startswith("Nothing has changed.")
    assert week("grades", "run").stdout == week.grades


def test_a_download_that_went_into_another_store_is_noticed(week):
    later = week.write("2.zip", zipped(canvas({("Student 1", 1): {"bot.py": nth_card(5)}})))
    other = week.base / "other"
    api.submit_class(later, roster="roster.csv", context=api.Context(home=other), **QUICK)
    week.env["ARENA_HOME"] = str(other)
    for command in ("update", "grades"):
        assert "later hand-ins of Student 1" in week(command, "run", status=2).stderr
    api.submit_class(later, **QUICK)
    assert "Student 1@2" in week("update", "run").stdout


def test_looking_for_a_store_writes_nothing_into_another_folder(week):
    copy = shutil.copytree(week.folder / "run", week.base / "next" / week.folder.name / "run")
    (bystander := week.base / "next/home").mkdir()
    assert week("grades", copy).stdout == week.grades
    assert list(bystander.iterdir()) == []
