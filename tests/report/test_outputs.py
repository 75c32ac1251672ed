"""A command replaces only what it wrote itself, and nobody has edited."""

import shutil

import pytest

import arena as api
from tests.support.workspace import SHORT, Workspace

COMMANDS = {
    "report": (["report", "run"], "page.html"),
    "replay": (["replay", "run", 0], "game.html"),
    "differences": (["differences", "run", "--bot", "mine"], "differences.html"),
    "export": (["export", "run"], "games.csv"),
    "grades": (["grades", "run"], "grades.csv"),
}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    arena = Workspace(tmp_path_factory.mktemp("outputs"))
    arena.play([arena.bot("mine"), "greedy"], variants=SHORT)
    return arena


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_out_keeps_an_edited_file_and_a_foreign_one(played, command):
    words, name = COMMANDS[command]
    for _ in range(2):
        played(*words, "--out", name)
    file = played.folder / name
    for content, said in (
        (file.read_bytes() + b"7,marks typed in", "has been edited"),
        (b"last week's", "has been edited"),
    ):
        file.write_bytes(content)
        assert said in played(*words, "--out", name, status=2).stderr
        assert file.read_bytes() == content
    other = played.write(f"my-{name}", "mine")
    assert "--force" in played(*words, "--out", other, status=2).stderr
    assert other.read_text() == "mine"
    played(*words, "--out", other, "--force")
    assert other.read_text() != "mine"


def test_one_command_does_not_replace_anothers_file(played):
    played("grades", "run", "--out", "sheet.csv")
    assert "`arena export`" in played("export", "run", "--out", "sheet.csv", status=2).stderr


@pytest.mark.parametrize("name", ["run.json", "games.jsonl", "journal.jsonl"])
def test_not_even_force_replaces_a_runs_own_files(played, name):
    said = played("report", "run", "--out", f"run/{name}", "--force", status=2).stderr
    assert "a part of a run" in said


@pytest.mark.slow
def test_a_report_under_its_usual_name_and_in_a_folder(played, tmp_path):
    for words, page in (([], "run/report.html"), (["--folder", "site"], "site/index.html")):
        played("report", "run", *words)
        shutil.rmtree(played.base / "cache")  # as on another machine
        played("report", "run", *words)
        file = played.folder / page
        file.write_text(file.read_text() + "<p>Well played, all.")
        assert "has been edited" in played("report", "run", *words, status=2).stderr


@pytest.mark.slow
def test_feedback_keeps_a_page_with_the_teachers_remarks(arena):
    arena.play([arena.bot("mine"), arena.bot("gone"), "greedy"], variants=SHORT)
    pages = api.feedback("run", "out")
    for page in pages:
        page.write_text(page.read_text() + "<p>See me.")
    arena.config(["mine.py", "greedy"], variants=SHORT)
    api.update("run")
    with pytest.raises(api.UsageError, match="has been edited"):
        api.feedback("run", "out")
    arena("feedback", "run", "--out", "out", "--force")
    assert {page.parent.name: "See me" in page.read_text() for page in pages} == {
        "gone": True,
        "mine": False,
    }
