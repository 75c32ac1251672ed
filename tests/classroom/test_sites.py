"""Who is credited with which hand-in, from each site's download."""

import zipfile
from pathlib import Path

import pytest

import arena as api
from tests.support.classes import QUICK, nth_card, zipped

pytestmark = pytest.mark.slow

WORKSHEET = """Identifier,Full name,Email address,Group,Grade
Participant 11,Student One,one@example.org,Reds,
Participant 12,Student Two,two@example.org,Reds,
Participant 13,Student Three,three@example.org,Blues,
Participant 14,Student Four,four@example.org,Greens,
"""
PLAIN = "name,id\nStudent One,11\nStudent Two,12\nStudent Three,13\n"
TEAMS = "name,id,team\nStudent One,11,Crew_2\nStudent Two,12,Crew_2\nStudent Three,13,\n"
ATTEMPT = "Bots_week_1_s_one_attempt_2026-10-0{}-09-00-00"
UUID = "0b0e3c52-7d1f-4a68-9c3e-5f2a6d8e1b47"


def bot(tag, top=""):
    return f"#{tag}\n{nth_card(1, top)}"


def moodle(**tags):
    return {
        f"{name.replace('__', ' ')}_assignsubmission_file/bot.py": bot(tag)
        for name, tag in tags.items()
    }


def gradescope(**submissions):
    files, lines = {}, []
    for number, (tag, people) in enumerate(submissions.items()):
        files[f"export/submission_{number}/bot.py"] = bot(tag)
        lines += [
            f"submission_{number}:",
            "  :created_at: 2026-10-05 09:00:00.000000000 Z",
            "  :submitters:",
        ]
        lines += [f"  - :name: Student {name}\n    :sid: '{sid}'" for name, sid in people.items()]
    return files | {"export/submission_metadata.yml": "\n".join(lines)}


def submit(arena, files, roster, **options):
    download, roster = arena.write("all.zip", zipped(files)), arena.write("roster.csv", roster)
    return api.submit_class(download, roster=roster, **QUICK | options)


def grades(arena):
    out = f"run-{len(list(arena.folder.glob('run-*')))}"
    api.run(QUICK | {"bots": ["all-submissions", "greedy", "random"], "games": 2}, out=out)
    return api.grades(out, roster="roster.csv")


def credited(arena):
    store = api.Context().store
    roots = [one.version and Path(store.version(one.version).root) for one in grades(arena)]
    return [root and next(root.glob("bot*.py")).read_text().split()[0][1:] for root in roots]


