"""The ladder's pages in a real browser, with 30 bots, on a phone that is touched."""

import itertools
import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.browser import SCREENS, assert_legible
from tests.support.server import Site, new_code, run_sql

pytestmark = pytest.mark.slow

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

VARIANTS = [{"name": "short", "target": 1}, {"name": "longer", "target": 7}]
CRASHES = "if 'staging' not in __file__: raise ValueError('old bug')"


def give_months_of_history(site, name):
    """Store @1 for 100 days, no rating for 30, @7 and @8 for an hour each, and @9 for 70 days."""
    start, rows = datetime.now(UTC) - timedelta(days=201), []

    def point(days, version, mu, games=60):
        moment = f"{start + timedelta(days):%Y-%m-%d %H:%M:%S}"
        rows.append(
            f"({len(rows) - 9999}, '{name}', '', '{moment}', '{name}@{version}', {mu}, 1, {games})"
        )

    for hour in range(2400):
        point(hour / 24, 1, 20 + hour / 600)
    point(100, 1, 0, games=0)
    for days, version, mu in ((130, 7, 18), (130.04, 8, 19), (130.08, 9, 22), (190, 9, 28)):
        point(days, version, mu)
    columns = "id, bot, variant, time, version, mu, sigma, games"
    run_sql(site.home, f"INSERT INTO server_ratingpoint ({columns}) VALUES {', '.join(rows)}")


def lines_of(page):
    texts = page.locator("#history .mean").evaluate_all(
        "all => all.map(one => one.getAttribute('points'))"
    )
    return [[tuple(map(float, pair.split(","))) for pair in text.split()] for text in texts]


def test_the_board_stays_true_and_alive(arena, browser):
    house = [{"bot": "random", "name": f"house {number}"} for number in range(29)]
    site = Site(arena, bots=house, variants=VARIANTS)
    ann, organiser = site.join("ann"), site.organiser
    ann.upload(new_code(CRASHES))
    site.settle()
    context = browser.new_context(has_touch=True, is_mobile=True, viewport=SCREENS["phone"])
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(site.url)
    row = page.locator("[data-view='0'] tr", has_text="ann")
    expect(row).to_contain_text("crash")

    page.tap("#list td:nth-child(3)")
    organiser.post("/organiser/play", action="pause")
    ann.upload()
    expect(row).to_have_text(re.compile(r"\?\s*ann@2\s*It has no game that counts yet"))
    expect(page.locator("#facts")).to_have_text(re.compile("30 bots.*paused"))
    assert_legible(page)
    row.locator("a").tap()
    expect(page.locator("#bot-name")).to_have_text("ann@2")
    expect(page.locator("#history .mean")).to_have_count(1)
    expect(page.locator("#history .latest")).to_have_count(0)
    expect(page.locator("#shown")).to_have_text("No such game counts")

    organiser.post("/organiser/play", action="resume")
    site.settle()
    board = site.stranger.api("/leaderboard")
    give_months_of_history(site, "ann")
    page.reload()
    expect(page.locator("#marks")).to_contain_text("? Provisional")
    expect(page.locator("#bot-page")).to_contain_text("It has forfeited none")
    expect(page.locator("#list")).not_to_contain_text("ann@1")
    page.tap("#uncounted")
    expect(page.locator("#list")).to_contain_text("ann@1 – house")
    expect(page.locator("#embeds")).to_contain_text("in none of the figures above")
    page.tap("#uncounted")

    lines = lines_of(page)
    assert len(lines) == 6
    assert sum(map(len, lines)) < 700
    for line in lines:
        assert all(a[0] == b[0] or a[1] == b[1] for a, b in itertools.pairwise(line))
    width = lines[-1][-1][0] - lines[0][0][0]
    assert (lines[1][0][0] - lines[0][-1][0]) / width == pytest.approx(30 / 201, abs=0.005)
    labels = {
        one.text_content(): float(one.get_attribute("x"))
        for one in page.locator("#history .label").all()
    }
    assert list(labels) == ["@1", "@9"]
    for at, line in zip(labels.values(), (lines[0], lines[3]), strict=True):
        assert line[0][0] < at < line[-1][0]
    assert_legible(page)
    for name, table in (("All variants", board), *board["variants"].items()):
        page.select_option("#variant", label=name)
        (own,) = (row for row in table["standings"] if row["name"] == "ann")
        expect(page.locator("#history .latest")).to_have_text(["@2", f"{own['mu']:.1f}"])
        expect(page.locator("#history .mean")).to_have_count(6 if table is board else 2)

    page.goto(site.url)
    for match in (one for one in board["matches"] if "ann" in (one["bot"], one["opponent"])):
        page.tap(f"#heat a[title^='{match['bot']} against {match['opponent']}:']")
        games = match["wins"] + match["losses"] + match["draws"]
        expect(page.locator("#shown")).to_have_text(f"1–{games} of {games}")
    listed = site.stranger.api("/games", counted=1, limit=200)["games"]
    assert len(listed) == min(board["games"], 200)
    assert not any("ann@1" in game["versions"] for game in listed)

    page.locator("#title").select_text()
    expect(page.locator("#facts")).to_contain_text("not updated while text is selected")
    context.close()
    assert errors == []
    site.stop()


def test_a_list_does_not_run_ahead_of_the_figures_above_it(arena, browser):
    site = Site(arena, bots=["random", "greedy"])
    site.settle()
    before = site.stranger.get("/data/board").text
    games = site.stranger.api("/leaderboard")["games"]
    site.join("ann").upload()
    site.settle()
    assert len(site.stranger.api("/games", counted=1)["games"]) > games
    with browser.new_context() as context:
        page = context.new_page()
        page.route("**/data/board", lambda route: route.fulfill(body=before))
        page.goto(site.url)
        expect(page.locator("#facts")).to_contain_text(f"2 bots · {games} games")
        expect(page.locator("#shown")).to_have_text(f"1–{games} of {games}")
        page.unroute("**/data/board")
        expect(page.locator("#list")).to_contain_text("ann@1")
    site.stop()
