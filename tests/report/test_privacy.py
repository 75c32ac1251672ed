"""What a page leaves out unless it is `--private`."""

import pytest

import arena as api
from arena.log.journal import SetAside
from arena.ranking.standings import Leaderboard
from arena.report import faults, tables

pytestmark = pytest.mark.slow

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def contest(arena):
    talker = arena.bot("talker", "print('HUSH said'); raise ValueError('HUSH raised')  # HUSH")
    cheat = arena.bot("cheat", "return 'HUSH returned'")
    broken = arena.bot("broken", top="'HUSH wrote' + 1")
    arena.play(["greedy", talker, cheat, broken])
    return arena


def test_public_leaves_out_all_that_a_bot_wrote_or_said(contest, visit):
    def output_of(*words):
        done = contest(*words)
        files = [path for path in (contest.folder / "shown").rglob("*") if path.is_file()]
        return done.stdout + "".join(path.read_text() for path in files), done.stderr

    for words in (
        ["replay", "run", 0],
        ["replay", "run", 0, "--out", "shown/game.html"],
        ["report", "run", "--out", "shown/page.html"],
        ["report", "run", "--folder", "shown"],
    ):
        is_page = len(words) > 3
        for private in [["--private"], []][: 2 - is_page]:
            text, _ = output_of(*words, *private)
            assert ("HUSH" in text, "Not for publishing" in text) == (True, is_page)
        for public in [["--public"], []][: 1 + is_page]:
            text, said = output_of(*words, *public)
            assert ("HUSH" in text + said, "Not for publishing" in text) == (False, False)
            assert "in deal 1, round 1, while" in text
            assert str(contest.folder) not in text
    assert "HUSH" not in api.write_report("run").read_text()
    page = visit(contest.folder / "shown/index.html", "#entrant=cheat&outcome=fault")
    expect(page.locator("#list tbody tr").first).to_contain_text("illegal, in deal 1, round 1")
    page.locator("#list a").first.click()
    expect(page.locator("#forfeit pre")).to_have_text(faults.MEANINGS["illegal"])
    page = visit(contest.folder / "shown/page.html")
    expect(page.locator("details")).to_contain_text("broken could not start crash: It raised")
    page.fill("#search", "brok")
    expect(page.locator("#not-found")).to_contain_text("broken could not start")


def test_a_run_without_such_text_draws_no_warning(arena):
    arena.play(["greedy", "random"])
    assert arena("report", "run", "--private").stderr == ""
    assert "Not for publishing" not in (arena.folder / "run/report.html").read_text()


def test_why_a_match_was_set_aside_is_private():
    aside = SetAside(0, ("a", "b"), "classic", 2, "a said HUSH")
    board = Leaderboard(None, {}, "trueskill", {}, set_aside=(aside,))
    assert "HUSH" in tables.incident_notes(board)[0]
    assert tables.incident_notes(board, faults.everyone) == [
        "Set aside: a against b (classic), with 2 games unplayed."
    ]


def test_a_folder_replaces_only_a_report(run):
    run.write_all({"site/index.html": "my page", "pages/CNAME": "mine"})
    for folder, cause in {"run": "seed", "site": "--force", "clumsy.py": "is a file"}.items():
        assert cause in run("report", "run", "--folder", folder, status=2).stderr
    run("report", "run", "--folder", "pages")
    assert (run.folder / "pages/CNAME").read_text() == "mine"
