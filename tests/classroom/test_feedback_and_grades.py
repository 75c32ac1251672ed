import csv
import io

import pytest

import arena as api
from tests.support.browser import assert_legible
from tests.support.classes import QUICK, canvas, zipped
from tests.support.workspace import SECRET_SEED, Workspace, bot_source

ROSTER = "name;id\nStudent 1;001\nStudent 2;2\n=Élève/3;3\nStudent 4;4\nStudent 4;5"


def talker(secret):
    """It passes the check, prints each lead's deal, and crashes in the run's second deals."""
    return bot_source(
        f"print('<b>{secret}', view.hand[0], 'seat', view.seat)\n"
        f"assert view.rules.target == 1 or view.deal_number < 1 + view.seat * 9, '{secret} raised'"
    )


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    arena = Workspace(tmp_path_factory.mktemp("class"))
    students = {
        ("Student 1", 1): {"bot.py": talker("ALPHA")},
        ("Student 2", 2): {"bot.py": talker("BRAVO")},
        ("Élève 3", 3): {"bot.py": "CHARLIE + 1\n" + bot_source()},
        ("Guest", 9): {"bot.py": talker("ALPHA")},
    }
    arena.context = api.Context(arena.env["ARENA_HOME"])
    download, roster = (
        arena.write("all.zip", zipped(canvas(students, late=[2]))),
        arena.write("roster.csv", ROSTER),
    )
    api.submit_class(download, roster=roster, context=arena.context, **QUICK)
    arena.log = arena.play(
        ["all-submissions", "greedy"], games=6, variants=[{"name": "short", "target": 13}]
    )
    arena("feedback", "run", "--out", "feedback")
    return arena


@pytest.mark.slow
def test_each_page_holds_only_its_own_students_words(contest):
    pages = {path.parent.name: path.read_text() for path in contest.folder.glob("feedback/*/*")}
    own = {"Student 1": "ALPHA", "Student 2": "BRAVO", "=Élève_3": "CHARLIE", "guest": "ALPHA"}
    assert set(pages) == {*own, "Student 4 (4)", "Student 4 (5)"}
    for name, page in pages.items():
        held = [word for word in ("ALPHA", "BRAVO", "CHARLIE") if word in page]
        assert held == ([own[name]] if name in own else [])
        for private in (str(SECRET_SEED), "is the same as", str(contest.base)):
            assert private not in page
    assert "was refused" in pages["=Élève_3"]
    assert "Nothing has been received" in pages["Student 4 (5)"]


@pytest.mark.slow
def test_a_students_page(contest, visit, screen):
    expect = pytest.importorskip("playwright.sync_api").expect
    page = visit(contest.folder / "feedback/Student 2/index.html", screen=screen)
    own = [game for game in contest.log if "Student 2" in game["players"]]
    lost = [game for game in own if game["winner"] == 1 - game["players"].index("Student 2")]
    expect(page.locator("#hand-in")).to_contain_text("It was late.")
    expect(page.locator("#opponents tbody tr")).to_have_count(3)
    expect(page.locator("#shown")).to_contain_text(f"of {len(lost)}")
    expect(page.locator("details[open] pre")).to_contain_text("AssertionError: BRAVO raised")
    assert_legible(page)
    for game in own:
        seat, lines = (
            game["players"].index("Student 2"),
            page.text_content(f"#output-{game['id']}").splitlines(),
        )
        first_pile = game["deals"][0]["piles"][seat][game["deals"][0]["rounds"][0]["piles"][seat]]
        assert lines[0] == f"<b>BRAVO {first_pile[:2]} seat {seat}"
        assert all(line.endswith(f"seat {seat}") for line in lines)
    page.locator("#list a").first.click()
    expect(page.locator("#near .plate bdi")).to_have_text("Student 2")
    first = page.locator("#prints li").first
    first.locator("button").click()
    expect(first).to_contain_text("<b>BRAVO")
    expect(first).to_have_attribute("aria-current", "step")
    expect(page.locator("#caption")).to_contain_text("Student 2 ")


def test_feedback_replaces_only_feedback(contest):
    contest.write_all(
        {
            "again/Gone/index.html": (contest.folder / "feedback/guest/index.html").read_bytes(),
            "again/notes/index.html": "mine",
        }
    )
    api.feedback(contest.folder / "run", contest.folder / "again", context=contest.context)
    assert not (contest.folder / "again/Gone").exists()
    assert (contest.folder / "again/notes/index.html").read_text() == "mine"
    contest.write("again/guest/index.html", "mine")
    assert "--force" in contest("feedback", "run", "--out", "again", status=2).stderr


