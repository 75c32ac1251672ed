"""Presenting a final in a lecture hall."""

import pytest

from tests.support.browser import LEGIBILITY
from tests.support.server import Site, new_code

pytestmark = pytest.mark.slow

HALL = {"width": 1024, "height": 768}
LONG = "Wwwwww and the very long name of a team"
# What does not fit, and the smallest name or figure against the screen's height.
FIT = """() => {
  const shown = [...document.querySelectorAll("main :is(h1, h2, bdi, b, .score, .card, #caption)")]
    .filter((node) => node.checkVisibility());
  const bottom = document.querySelector("footer").getBoundingClientRect().top + 1;
  const outside = shown.filter((node) => { const box = node.getBoundingClientRect();
    return box.top < 0 || box.left < 0 || box.right > innerWidth || box.bottom > bottom; });
  return [outside.map((node) => node.outerHTML),
    Math.min(...shown.map((node) => parseFloat(getComputedStyle(node).fontSize))) / innerHeight];
}"""


def played_final(arena, count, final):
    bots = [{"name": f"<i>{number}", "bot": "random"} for number in range(count - 3)]
    best = [{"name": f"{LONG} {bot}", "bot": bot} for bot in ("counter", "greedy")]
    site = Site(arena, bots=[*best, *bots], contest={"final": final}, name=f"{LONG}, {LONG}")
    entrant = site.join(LONG)
    entrant.upload(new_code("print('PRIVATE WORDS')"))
    site.organiser.get("/organiser/show", 404)
    site.move_final("start", final="played")
    return site, entrant, site.organiser.get("/api/v1/leaderboard", run="final").json()


def present(site, open_site):
    """Go through the show by keyboard. Return its page, and each scene's heading and names."""
    open_site.context.clock.install()
    page = open_site("/organiser", HALL, site.organiser)
    page.click("text=Present it")
    page.wait_for_selector(".title")
    page.emulate_media(reduced_motion="reduce")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    assert "PRIVATE WORDS" not in page.content()
    assert page.evaluate(FIT)[0] == []
    page.keyboard.press("f")
    page.wait_for_selector(":fullscreen")
    scenes = []
    while not page.is_visible("text=Publish it"):
        page.keyboard.press("Space")
        if page.is_visible("#stage"):
            watch_game(page, whole=not any("game" in heading for heading, _ in scenes))
        for screen in ({"width": 1920, "height": 1080}, HALL):
            page.evaluate("document.fullscreenElement && document.exitFullscreen()")
            page.set_viewport_size(screen)
            page.evaluate("dispatchEvent(new Event('resize'))")
            outside, smallest = page.evaluate(FIT)
            assert (outside, smallest > 1 / 40) == ([], True)
        assert page.evaluate(LEGIBILITY)[0][0] >= 4.5
        names = page.locator(".scene:visible bdi, .felt:visible bdi").all_inner_texts()
        scenes.append((page.text_content(".scene:visible h2"), names))
    return page, scenes


def watch_game(page, whole):
    def moves_in(ms):
        before = page.evaluate("show.step")
        page.clock.run_for(ms)
        return page.evaluate("show.step") - before

    if whole:
        assert moves_in(1100) == 4
        page.keyboard.press("p")
        assert moves_in(5000) == 0
        page.keyboard.press("-")
        page.keyboard.press("p")
        assert moves_in(2600) == 3  # a finished trick stays for twice as long
        page.clock.run_for(120_000)
    else:
        assert "–" not in page.inner_text("#caption")
        page.keyboard.press("ArrowRight")
    assert "–" in page.inner_text("#caption")


def publish(site, entrant, page):
    for visitor in (site.stranger, entrant):
        visitor.get("/api/v1/leaderboard", 404, run="final")
        visitor.get("/data/replays/0", 404, run="final")
        assert "hidden until" in visitor.read("/final")
    page.click("text=Publish it")
    page.wait_for_selector("text=It is published")
    assert site.stranger.api("/leaderboard", run="final")["standings"]
    site.stop()


def test_the_places_from_last_to_first(arena, open_site):
    site, entrant, board = played_final(arena, 13, {"games": 4})
    order = [row["name"] for row in board["standings"]]
    page, scenes = present(site, open_site)
    revealed = []
    for heading, names in scenes[:-2]:
        if heading == "The places":
            new = [name for name in names if name not in revealed]
            assert len(new) == 1 or len(revealed) < 3
            revealed = new + revealed
        else:
            assert sorted(names) == sorted(order[: -len(revealed)][-2:])
    assert revealed == order[1:]
    games = [heading.partition(":")[0] for heading, _ in scenes if "game" in heading]
    assert games == ["For third place", "For first place"]
    assert scenes[-2:] == [("The winner", order[:1]), ("The result", order[:8])]
    page.keyboard.press("ArrowLeft")
    page.reload()
    assert page.inner_text("h1:visible") == order[0]
    page.keyboard.press("PageDown")
    publish(site, entrant, page)


def test_a_bracket_round_by_round(arena, open_site):
    stages = [
        {"name": "league", "games": 2, "advance": 10},
        {"name": "cup", "schedule": "knockout", "games": 6, "third_place": True},
    ]
    site, entrant, board = played_final(arena, 12, {"stages": stages})
    order, bracket = [one["name"] for one in board["placings"]], board["stages"][1]["groups"][0]
    page, scenes = present(site, open_site)
    assert [heading.partition(" game")[0] for heading, _ in scenes] == [
        "Out before the knockout",
        *["round of 16"] * 2,
        *["quarter-final"] * 2,
        *["semi-final:", "semi-final"] * 2,
        *["third place:", "third place", "final:", "The winner", "The result"],
    ]
    assert scenes[0][1] == order[10:]
    assert [scenes[at][1].count("?") for at in (3, 4, 6, 8)] == [6, 2, 1, 0]
    matches = {one["round"]: one for one in bracket["bracket"]}
    (heading, names), final = scenes[-3], matches["final"]
    assert sorted(names) == sorted(final["players"])
    assert heading.endswith(f" of {sum(final['wins'])}")  # so none of the league's
    assert [names for _, names in scenes[-2:]] == [[final["winner"]], order[:8]]
    publish(site, entrant, page)
