"""Runs that fill a page, or are too large for one."""

import shutil
from collections import Counter

import pytest

import arena as api
from arena import Rules
from arena.report import game_data, pages
from tests.support.games import LONG_NAMES, forfeited, played, round_robin, write_log

pytestmark = pytest.mark.slow

expect = pytest.importorskip("playwright.sync_api").expect

ONE_DEAL = Rules(target=1, tie="draw")
EVERY_GAME = "async () => (await source.games({}, 0, 1e9)).games"


@pytest.fixture
def crowded(arena):
    """12 bots and 2,640 games, of which one in ten is forfeited with a message of its own."""
    stock = [
        *(played(seed, ONE_DEAL) for seed in range(18)),
        *[forfeited(1, 9, rules=ONE_DEAL)] * 2,
    ]
    arena.log = list(round_robin(LONG_NAMES[:12], 20, {"one": stock, "two": stock}))
    for game in filter(lambda game: game["fault"], arena.log):
        game["fault"] = game["fault"] | {"detail": f"{'  frame' * 90}\nKeyError: {game['id']}"}
    write_log(arena.folder / "run", arena.log)
    return arena


def report_with_room(arena, monkeypatch, room):
    monkeypatch.setattr(pages, "PAGE_BYTES", 0)
    limit = api.write_report("run", public=False).stat().st_size + room
    monkeypatch.setattr(pages, "PAGE_BYTES", limit)
    report = api.write_report("run", public=False)
    assert report.stat().st_size < limit + 100
    return report.absolute()


def test_replays_are_shared_fairly_and_every_forfeit_has_its_cause(crowded, visit, monkeypatch):
    page = visit(report_with_room(crowded, monkeypatch, 70_000))
    games = page.evaluate(EVERY_GAME)
    keys = ("id", "players", "score", "winner", "variant")
    assert [[one[key] for key in keys] for one in games] == [
        [one[key] for key in keys] for one in crowded.log
    ]
    forfeits = [game for game in games if game["fault"]]
    assert [one["fault"]["summary"] for one in forfeits] == [
        f"KeyError: {g['id']}" for g in forfeits
    ]
    losses = [game for game in games if game["winner"] is not None]
    watchable = Counter(
        (one["players"][1 - one["winner"]], one["players"][one["winner"]])
        for one in losses
        if one["hasReplay"] and not one["fault"]
    )
    assert (len(watchable), max(watchable.values()) <= 3) == (12 * 11, True)
    lacking = next(game for game in forfeits if not game["hasReplay"])
    page.goto(f"{page.url}#game={lacking['id']}")
    expect(page.locator("#lacking")).to_contain_text(f"arena replay run {lacking['id']}")
    expect(page.locator("#forfeit")).to_contain_text(f"KeyError: {lacking['id']}")


def test_long_messages_leave_half_of_the_room_to_replays(crowded, visit, monkeypatch):
    page = visit(report_with_room(crowded, monkeypatch, 70_000))
    part = page.evaluate("partOf('replays-0')")
    assert part["details"]
    assert len(page.text_content("#part-list")) + sum(map(len, part["details"])) <= 35_000


def test_games_that_are_not_listed_are_still_counted(crowded, visit, monkeypatch):
    page = visit(report_with_room(crowded, monkeypatch, 3_000))
    expect(page.locator("#shown")).to_contain_text("listed; 2,640 played")
    for cell in page.locator("#heat td a").all()[:8]:
        cell.click()
        expect(page.locator("#shown")).to_contain_text("listed; 40 played")
    page.goto(f"{page.url}&game=2639")
    expect(page.locator("#lacking")).to_contain_text("does not list game 2639")


def test_a_folder_holds_every_game_and_loads_them_on_demand(crowded, visit):
    index = api.write_report("run", folder=crowded.folder / "site", public=False)
    page, requests = visit(index), []
    page.on("request", lambda request: requests.append(request.url.rpartition("/")[2]))
    assert all(game["hasReplay"] for game in page.evaluate(EVERY_GAME))
    last = [game for game in crowded.log if game["fault"]][-1]
    for game in (crowded.log[0], last):
        page.goto(f"{index.as_uri()}#game={game['id']}&deal=last&step=last")
        expect(page.locator(".score")).to_have_text(list(map(str, game["score"][::-1])))
    expect(page.locator("#forfeit pre")).to_have_text(last["fault"]["detail"])
    assert requests == ["replays-0.js", f"replays-{last['id'] // game_data.GAMES_A_FILE}.js"]
    shutil.rmtree(next(index.parent.glob("games-*")))
    page.goto(f"{index.as_uri()}#game=1000")
    expect(page.locator("#lacking")).to_contain_text("replays-2.js could not be loaded")
    visit.problems.clear()


def test_a_classs_10_000_games_all_fit(arena):
    games = round_robin(LONG_NAMES, 24, {"classic": list(map(played, range(50)))})
    assert (
        "room for"
        not in arena("report", write_log(arena.folder / "run", games), "--private").stderr
    )
    html = (arena.folder / "run/report.html").read_bytes()
    assert (len(html) < 10**7, b'"replays":10440' in html) == (True, True)


def test_100_000_games_stay_under_10_mb_and_embed_what_matters(arena, visit):
    stock = sorted(
        (played(seed, ONE_DEAL) for seed in range(60)), key=lambda g: abs(g["score"][0] - 6)
    )
    mild, lopsided = stock[20], stock[-1]
    forfeit = mild | {"winner": 1, "fault": {"seat": 0, "kind": "memory", "detail": "too much"}}
    special = {77_777: forfeit, 88_888: lopsided}
    games = (
        special.get(n, mild) | {"id": n, "pair": n // 2, "players": ["a", "b"][:: 1 - 2 * (n % 2)]}
        for n in range(100_000)
    )
    arena("report", write_log(arena.folder / "run", games), "--private")
    report = arena.folder / "run/report.html"
    assert report.stat().st_size < 10**7
    page = visit(report)
    expect(page.locator("#shown")).to_contain_text("of 100,000")
    for game in (77_776, 77_777, 88_888, 88_889):
        assert page.evaluate("async id => (await source.game(id)).deals.length", game) == 1


@pytest.mark.parametrize(
    ("detail", "line"),
    [
        ('Traceback:\n  File "a.py", line 1\n    raise\nNoCard: none\nleft', "NoCard: none"),
        ("exited. Its last output:\none\ntwo\n", "exited. Its last output: two"),
    ],
)
def test_a_cause_in_one_line_says_something(arena, detail, line):
    run = write_log(arena.folder / "run", [forfeited(0, 3, detail)])
    page = api.write_report(run, public=False).read_text()
    assert f'"gists":["{line}"]' in page
