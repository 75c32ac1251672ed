"""The report in a real browser."""

import shutil

import pytest

from arena import Rules
from tests.support.games import AWKWARD_NAMES, played, write_log
from tests.support.workspace import Workspace

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--no-pings"]


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a page, and afterwards requires that it loaded nothing else and raised nothing."""
    context, problems = browser.new_context(offline=True), []

    def open_page(path, address=""):
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: path.as_uri() in request.url or problems.append(request))
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    context.close()
    assert problems == []


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    arena = Workspace(tmp_path_factory.mktemp("report"))
    clumsy = arena.bot("clumsy", "assert view.deal_number < 1, '<b>dropped</b> the cards'")
    arena.log = arena.play(
        ["greedy", "random", clumsy], games=6, variants=["classic", "two-trumps"]
    )
    arena.page = arena.folder / arena("report", "run").stdout.strip()
    return arena


def labels(page, selector):
    return [card.get_attribute("aria-label") for card in page.locator(f"{selector} .card").all()]


def spoken(cards):
    suits = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
    return [f"{card[0].replace('T', '10')} of {suits[card[1]]}" for card in cards.split()]


def test_the_leaderboard_heat_map_and_filters(run, visit):
    page = visit(run.page)
    expect(page.locator(".standings:visible tbody th")).to_have_text(["greedy", "random", "clumsy"])
    expect(page.locator(".range:visible")).to_have_count(3)
    expect(page.get_by_role("cell", name="24 crash")).to_be_visible()
    expect(page.locator("#shown")).to_contain_text("of 36")
    page.select_option("#variant", label="two-trumps")
    expect(page.get_by_role("cell", name="12 crash")).to_be_visible()
    page.select_option("#outcome", "forfeit")
    expect(page.locator("#list tbody tr")).to_have_count(12)
    page.get_by_label("random against greedy: won 0, lost 6").click()
    expect(page.locator("#list tbody tr")).to_have_count(6)
    page.select_option("#outcome", "won")
    expect(page.locator("#shown")).to_have_text("No such games")


def test_a_replay_shows_what_the_log_holds(run, visit):
    game, page = run.log[6], visit(run.page, "#game=6")
    deal = game["deals"][0]
    assert labels(page, "#near .piles") == spoken(" ".join(deal["piles"][0]))
    for number, logged in enumerate(deal["rounds"]):
        assert labels(page, "#trump") == spoken(f"2{deal['trumps'][number // 2]}")
        for _ in range(2):
            page.keyboard.press("ArrowRight")
        for seat, place in enumerate(("#near", "#far")):
            assert labels(page, f"{place} .hand") == spoken(
                deal["piles"][seat][logged["piles"][seat]]
            )
        for trick in range(3):
            page.keyboard.press("ArrowRight")
            page.click("#forward")
            assert set(labels(page, "#trick")) == set(spoken(logged["cards"])[2 * trick :][:2])
            expect(page.locator("#trick .taker")).to_have_count(1)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#where")).to_contain_text("Deal 2")
    page.keyboard.press("End")
    expect(page.locator(".score")).to_have_text(list(map(str, game["score"][::-1])))
    expect(page.locator("#caption")).to_contain_text("greedy wins")


def test_seats_deals_the_mirror_and_links(run, visit):
    page = visit(run.page, "#game=0")
    page.select_option("#deal", "2")
    piles = labels(page, "#near .piles")
    page.keyboard.press("m")
    expect(page.locator("#replay-title")).to_have_text("random against greedy")
    assert labels(page, "#near .piles") == piles
    page.select_option("#seen-by", "1")
    for key in ["]", "[", *["ArrowRight"] * 3, "ArrowLeft"]:
        page.keyboard.press(key)
    assert set(labels(page, "#far")) == {"hidden card"}
    assert "hidden card" not in labels(page, "#near")
    address = page.get_attribute("#link", "href")
    assert address == "#game=1&deal=3&step=2&seat=1"
    assert visit(run.page, address).inner_html(".felt") == page.inner_html(".felt")


def test_by_keyboard_to_a_forfeit_and_back(run, visit):
    page = visit(run.page)
    page.select_option("#outcome", "forfeit")
    page.focus("#outcome")
    while not page.evaluate("document.activeElement.matches('#list a')"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#forfeit")).to_contain_text("clumsy forfeits: crash (here)")
    expect(page.locator("#forfeit")).to_contain_text("<b>dropped</b> the cards")
    expect(page.locator("#where")).to_contain_text("Deal 2")
    page.keyboard.press("Escape")
    expect(page.locator("#list a").first).to_be_focused()


def test_on_a_phone_in_the_dark(run, visit):
    for address in ("", "#game=0&step=3"):
        page = visit(run.page, address)
        page.set_viewport_size({"width": 360, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    paper = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(paper)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(paper) != light


def test_one_games_page(run, visit):
    run("replay", "run", 3, "--out", "three.html")
    page = visit(run.folder / "three.html")
    expect(page.locator("#replay-facts")).to_contain_text("Game 3 ")
    page.click("#mirror")
    expect(page.locator("#replay-facts")).to_contain_text("Game 2 ")
    assert "not a page" in run("replay", "run", 3, "--out", "run/games.jsonl", status=2).stderr


def test_names_are_text(arena, visit):
    markup = AWKWARD_NAMES[1]
    games = [
        played(n, players=[name, "plain"], variant=markup) for n, name in enumerate(AWKWARD_NAMES)
    ]
    arena("report", write_log(arena.folder / "run", games), "--out", "page.html")
    page = visit(arena.folder / "page.html")
    expect(page.locator(".standings").get_by_text(markup)).to_have_count(1)
    page.click("#open-1")
    expect(page.locator("#replay-title")).to_have_text(f"{markup} against plain")
    expect(page.locator("img")).to_have_count(0)


def test_100_000_games_stay_under_10_mb_and_embed_what_matters(arena, visit):
    rules = Rules(target=1, tie="draw")
    stock = sorted(
        (played(seed, rules) for seed in range(60)), key=lambda g: abs(g["score"][0] - 6)
    )
    mild, lopsided = stock[20], stock[-1]
    forfeit = mild | {"winner": 1, "fault": {"seat": 0, "kind": "memory", "detail": "too much"}}
    special = {77_777: forfeit, 88_888: lopsided}
    games = (
        special.get(n, mild) | {"id": n, "pair": n // 2, "players": ["a", "b"][:: 1 - 2 * (n % 2)]}
        for n in range(100_000)
    )
    arena("report", write_log(arena.folder / "run", games))
    report = arena.folder / "run/report.html"
    assert report.stat().st_size < 10**7
    page = visit(report)
    expect(page.locator("#embeds")).to_contain_text(
        "of the 100,000 games: forfeits, the most lopsided"
    )
    for game in (77_776, 77_777, 88_888, 88_889):
        expect(page.locator(f"#frames-{game}")).to_have_count(1)
    page.uncheck("#embedded")
    expect(page.locator("#shown")).to_contain_text("of 100,000")


def test_groups_a_bracket_and_placings(arena, visit):
    bots = ["counter", "greedy", *({"name": name, "bot": "random"} for name in "abcd")]
    stages = [{"groups": 2, "advance": 2}, {"schedule": "knockout", "third_place": True}]
    arena.play(bots, stages=stages, games=6)
    placings = [one["name"] for one in arena.json("leaderboard", "run")["placings"]]
    page = visit(arena.folder / arena("report", "run").stdout.strip())
    expect(page.locator("#placings li")).to_have_text(placings)
    expect(page.locator(".stage h3")).to_have_text(["semi-final", "final", "third place"])
    expect(page.locator(".round:last-child .winner bdi")).to_have_text(placings[0])
    expect(page.locator(".stage td", has_text="advances")).to_have_count(4)
    expect(page.locator(".standings thead")).not_to_contain_text("Won")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