CASES = {
    "a group's id is a student's": (
        moodle(Reds_7="a", Blues_14="b"),
        WORKSHEET,
        ["a", "a", "b", None],
    ),
    "and the roster has no groups": (moodle(Blues_13="b"), PLAIN, [None] * 3),
    "a copy for each member": (
        moodle(**{"Reds-Student One_11": "a", "Reds-Student Two_12": "a"}),
        WORKSHEET,
        ["a", "a", None, None],
    ),
    "a member sends it": (moodle(Student__Two_12="a"), TEAMS, ["a", "a", None]),
    "the worksheet says who was last": (
        moodle(Student__One_11="a", Student__Two_12="b"),
        "Identifier,Name,Team,Last modified (submission)\n"
        'Participant 11,Student One,Reds,"Friday, 18 December 2026, 9:05 AM"\n'
        'Participant 12,Student Two,Reds,"Friday, 11 December 2026, 11:30 PM"',
        ["a", "a"],
    ),
    "a word for no team": (
        moodle(Student__One_11="a"),
        TEAMS.replace("Crew_2", "#N/A"),
        ["a", None, None],
    ),
    "members disagree": (moodle(Student__One_11="a", Student__Two_12="b"), TEAMS, [None] * 3),
    "groups that are sections": (
        moodle(Student__One_11="a", Student__Two_12="b"),
        WORKSHEET,
        ["a", "b", None, None],
    ),
    "teams under any heading": (
        moodle(Crew_2_77="a"),
        TEAMS.replace("team", "Joukkue"),
        ["a", "a", None],
    ),
    "a team's name ends in a number": (
        {"crew_2_11_901_bot.py": bot("old"), "crew_2_12_902_bot-1.py": bot("new")},
        TEAMS,
        ["new", "new", None],
    ),
    "files that were sent again": (
        {
            f"onestudent_11_1_bot-{UUID}.py": bot("a", "open('table.v2.txt').close()"),
            "onestudent_11_2_table-3.v2.txt": "",
        },
        PLAIN,
        ["a", None, None],
    ),
    "a file is named as another site would": (
        {
            "onestudent_11_1_bot.py": bot("a"),
            "twostudent_12_2_bot.py": bot("b"),
            "onestudent_11_3_Student Three_13_assignsubmission_file_notes.txt": "",
        },
        PLAIN,
        ["a", "b", None],
    ),
    "anonymous": ({"anon_a7Qx2_5_bot.py": bot("a")}, "name,id\nStudent One,a7Qx2", ["a"]),
    "every attempt is there": (
        {
            "5-9 - Student One - Nov 2, 2026 105 PM/bot.py": bot("new"),
            "5-9 - Student One - Nov 2, 2026 1150 AM/bot.py": bot("old"),
            "5-9 - Student One - Oct 30, 2026 900 PM/extra.py": "1 / 0",
            "8-9 - Crew_2 - Student Two - Nov 1, 2026 900 PM/bot.py": bot("b"),
            "5-9 - Student One - Nov 3, 2026 900 AM/report.pdf": "",
            "index.html": "",
        },
        "OrgDefinedId,Name,Team\n#01,Student One,\n#02,Student Two,Crew_2\n"
        "#03,Student Three,Crew_2",
        ["new", "b", "b"],
    ),
    "receipts": (
        {
            **{f"{ATTEMPT.format(day)}.txt": "Name: Student One (s_one)\r\n" for day in (1, 2, 3)},
            f"{ATTEMPT.format(1)}_bot.py": bot("old"),
            f"{ATTEMPT.format(2)}_bot.py": bot("new", "import helper"),
            f"{ATTEMPT.format(2)}_helper.py": "",
        },
        "Last Name,First Name,Username\nOne,Student,s_one\nOne,Student,one",
        ["new", None],
    ),
    "several submitters": (
        gradescope(a={"One": 11, "Three": 13}, b={"Two": 12}),
        PLAIN,
        ["a", "b", "a"],
    ),
    "user names": (
        {"week-1-x-y/bot.py": bot("a"), "week-1-y/bot.py": bot("b")},
        "identifier,github_username,github_id,name\nStudent One,y,1,Student Two\n"
        "Student Two,x-y,2,",
        ["b", "a"],
    ),
}


@pytest.mark.parametrize(("files", "roster", "wanted"), CASES.values(), ids=CASES)
def test_who_is_credited(arena, files, roster, wanted):
    submit(arena, files, roster)
    assert credited(arena) == wanted


@pytest.mark.parametrize(
    ("files", "roster", "says"),
    [
        (
            moodle(Student__One_14="a"),
            WORKSHEET.replace("Group", "Section"),
            "the name of Student One and the id of Student Four",
        ),
        (moodle(Student__Three_7="a"), TEAMS.replace("Crew_2", "Student Three"), "Its name fits"),
        (gradescope(a={"One": 11, "Three": 13}), TEAMS, "different teams"),
        (gradescope(a={"One": 11, "Two": 12}, b={"Two": 12}), PLAIN, "in another hand-in too"),
    ],
)
def test_what_fits_two_is_nobodys(arena, files, roster, says):
    assert says in submit(arena, files, roster)[0].reason
    assert api.Context().catalog.latest() == []
    with pytest.raises(api.ArenaError, match="not known whose"):
        grades(arena)


def test_namesakes_in_a_new_assignment_with_a_german_worksheet(arena):
    for first, tags in ((100, "ab"), (200, "cd")):
        rows = [f"Teilnehmer/in{first + n},Gleicher Name,47{n}" for n in (0, 1)]
        files = moodle(**{f"Gleicher Name_{first + n}": tags[n] for n in (0, 1)})
        submit(arena, files, "\n".join(["ID,Vollständiger Name,ID-Nummer", *rows]))
    assert credited(arena) == ["c", "d"]
    assert [one.id for one in grades(arena)] == ["470", "471"]


