import pytest

from arena import UsageError
from arena.classroom.downloads import Download
from arena.submissions import archives
from tests.support.classes import zipped


def read(arena, files, packed=True):
    if packed:
        source = arena.write("download.zip", zipped(files))
    else:
        arena.write_all({f"download/{name}": text for name, text in files.items()})
        source = arena.folder / "download"
    return Download(source, arena.base / "unpacked", []).deliveries()


def contents(delivery):
    files = filter(lambda path: path.is_file(), delivery.folder.rglob("*"))
    return {str(path.relative_to(delivery.folder)): path.read_text() for path in files}


@pytest.mark.slow
@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("wrapper", ["", "CS101-Padan-77/"])
@pytest.mark.parametrize(
    ("start", "who", "late"),
    [
        ("Student A_B_12_assignsubmission_file_/", ("moodle", "12", "Student A_B"), None),
        ("Élève_12_assignsubmission_file/", ("moodle", "12", "Élève"), None),
        ("Student_12_assignsubmission_file_", ("moodle", "12", "Student"), None),
        ("Participant_12_assignsubmission_file_/", ("moodle", "12", "Participant 12"), None),
        ("astudent_12_345_", ("canvas", "12", "astudent"), False),
        ("学生17_LATE_12_345_", ("canvas", "12", "学生17"), True),
        ("07student_12_345_", ("canvas", "12", "07student"), False),
        ("LATE_12_345_", ("canvas", "12", "Participant 12"), True),
    ],
)
def test_each_sites_names(arena, start, who, late, wrapper, packed):
    files = {"my_2_3_bot.py": "1", "helpers.py": "2"}
    named = {f"{wrapper}{start}{name}": text for name, text in files.items()}
    (delivery,) = read(arena, named | {"__MACOSX/._x": "", f"{wrapper}.DS_Store": ""}, packed)
    assert (delivery.who.site, delivery.who.id, str(delivery.who)) == who
    assert (contents(delivery), delivery.late) == (files, late)


def test_canvas_numbers_a_file_that_is_sent_again(arena):
    sent = {
        "bot-1.py": "open('weights-2.txt')",
        "helpers-12.py": "",
        "weights-2.txt": "",
        "a.txt": "",
        "a-1.txt": "",
    }
    (delivery,) = read(arena, {f"s_1_{at}_{name}": sent[name] for at, name in enumerate(sent)})
    assert set(contents(delivery)) == {"bot.py", "helpers.py", "weights-2.txt", "a.txt", "a-1.txt"}


@pytest.mark.parametrize("packed", [True, False])
def test_an_entry_for_each_student(arena, caplog, packed):
    files = {"a/bot.py": "1", "b.py": "2", "b.pdf": "3", "c.tar.gz": "4", "roster.csv": ""}
    found = {one.who.name: contents(one) for one in read(arena, files, packed)}
    assert found == {"a": {"bot.py": "1"}, "b": {"b.py": "2", "b.pdf": "3"}, "c": {"c.tar.gz": "4"}}
    assert "passed over: roster.csv" in caplog.text


def test_a_date_in_every_name_is_no_canvas_id(arena):
    found = read(arena, {f"{name}_2026_12_25.py": "" for name in "ab"})
    assert [(one.who.site, one.who.name[0]) for one in found] == [("", "a"), ("", "b")]


def test_one_students_files_stop_nobody_else(arena, monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 100)
    sent = {"a": ("bot.py", 60), "b": ("big", 101), "c": ("../../x", 1), "d": ("x" * 300, 1)}
    sent["e"] = sent["a"]
    files = {
        f"{who}_1{ord(who)}_assignsubmission_file_/{name}": "x" * size
        for who, (name, size) in sent.items()
    }
    problems = [one.problem for one in read(arena, files)]
    assert problems[0] == problems[4] == ""
    for problem, cause in zip(
        problems[1:], ("unpacks to over", "outside", "too long"), strict=False
    ):
        assert cause in problem


def test_a_link_is_not_followed(arena):
    arena.write_all({"download/a.py": "", "solution.py": "secret"})
    (arena.folder / "download/b.py").symlink_to(arena.folder / "solution.py")
    assert "link" in read(arena, {}, packed=False)[1].problem


@pytest.mark.parametrize(
    ("files", "cause"), [({}, "no hand-ins"), ({"bot.py": "", "x.py": ""}, "one bot")]
)
def test_what_is_no_class(arena, files, cause):
    with pytest.raises(UsageError, match=cause):
        read(arena, files)
