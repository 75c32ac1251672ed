"""The report's tables and its address, in a real browser."""

import pytest

import arena as api
from arena import Rules
from tests.support.browser import SCREENS, assert_legible
from tests.support.games import AWKWARD_NAMES, LONG_NAMES, forfeited, played, round_robin, write_log
from tests.support.workspace import SHORT

pytestmark = pytest.mark.slow

expect = pytest.importorskip("playwright.sync_api").expect


def test_the_leaderboard_heat_map_and_filters(run, visit):
    page = visit(run.page)
    expect(page.locator(".standings:visible tbody a")).to_have_text(["greedy", "random", "clumsy"])
    expect(page.locator(".range:visible")).to_have_count(3)
    expect(page.get_by_role("cell", name="24 crash")).to_be_visible()
    expect(page.locator("#shown")).to_contain_text("of 36")
    page.select_option("#variant", label="two-trumps")
    expect(page.get_by_role("cell", name="12 crash")).to_be_visible()
    page.select_option("#outcome", "forfeit")
    expect(page.locator("#list tbody tr")).to_have_count(12)
    expect(page.locator("#list tbody tr").first).to_contain_text("in deal 2, round 1, while")
    expect(page.locator("#list tbody tr").first).to_contain_text("AssertionError: <b>dropped")
    page.get_by_label("random against greedy: won 0, lost 6").click()
    expect(page.locator("#list tbody tr")).to_have_count(6)
    page.select_option("#outcome", "won")
    expect(page.locator("#shown")).to_have_text("No such game was played")


def test_the_variant_and_the_filters_survive_reload_and_back(run, visit, screen):
    def shows(variant, bot, outcome, faults, games):
        for name, value in {"variant": variant, "bot": bot, "outcome": outcome}.items():
            expect(page.locator(f"#{name}")).to_have_value(value)
        expect(page.locator(".standings:visible .faults").last).to_have_text(faults)
        expect(page.get_by_label(f"clumsy against greedy: won 0, lost {games},")).to_have_count(1)

    page = visit(run.page, screen=screen)
    page.select_option("#variant", label="two-trumps")
    page.select_option("#bot", "random")
    page.select_option("#outcome", "lost")
    page.locator("#list a").first.scroll_into_view_if_needed()
    height = page.evaluate("scrollY")
    page.locator("#list a").first.click()
    expect(page.locator("#replay-facts")).to_contain_text("two-trumps")
    page.reload()
    for leave in (page.go_back, page.reload):
        leave()
        shows("two-trumps", "random", "lost", "12 crash", 6)
        expect(page.locator("#shown")).to_have_text("1–6 of 6")
        assert page.evaluate("scrollY") == height > 0
    for name, value in {"outcome": "any", "bot": "", "variant": "All variants"}.items():
        page.go_back()
        expect(page.locator(f"#{name}")).to_have_value(value)
    shows("All variants", "", "any", "24 crash", 12)
    expect(page.locator("#shown")).to_have_text("1–16 of 36")


@pytest.mark.parametrize(
    ("address", "says"),
    [
        ("#game=999", "This page has no game 999."),
        ("#game=<b>", "This page has no game <b>."),
        ("#bot=nobody&outcome=won", "This report has no bot named “nobody”."),
        ("#entrant=nobody&variant=x&page=-1", "This report has no variant named “x”."),
    ],
)
def test_a_link_to_what_the_page_lacks_says_so(run, visit, address, says):
    expect(visit(run.page, address).get_by_role("alert")).to_contain_text(says)


def test_a_bots_own_page(run, visit, screen):
    page = visit(run.page, "#variant=classic", screen)
    page.fill("#search", "zzz")
    expect(page.locator("#not-found")).to_be_visible()
    page.fill("#search", "CLÜM")
    expect(page.locator(".standings:visible tbody tr:visible")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator("#bot-name")).to_have_text("clumsy")
    expect(page.locator(".figures dd").first).to_have_text("3 of 3")
    expect(page.locator("#faults tbody td")).to_contain_text(["12", "crash AssertionError: <b>"])
    expect(page.locator("#opponents tbody th")).to_have_text(["greedy", "random"])
    expect(page.locator("#games")).to_have_text("Its losses")
    expect(page.locator("#shown")).to_have_text("1–12 of 12")
    assert_legible(page)
    page.get_by_label("6 lost against random").click()
    expect(page.locator("#shown")).to_have_text("1–6 of 6")
    page.locator("#list a").nth(0).click()
    expect(page.locator("#near .plate bdi")).to_have_text("clumsy")
    page.click("#leave")
    expect(page.locator("#opponent")).to_have_value("random")