def test_people_change_teams(arena):
    def playing():
        return {code.label for code in api.Context().catalog.latest()}

    files = moodle(Crew_2_7="crew", Student__Three_13="own")
    submit(arena, files, PLAIN)  # the team is taken for a guest
    submit(arena, files, TEAMS)
    assert (credited(arena), playing()) == (
        ["crew", "crew", "own"],
        {"Crew_2@1", "Student Three@1"},
    )
    submit(
        arena,
        moodle(Crew_2_7="crew"),
        TEAMS.replace("13,", "13,crew 2").replace("11,Crew_2", "11,"),
    )
    assert (credited(arena), playing()) == ([None, "crew", "crew"], {"Crew_2@1"})
    submit(arena, files, TEAMS)
    submit(arena, files, PLAIN)  # a roster without the column changes no team
    assert (credited(arena), playing()) == (
        ["crew", "crew", "own"],
        {"Crew_2@1", "Student Three@1"},
    )


def test_a_newcomer_inherits_nothing_from_a_namesake_who_has_left(arena):
    submit(arena, moodle(Same__Name_1="a"), "name,email\nSame Name,first@example.org")
    files = {"Same Name_2_assignsubmission_file/bot.py": "1 / 0"}
    submit(arena, files, "name,email\nSame Name,second@example.org")
    assert credited(arena) == [None]


def test_what_a_member_adds_later_counts_from_then_on(arena):
    submit(arena, moodle(Student__Two_12="a"), TEAMS)
    for _ in range(2):
        submit(arena, moodle(Student__One_11="b", Student__Two_12="a"), TEAMS)
        assert credited(arena) == ["b", "b", None]


def test_a_renamed_team_keeps_its_bot(arena):
    submit(arena, moodle(Crew_2_7="a"), TEAMS)
    submit(arena, moodle(Student__Three_13="b"), TEAMS.replace("Crew_2", "Crimson"))
    assert credited(arena) == ["a", "a", "b"]


def test_moodle_gets_a_page_for_every_member_under_this_weeks_number(arena):
    roster = WORKSHEET.replace("Group", "Team")
    submit(arena, moodle(Student__Three_93="a"), roster.replace("nt 1", "nt 9"))
    submit(arena, moodle(Student__One_11="b"), roster)
    grades(arena)
    with zipfile.ZipFile(api.feedback("run-0", "all.zip", force=True)[0]) as archive:
        assert set(archive.namelist()) == {
            f"Student {name}_assignsubmission_file/feedback.html"
            for name in ("One_11", "Two_12", "Three_13")
        }


def test_groups_that_may_be_teams_or_sections_credit_nobody(arena):
    with pytest.raises(api.UsageError, match=r"column 'Group' .* Call it Team or Section"):
        submit(arena, moodle(Student__One_11="a"), WORKSHEET)
    assert not api.Context().catalog.latest()


def test_grades_make_no_new_teams(arena):
    submit(arena, moodle(Student__One_11="a"), PLAIN)
    arena.write("roster.csv", TEAMS)
    with pytest.raises(api.UsageError, match="no bot yet: Crew_2"):
        grades(arena)


def test_a_teams_bot_takes_an_alias(arena):
    roster = "name,team,alias\nStudent One,One and Two,\nStudent Two,One and Two,Heron"
    assert [one.label for one in submit(arena, moodle(Student__One_1="a"), roster)] == ["Heron@1"]


def test_lateness_can_be_corrected_and_extended(arena):
    def late(*columns):
        rows = [f"Student {name},{cells}" for name, cells in zip(names, columns, strict=True)]
        config = {"contest": {"deadline": "1 Nov 2026"}}
        submit(arena, files, "\n".join(["name,late,extension", *rows]), config=config)
        return [one.late for one in grades(arena)]

    names = {"One": 1, "Two": 2, "Three": 4}
    files = {
        f"{day}-9 - Student {name} - Nov {day}, 2026 1159 PM/bot.py": bot(name)
        for name, day in names.items()
    }
    assert late(",", ",", ",") == [False, True, True]
    assert late("yes,", ",3 Nov 2026", ",3 Nov 2026") == [True, False, True]
    assert late(",", ",", "no,") == [False, True, False]
    assert late(",", ",", ",") == [False, True, True]


def test_a_site_that_takes_back_its_word_on_lateness(arena):
    for mark, late in (("LATE_", True), ("", False), ("LATE_", False)):
        submit(arena, {f"onestudent_{mark}11_1_bot.py": bot("a")}, PLAIN)
        assert grades(arena)[0].late is late
