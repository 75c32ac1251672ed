"""One student outside any download: a bot that came by mail, or a name to withdraw."""

import pytest

import arena as api
from tests.support.classes import QUICK, canvas, nth_card, zipped
from tests.support.workspace import SHORT

pytestmark = pytest.mark.slow

ROSTER = "name,id,alias\nStudent 1,1,Fox\nStudent 12,12,Foxglove\nStudent 3,3,Yak\nStudent 34,34,"


def download(arena, *numbers, play=0):
    files = {(f"Student {n}", n): {"bot.py": nth_card(n + play)} for n in numbers}
    return arena.write("all.zip", zipped(canvas(files)))


@pytest.fixture
def week(arena):
    api.submit_class(download(arena, 1, 12, 34), roster=arena.write("roster.csv", ROSTER), **QUICK)
    return arena


@pytest.mark.parametrize(
    ("file", "options", "alias", "student"),
    [
        ("student_1_final.py", {}, "Fox", "Student 1"),
        ("mine.py", {"author": "Student 1"}, "Fox", "Student 1"),
        ("mine.py", {"name": "Student 1"}, "Fox", "Student 1"),
        ("Student 3.py", {}, "Yak", "Student 3"),
    ],
)
def test_a_bot_that_came_by_mail_takes_its_students_alias(week, file, options, alias, student):
    week.write(file, nth_card(7))
    with pytest.raises(api.ArenaError, match=f"add --name {alias} --author '{student}'"):
        api.submit(file, **options, variants=SHORT)
    label = api.submit(file, name=alias, author=student, variants=SHORT).label
    week.play(["all-submissions", "greedy"], variants=SHORT)
    assert {row.name: row.version for row in api.grades("run")}[student] == label
    assert len(api.grades("run")) == 4
    assert not any("Student" in row.name for row in api.leaderboard("run").standings)


def test_a_bot_that_is_no_students_is_entered_as_ever(week):
    assert api.submit(week.write("house.py", nth_card(7)), variants=SHORT).label == "house@1"


def test_a_students_whole_name_never_withdraws_another_student(week):
    assert api.withdraw("Student 1") == ["Fox@1"]
    with pytest.raises(api.UsageError, match="Fox is already withdrawn"):
        api.withdraw("Student 1")
    with pytest.raises(api.UsageError, match="no submission 'Student 3'"):
        api.withdraw("Student 3")
    assert [code.name for code in api.bots(withdrawn=True)] == ["Fox"]


def test_a_season_can_be_published_once_it_has_taken_in_late_aliases(arena):
    api.submit_class(download(arena, 1, 12), **QUICK)
    arena.play(["all-submissions", "greedy"], variants=SHORT)
    api.submit_class("all.zip", roster=arena.write("roster.csv", ROSTER), **QUICK)
    with pytest.raises(api.UsageError, match="aliases have since replaced"):
        api.write_report("run")
    api.update("run")
    with pytest.raises(api.UsageError, match="aliases have since replaced"):
        api.write_report("run", all_versions=True)
    assert api.write_report("run").exists()


def test_a_return_to_earlier_code_is_pointed_out(arena):
    for play in (0, 1, 0):
        (result,) = api.submit_class(download(arena, 1, play=play), **QUICK)
    assert f"It is the code of {result.name}@1 again." in result.notes


def test_a_former_name_under_earlier_limits_is_not_published(arena):
    api.submit_class(download(arena, 1, 12), **QUICK)
    arena.play(["all-submissions", "greedy"], variants=SHORT)
    api.submit_class("all.zip", roster=arena.write("roster.csv", ROSTER), **QUICK)
    arena.config(["all-submissions", "greedy"], variants=SHORT, limits={"move_ms": 900})
    api.update("run")
    with pytest.raises(api.UsageError, match="aliases have since replaced"):
        api.write_report("run", all_versions=True)