def test_thirty_long_names(arena, visit, screen):
    rules = Rules(target=1, tie="draw")
    stock = [*(played(seed, rules) for seed in range(9)), forfeited(9, 5, rules=rules)]
    run = write_log(arena.folder / "run", round_robin(LONG_NAMES, 2, {"short": stock}))
    page = visit(api.write_report(run, public=False).absolute(), screen=screen)
    assert sorted(page.locator(".standings bdi").all_inner_texts()) == sorted(LONG_NAMES)
    expect(page.get_by_text("counts each draw as half a win")).to_be_visible()
    assert_legible(page)
    is_whole = """name => {
        const [own, cell] = [name, name.closest("th")].map(one => one.getBoundingClientRect());
        return ["top", "left"].every(side => own[side] >= cell[side] - 1)
            && ["bottom", "right"].every(side => own[side] <= cell[side] + 1);
    }"""
    assert page.locator("th bdi").evaluate_all(f"names => names.every({is_whole})")
    assert page.locator("[data-view]").evaluate("one => one.scrollWidth <= one.clientWidth")
    page.locator("#heat-frame").scroll_into_view_if_needed()
    page.locator("#heat-frame").evaluate("frame => frame.scrollTo(9999, 9999)")
    for name in ("thead th", "tbody th", "tbody td"):
        expect(page.locator(f"#heat {name}").last).to_be_in_viewport(ratio=0.95)
    page.locator("#heat td a").last.click()
    expect(page.locator("#shown")).to_have_text("1–2 of 2")
    expect(page.locator("#shown")).to_be_in_viewport()


def test_names_are_text(arena, visit):
    markup = AWKWARD_NAMES[1]
    games = [
        played(n, players=[name, "plain"], variant=markup) for n, name in enumerate(AWKWARD_NAMES)
    ]
    arena("report", write_log(arena.folder / "run", games), "--private", "--out", "page.html")
    page = visit(arena.folder / "page.html")
    expect(page.locator(".standings").get_by_text(markup)).to_have_count(1)
    for row in range(len(AWKWARD_NAMES) + 1):
        name = page.locator(".standings a").nth(row).text_content()
        page.locator(".standings a").nth(row).click()
        expect(page.locator("#bot-name")).to_have_text(name)
        page.go_back()
    page.click("#open-1")
    expect(page.locator("#replay-title")).to_have_text(f"{markup} against plain")
    expect(page.locator("img")).to_have_count(0)


def test_several_runs_make_one_report(arena, visit):
    first = [played(n, players=["a", "b"]) for n in range(3)]
    second = [played(10 + n, id=n, players=["a", "c"]) for n in range(2)]
    write_log(arena.folder / "week-1", first)
    write_log(arena.folder / "week-2", [*second, first[2]])
    done = arena("report", "week-1", "week-2")
    assert done.stdout == "week-2/combined-report.html\n"
    page = visit(arena.folder / done.stdout.strip())
    expect(page.locator("#shown")).to_have_text("1–5 of 5")
    expect(page.locator("#overview")).not_to_contain_text("cannot be compared")
    page.click("#open-2-1")
    page.reload()
    expect(page.locator("#replay-facts")).to_contain_text("Game 1 of week-2")
    page.keyboard.press("End")
    expect(page.locator(".score")).to_have_text(list(map(str, second[1]["score"][::-1])))


def test_a_report_says_when_its_runs_cannot_be_compared(arena, visit):
    arena.play(["greedy", "random"], out="week-1", variants=SHORT)
    others = [{"bot": "counter", "name": "<b>c</b>"}, arena.bot("mine")]
    arena.play(others, out="week-2", variants=SHORT, limits={"move_ms": 777})
    page = visit(arena.folder / arena("report", "week-1", "week-2").stdout.strip())
    unlinked, limits = page.locator("#overview .refusal").all_inner_texts()
    assert "groups of bots: (<b>c</b> and mine) and (greedy and random)" in unlinked
    assert "different limits" in limits
    page.click(".standings >> text=greedy")
    expect(page.locator("#bot-page")).to_contain_text(unlinked)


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
    page.set_viewport_size(SCREENS["phone"])
    assert_legible(page)
    page.goto(f"{page.url}#entrant={placings[2]}")
    expect(page.locator(".figures div").first).to_have_text("Final placing3")