def test_grades(contest):
    done = contest("grades", "run", "--roster", "roster.csv", "--out", "grades.csv")
    assert "have no row: guest" in done.stderr
    assert "Excel changes ids such as 001" in done.stderr
    data = (contest.folder / "grades.csv").read_bytes()
    assert (data[:6], data.count(b"\r\n")) == (b"\xef\xbb\xbfid,", 6)
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    assert [[row[key] for key in ("id", "name", "status", "version", "late")] for row in rows] == [
        ["001", "Student 1", "entered", "Student 1@1", "no"],
        ["2", "Student 2", "entered", "Student 2@1", "yes"],
        ["3", "'=Élève/3", "refused", "", "no"],
        ["4", "Student 4", "missing", "", ""],
        ["5", "Student 4", "missing", "", ""],
    ]
    board = contest.json("leaderboard", "run")
    standing = next(row for row in board["standings"] if row["name"] == "Student 2")
    assert (rows[1]["rank"], rows[1]["rating"]) == (
        str(standing["rank"]),
        f"{standing['rating']:.2f}",
    )
    (match,) = (
        one for one in board["matches"] if (one["bot"], one["opponent"]) == ("greedy", "Student 2")
    )
    wanted = [1 - match["score"][key] for key in ("value", "high", "low")]
    found = [float(rows[1][f"vs_greedy{end}"]) for end in ("", "_low", "_high")]
    assert found == pytest.approx(wanted, abs=0.001)
    assert "NameError" in rows[2]["note"]
    assert "none of these is theirs: guest" in rows[3]["note"]
    printed = contest("grades", "run", "--separator", "semicolon").stdout
    assert f";{rows[1]['rating'].replace('.', ',')};" in printed
    assert "\n9;guest;entered;" in printed
    assert "--force" in contest("grades", "run", "--out", "roster.csv", status=2).stderr


@pytest.mark.slow
def test_a_new_version_has_room_for_its_own_output(arena):
    def play_with(text, command):
        arena.bot("mine", f"print({text})")
        arena(*command)

    config = arena.config(["mine.py", "greedy"], variants=QUICK["variants"])
    play_with("'old' * 100_000", ["run", config, "--out", "run"])
    play_with("'fresh words'", ["update", "run"])
    (page,) = (path.read_text() for path in api.feedback("run", "feedback"))
    assert (page.count("fresh words"), "oldold" in page) == (24, False)
    assert (arena.folder / "run/output-earlier/1/output/mine.log").read_text().startswith("oldold")


def test_nobody_is_graded_as_missing_beside_a_hand_in_that_looks_like_theirs(contest):
    contest.write("typo.csv", ROSTER + "\nGuesst;6")
    said = contest("grades", "run", "--roster", "typo.csv", status=1)
    assert (said.stdout, "'Guesst' would be graded as missing" in said.stderr) == ("", True)
    said = contest("feedback", "run", "--roster", "typo.csv", "--out", "typo", status=1)
    assert "'Guesst' would be graded as missing" in said.stderr
    assert not (contest.folder / "typo").exists()
    contest.write("namesakes.csv", ROSTER + "\nGuest;6\nGuest;7")
    said = contest("grades", "run", "--roster", "namesakes.csv", status=1)
    assert "fits more than one row" in said.stderr


@pytest.mark.slow
@pytest.mark.parametrize("schedule", ["round-robin", "knockout"])
def test_an_unfinished_run_gives_no_grades_and_feedback_that_says_so(arena, schedule):
    bots = [arena.bot("mine"), "greedy", "random", "counter"]
    arena.play(bots, variants=QUICK["variants"], schedule=schedule)
    log, journal = (arena.folder / "run" / name for name in ("games.jsonl", "journal.jsonl"))
    lines = journal.read_text().splitlines(keepends=True)
    rounds = [at for at, line in enumerate(lines) if '"round"' in line] + [len(lines)]
    journal.write_text("".join(lines[: rounds[1]]))  # a knockout has stopped between its rounds
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:4]))
    refused = arena("grades", "run", "--out", "grades.csv", status=1)
    assert "arena resume run" in refused.stderr
    assert not (arena.folder / "grades.csv").exists()
    assert "figures may change" in api.feedback("run", "out")[0].read_text()
    arena("resume", "run")
    assert "figures may change" not in api.feedback("run", "out")[0].read_text()
    assert [grade.status for grade in api.grades("run")] == ["entered"]
