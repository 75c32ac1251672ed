from datetime import datetime

import openpyxl
import pytest

from arena import UsageError
from arena.classroom.roster import read_roster

ROWS = [["Full name", "ID", "Alias"], ["Élève Un", "007", "Heron"], ["Student Two", "8", ""]]


def read(tmp_path, data, expected=()):
    path = tmp_path / "roster.csv"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_roster(path, expected).rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "mac_roman"])
@pytest.mark.parametrize("separator", [",", ";", "\t", " | "])
def test_as_a_spreadsheet_saves_it(tmp_path, separator, encoding):
    rows = [
        ["Autumn, week 1; all"],
        [""] * 3,
        [one.upper() for one in ROWS[0]],
        [],
        *ROWS[1:],
        [""] * 3,
    ]
    text = "\r\n".join(map(separator.join, [*rows, ROWS[0], ROWS[2], ["Total"]]))
    found = read(tmp_path, text.encode(encoding))
    assert [[row.name, row.id, row.alias] for row in found] == ROWS[1:]


@pytest.mark.parametrize(
    ("name", "encoding"), [("Студент Пятый", "cp1251"), ("学生十七", "gb18030")]
)
def test_one_name_is_enough_to_tell_an_old_encoding(tmp_path, name, encoding):
    assert read(tmp_path, f"name;id\n{name};5".encode(encoding))[0].name == name


@pytest.mark.parametrize("last", ["Hélène Martin", "Niccolò Rossi", "Søren Ødegård"])
def test_the_downloads_names_settle_the_encoding(tmp_path, last):
    names = ["Ann Smith", "José García", "Anna Müller", "Ana Muñoz", last]
    rows = read(tmp_path, "\n".join(["name", *names]).encode("cp1252"), names[2:])
    assert [row.name for row in rows] == names


def test_western_windows_is_likeliest(tmp_path):
    for name, encoding in {"Núñez": "cp1252", "Студент Пятый": "cp1251"}.items():
        assert read(tmp_path, f"name;id\n{name};5".encode(encoding))[0].name == name


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8", "utf-16-be", "utf-32"])
def test_only_a_guessed_encoding_gets_a_warning(tmp_path, caplog, encoding):
    names = ["Jiří Dvořák", "Kateřina Černá"]
    rows = read(tmp_path, "\n".join(["name", *names]).encode(encoding))
    assert [row.name for row in rows] == names
    assert ("was read as" in caplog.text) == (encoding == "cp1250")


@pytest.mark.parametrize(
    ("text", "name", "own_id", "ids", "late"),
    [
        (
            'Student,ID,SIS Login ID,Section\n    Points Possible,,,\n"One, Student",12,s1,A\n'
            '"Student, Test",99,x,A',
            *("One, Student", "12", {"12", "s1"}, None),
        ),
        (
            "Identifier,Full name,Email address,Status\n"
            "Participant 9001,Student One,s1@example.org,Submitted for grading - 2 hours late",
            *("Student One", "s1@example.org", {"9001", "s1"}, True),
        ),
        ('Surname,First name,ID number\nOne,Student,="012"', "Student One", "012", {"12"}, None),
        ("Name;Vorname\nEins;Studentin", "Studentin Eins", "", set(), None),
        ("name,id\nStudent One,7001.0", "Student One", "7001", {"7001"}, None),
        (
            "Imię;Nazwisko;Nr albumu\nŻaneta;Czapla;012345",
            "Żaneta Czapla",
            "012345",
            {"12345"},
            None,
        ),
        (
            "Kurssi 1\n\nNro,Opiskelija,Posti\n1,Student One,s1@example.org\n,,",
            "Student One",
            "s1@example.org",
            {"s1"},
            None,
        ),
        (
            "Azonosító,Teljes név\nRésztvevő 55,Student One",
            "Student One",
            "Résztvevő 55",
            {"55"},
            None,
        ),
        ("name\rStudent One\r", "Student One", "", set(), None),
    ],
)
def test_as_a_course_site_gives_it(tmp_path, text, name, own_id, ids, late):
    (row,) = read(tmp_path, text)
    assert (row.name, row.id, row.late) == (name, own_id, late)
    assert ids <= row.ids


@pytest.mark.parametrize(
    ("data", "says"),
    [
        ("A,1\nB,2", "Put a row of headings"),
        ("", "Put a row of headings"),
        ("name,id\n", "no students"),
        ("name,id\nA,1\n\nB,01", "lines 2 and 4: both have the id"),
        ("name\nA\na", "both have the name 'a' and no id"),
        ("name,alias\nA,x\nB,X", "both have the alias"),
        ("Etu,Suku,Kaupunki\nAmber,Heron,Oulu\nBasil,Otter,Pori", "'Etu', 'Suku' and 'Kaupunki'"),
        ("name,late\nA,perhaps", "line 2: Late cannot be 'perhaps'"),
        ("name,extension\nA,2/3/2027", "line 2: '2/3/2027' may have"),
        ("name,id,team\nA,1,x\nA,1,y", "has two teams"),
        (b"PK\x03\x04\0\0", "save it as CSV"),
    ],
)
def test_mistakes(tmp_path, data, says):
    with pytest.raises(UsageError, match=says):
        read(tmp_path, data)


def test_the_downloads_names_settle_the_columns(tmp_path):
    text = "Kaupunki,Suku,Etu\nOulu,Heron,Amber\nPori,Otter,Basil"
    assert [row.name for row in read(tmp_path, text, ["Basil Otter"])] == [
        "Heron Amber",
        "Otter Basil",
    ]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Autumn"],
        ["Name", "ID", "Team", "Extension"],
        ["Student One", 7001, 2, datetime(2027, 3, 1)],
    ):
        book.active.append(row)
    book.active.append(["Student Two", 7002])
    book.active.merge_cells("C3:C4")
    book.save(path := tmp_path / "roster.xlsx")
    row, second = read_roster(path).rows
    assert second.team == "2"
    assert (row.id, row.team, f"{row.extension:%F %R}") == ("7001", "2", "2027-03-01 23:59")


def test_namesakes_are_no_team(tmp_path):
    rows = read(
        tmp_path, "Nimi,Numero\nAmber Heron,101\nAmber Heron,102\nBasil Otter,103", ["Amber Heron"]
    )
    assert [(row.name, row.id, bool(row.team)) for row in rows[:2]] == [
        ("Amber Heron", "101", False),
        ("Amber Heron", "102", False),
    ]


def test_teams_are_known_by_their_names(tmp_path):
    rows = read(tmp_path, "Nimi,Joukkue\nAmber Heron,Team 1\nBasil Otter,Team 1")
    assert [row.team for row in rows] == ["Team 1"] * 2


def test_a_known_heading_may_be_half_of_the_name(tmp_path):
    assert (
        read(tmp_path, "Nombre,Primer apellido\nAmber,Heron", ["heronamber"])[0].name
        == "Amber Heron"
    )
