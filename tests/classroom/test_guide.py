"""The guide "Run a contest for a class", as a teacher would follow it."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.classes import canvas, moodle, nth_card, zipped
from tests.support.docs import blocks, file_of

pytestmark = pytest.mark.slow

ALIASES = ["Heron", "Otter", "Lynx", "Wren", "Newt", "Vole", "Moth"]
SHORTER = "\nvariants: [{name: short, target: 1}]\nworkers: 1\n"


@pytest.mark.parametrize("site", ["moodle", "canvas"])
def test_two_weeks_a_playoff_and_the_grades(arena, site):
    def download(name, bots, **options):
        students = {(f"Student 0{n}", 100 + n): {file: text} for n, (file, text) in bots.items()}
        arena.write(
            name, zipped(canvas(students) if site == "canvas" else moodle(students, **options))
        )

    first = {n: ("bot.py", nth_card(n, f"print('SECRET {n}')")) for n in (1, 2, 3, 4, 5)}
    again = "bot-1.py" if site == "canvas" else "bot.py"
    changes = {
        3: (again, nth_card(0)),
        4: (again, "SECRET(\n" + nth_card(4)),
        6: ("bot.py", nth_card(6)),
    }
    download("week-1.zip", first)
    download("week-2.zip", first | changes, first_id=5000)
    rows = [f"Student 0{n},10{n},{alias}" for n, alias in enumerate(ALIASES, 1)]
    arena.write("roster.csv", "\n".join(["Full name,ID,Alias", *rows]))

    script = ""
    for language, text in blocks("classes.md", "yaml|sh"):
        if language == "yaml":
            arena.write(file_of(text), re.sub(r"games: \d+", "games: 4", text) + SHORTER)
        else:
            script += re.sub(".*week-2.zip.*", r"\g<0> || echo status $?", text)
    env = arena.env | {"PATH": f"{Path(sys.executable).parent}:{arena.env['PATH']}"}
    done = subprocess.run(
        ["sh", "-ec", script], cwd=arena.folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    for line in (
        "5 entered, 0 refused, 2 missing.",
        "2 entered, 3 unchanged, 1 refused, 1 missing.",
        "Withdrew Otter@1.",
        "status 1",
    ):
        assert line in done.stdout
    assert re.search(r"Wren@1,\s+plays\s+on", done.stdout)
    assert arena.logged("season") == 4 * (21 + 13)

    with (arena.folder / "grades.csv").open(encoding="utf-8-sig") as file:
        grades = list(csv.DictReader(file))
    assert [(row["id"], row["status"], row["version"], row["games"]) for row in grades] == [
        ("101", "entered", "Heron@1", "24"),
        ("102", "withdrawn", "Otter@1", "0"),
        ("103", "entered", "Lynx@2", "24"),
        ("104", "entered", "Wren@1", "24"),
        ("105", "entered", "Newt@1", "24"),
        ("106", "entered", "Vole@1", "24"),
        ("107", "missing", "", "0"),
    ]
    assert all(row["vs_counter_low"] for row in grades if row["status"] == "entered")
    for report in ("playoff.html", "season.html"):
        page = (arena.folder / report).read_text()
        assert [word in page for word in ("Lynx", "Otter", "Student", "SECRET")] == [
            True,
            False,
            False,
            False,
        ]
    assert "third place" in (arena.folder / "playoff.html").read_text()
    feedback = (arena.folder / "feedback/Student 04/index.html").read_text()
    assert "Your earlier version plays on." in feedback
    assert set(re.findall(r"SECRET \d", feedback)) == {"SECRET 4"}
