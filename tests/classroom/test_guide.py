"""The guide "Run a contest for a class", as a teacher would follow it."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from tests.support.classes import GREEDY, canvas, moodle, weak, zipped
from tests.support.docs import blocks, file_of

pytestmark = pytest.mark.slow

ALIASES = ["Heron", "Otter", "Lynx", "Wren", "Newt", "Vole", "Moth", ""]
SHEETS = {
    "moodle": (
        '\ufeffIdentifier,"Full name",Grade,"Maximum Grade","Last modified (grade)"\r\n',
        '"Participant 510{0}","Student 0{0}",{1},100.00,-\r\n',
    ),
    "canvas": (
        "Student,ID,Section,Padan (88),Current Score\n    Points Possible,,,100.00,(read only)\n",
        '"0{0}, Student",10{0},A,{1},\n',
    ),
}
SHORTER = "\nvariants: [{name: short, target: 12}]\nworkers: 1\n"


@pytest.mark.parametrize("site", ["moodle", "canvas"])
def test_two_weeks_a_playoff_and_the_grades(arena, site):
    def download(name, bots, **options):
        # Moodle gives the team a number of its own, and Canvas that of the member who sent it.
        team = ("Reds", 101 if site == "canvas" else 107)
        students = {
            team if n == 1 else (f"Student 0{n}", 100 + n): {file: text}
            for n, (file, text) in bots.items()
        }
        arena.write(
            name, zipped(canvas(students) if site == "canvas" else moodle(students, **options))
        )

    first = {n: ("bot.py", weak(n, f"print('SECRET {n}')")) for n in (1, 2, 3, 4, 5)}
    again = "bot-1.py" if site == "canvas" else "bot.py"
    changes = {
        3: (again, weak(0)),
        4: (again, "SECRET(\n" + weak(4)),
        6: ("bot.py", GREEDY),
    }
    download("week-1.zip", first)
    download("week-2.zip", first | changes, first_id=5000)
    rows = [
        f"Student 0{n},10{n},{'Reds' * (n in (1, 8))},{name}" for n, name in enumerate(ALIASES, 1)
    ]
    arena.write("roster.csv", "\n".join(["Full name,ID,Team,Alias", *rows]))
    heading, form = SHEETS[site]
    arena.write(
        "sheet.csv", (heading + "".join(form.format(n, "") for n in range(8, 0, -1))).encode()
    )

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

    headings, *cells = [
        [("" if one is None else one) for one in row]
        for row in openpyxl.load_workbook("grades.xlsx").active.values
    ]
    grades = [dict(zip(headings, row, strict=True)) for row in cells]
    assert [(row["id"], row["status"], row["version"], row["games"]) for row in grades] == [
        ("101", "entered", "Heron@1", 24),
        ("102", "withdrawn", "Otter@1", 0),
        ("103", "entered", "Lynx@2", 24),
        ("104", "entered", "Wren@1", 24),
        ("105", "entered", "Newt@1", 24),
        ("106", "entered", "Vole@1", 24),
        ("107", "missing", "", 0),
        ("108", "entered", "Heron@1", 24),
    ]
    assert all(row["vs_counter_low"] != "" for row in grades if row["status"] == "entered")
    marks = {n: f"{row['mark']:g}" if row["mark"] != "" else "" for n, row in enumerate(grades, 1)}
    assert (marks[2], marks[6], marks[7], grades[7]["team"]) == ("", "60", "", "Reds")
    assert marks[1] == marks[8] != ""
    filled = heading + "".join(form.format(n, marks[n]) for n in range(8, 0, -1))
    assert (arena.folder / "filled.csv").read_bytes() == filled.encode()

    with zipfile.ZipFile(arena.folder / "feedback.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    team, sixth = {
        "moodle": [
            f"{one}_assignsubmission_file_/feedback.html"
            for one in ("Reds_5107", "Student 06_5106")
        ],
        "canvas": ["reds_101_1010_feedback.html", "06student_106_1060_feedback.html"],
    }[site]
    assert (len(pages), set(re.findall(r"SECRET \d", pages[team]))) == (6, {"SECRET 1"})
    assert "Your mark: 60 of 100" in pages[sixth]
    won = round(grades[5]["beat_random_score"] * (games := int(grades[5]["beat_random_games"])))
    assert f"It won {won} of {games} games" in pages[sixth]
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
