"""Marks in a workbook, and in a course site's own sheet."""

import re

import openpyxl
import pytest

import arena as api
from tests.support.browser import assert_legible
from tests.support.classes import GREEDY, QUICK, canvas, weak, zipped
from tests.support.workspace import Workspace

pytestmark = pytest.mark.slow

ROSTER = """name,id,email,team
Élève Un,001,un@example.org,=1+1
Student Two,002,two@example.org,
Student Three,003,,
"""
SHEETS = {
    "moodle": '\ufeffID,"Vollständiger Name",E-Mail-Adresse,Bewertung,Bestwertung,Kommentar\r\n'
    'Teilnehmer/in7,"Student Two",two@example.org,<0>,"7,50","a ""b""\nc"\r\n'
    'Teilnehmer/in8,"Student Three",,"3,00","7,50",\r\n'
    'Teilnehmer/in9,"Élève Un",un@example.org,<"7,5">,"7,50",=A1',
    "canvas": "Student,ID,SIS User ID,Section,Padan (12),Current Score\n"
    "    Points Possible,,,,7.50,(read only)\n"
    '"Un, Élève",51,001,A,<7.5>,1\n"Two, Student",52,002,A,<0>,\n"Two, Student",53,999,B,,\n',
    "brightspace": "OrgDefinedId,Padan Points Grade <Numeric MaxPoints:7.5>,End-of-Line Indicator\n"
    "#001,<7.5>,#\n#002,<0>,#\n#003,,#\n",
    "short rows": "name;id;x;grade\nÉlève Un;1<;;7.5>\n",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    arena = Workspace(tmp_path_factory.mktemp("course"))
    arena.context = context = api.Context(arena.env["ARENA_HOME"])
    files = canvas({("Élève Un", 1): {"bot.py": GREEDY}, ("Student Two", 2): {"bot.py": weak(1)}})
    download, roster = arena.write("all.zip", zipped(files)), arena.write("roster.csv", ROSTER)
    api.submit_class(download, roster=roster, context=context, **QUICK)
    config = {
        "bots": ["all-submissions"],
        "contest": {"marks": [{"beat": "random", "points": 7.5}]},
    }
    arena.marks = api.mark(config, out=arena.folder / "marks", context=context)
    return arena


def fill_in(course, sheet, **options):
    out = sheet.with_stem("filled")
    return api.fill_in(
        course.marks.folder, sheet, out, force=True, context=course.context, **options
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("site", SHEETS)
def test_only_the_marks_change(course, site, encoding):
    text = SHEETS[site] if encoding == "utf-8" else SHEETS[site].removeprefix("\ufeff")
    new = re.compile("<([^N<>]+)>")
    sheet = course.write("sheet.csv", new.sub("", text).encode(encoding))
    assert fill_in(course, sheet).read_bytes() == new.sub(r"\1", text).encode(encoding)


def test_a_workbook_is_filled_in(course):
    book = openpyxl.Workbook()
    book.active["A1"] = "About this file"
    sheet = book.create_sheet("Class")
    for row in ([], [None, "ID", "Name", "Bots", "Sum"], [None, 1, "Élève Un", None, "=D3*2"]):
        sheet.append(row)
    book.save(path := course.folder / "sheet.xlsx")
    book = openpyxl.load_workbook(fill_in(course, path, column="bots"))
    assert [cell.value for cell in book["Class"][3]] == [None, 1, "Élève Un", 7.5, "=D3*2"]
    assert book.worksheets[0]["A1"].value == "About this file"


@pytest.mark.parametrize(
    ("sheet", "column", "says"),
    [
        ("Student,ID,One (1),Two (2)\nStudent Two,2,,", None, "'One (1)' and 'Two (2)'"),
        ("Student,ID,One (1)\nStudent Two,2,", "Uno", "has no column 'Uno'"),
        ("Student,ID,One (1)\nStudent Two,2,", "student", "says who is in each row"),
        ("Student,ID,One (1)\nStudent Two,2,", "ID", "says who is in each row"),
        ("Student,ID,Essay (1)\nStudent Two,2,8.00", None, "has other grades already"),
        ("Student,ID,Bot (1)\nPoints Possible,,5\nÉlève Un,1,", None, "too small for the marks"),
        ("Student,ID,Bot (1)\nPoints Possible,,100\nÉlève Un,1,", None, "too large for the marks"),
        ("Name,ID,Grade\nStudent Two,2,8.00", None, "has other grades already"),
        ("Name,ID,Grade\nSomeone Else,2,", None, "Nobody in"),
    ],
)
def test_a_sheet_in_doubt(course, sheet, column, says):
    with pytest.raises(api.UsageError) as raised:
        fill_in(course, course.write("sheet.csv", sheet), column=column)
    assert says in str(raised.value)


def test_a_named_column_is_filled_in_even_so(course):
    sheet = course.write("sheet.csv", "Student,ID,Bot (1)\nPoints Possible,,100\nÉlève Un,1,3")
    assert fill_in(course, sheet, column="Bot").read_text().endswith("Élève Un,1,7.5")


def test_an_outdated_mark_goes_into_no_sheet(arena):
    def filled():
        return api.fill_in("marks", "sheet.csv", "filled.csv", force=True).read_text()

    def submit(code):
        files = zipped(canvas({("Student Two", 2): {"bot.py": code}}))
        api.submit_class(arena.write("all.zip", files), roster="roster.csv", **QUICK)

    arena.write_all({"roster.csv": ROSTER, "sheet.csv": "Name,ID,Grade\nStudent Two,2,"})
    submit(GREEDY)
    marks = {"marks": [{"beat": "random", "points": 5}]}
    api.mark({"bots": ["all-submissions"], "contest": marks}, out="marks")
    submit(weak(1))
    with pytest.raises(api.ArenaError, match="replaced or withdrawn: Student Two@1"):
        filled()
    arena("withdraw", "Student Two@2")
    assert filled().endswith("Student Two,2,5")
    arena("withdraw", "Student Two")
    with pytest.raises(api.ArenaError, match="replaced or withdrawn: Student Two@1"):
        filled()


def test_a_workbook_of_grades_keeps_text_as_text(course):
    course("grades", "marks", "--out", "grades.xlsx")
    heading, first, _, third = openpyxl.load_workbook(course.folder / "grades.xlsx").active.rows
    cells = {
        title.value: (cell.value, cell.data_type)
        for title, cell in zip(heading, first, strict=True)
    }
    assert [cells[key] for key in ("id", "team", "mark")] == [
        ("001", "s"),
        ("=1+1", "s"),
        (7.5, "n"),
    ]
    assert third[list(cells).index("mark")].value is None


def test_the_page_shows_the_figures_that_were_graded(course, visit, screen):
    api.feedback(course.marks.folder, course.folder / "feedback", context=course.context)
    page = visit(course.folder / "feedback/Élève Un/index.html", screen=screen)
    (graded,) = api.grades(course.marks.folder, context=course.context)[0].marks
    shown = page.text_content("#marks")
    assert "Your mark: 7.5 of 7.5" in shown
    assert f"It won {graded.wins} of {graded.games} games, or {graded.score:.1%}." in shown
    assert_legible(page)
