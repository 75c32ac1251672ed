"""The replay, in a real browser."""

import itertools
import re

import pytest

import arena as api
from arena import Card, Rules
from arena.log.reading import GameLog
from arena.log.records import replay
from tests.support.browser import assert_legible, labels, spoken
from tests.support.games import (
    AWKWARD_NAMES,
    EVERY_COMBINATION,
    LONG_NAMES,
    forfeited,
    played,
    random_walk,
    write_log,
)

pytestmark = pytest.mark.slow

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.mark.parametrize("number", [0, 6], ids=["classic", "two trumps"])
def test_a_replay_shows_what_the_log_holds(run, visit, screen, number):
    game, page = run.log[number], visit(run.page, f"#game={number}", screen)
    deal = game["deals"][0]
    assert len(deal["trumps"]) == 1 + bool(number)
    assert labels(page, "#near .piles") == spoken(" ".join(deal["piles"][0]))
    for index, logged in enumerate(deal["rounds"]):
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
            assert labels(page, "#trump") == spoken(f"2{deal['trumps'][-(index // 2)]}")
            expect(page.locator("#trick .taker")).to_have_count(1)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#where")).to_contain_text("Deal 2")
    page.keyboard.press("End")
    expect(page.locator(".score")).to_have_text(list(map(str, game["score"][::-1])))
    expect(page.locator("#caption")).to_contain_text("greedy wins")


def test_every_step_under_every_rule_is_the_engines(arena, visit):
    games = [played(n, rules, variant=f"v{n}") for n, rules in enumerate(EVERY_COMBINATION[::7])]
    page = visit(api.write_report(write_log(arena.folder / "run", games), public=False).absolute())
    for game in GameLog(arena.folder / "run"):
        wanted, trump, seat = [], None, None
        for state, move in replay(game):
            shown = str(move) if isinstance(move, Card) else move
            seat, trump = (state.leader, state.trump) if move is None else (seat, trump)
            wanted.append([seat, shown, trump, list(state.scores)])
            seat, trump = state.turn, state.trump
        script = """async id => (await source.game(id)).deals.flatMap(deal => deal.steps)
            .map(step => [step.seat, step.card ?? step.pile ?? null, step.trump, step.score])"""
        assert page.evaluate(script, game.id) == wanted
        script = """async id => { const game = await source.game(id);
            return game.deals.flatMap(deal =>
                deal.steps.flatMap((_, at) => positionAfter(game, deal, at)?.text ?? [])) }"""
        positions = [api.format_position(view) for view, _ in game.decisions()]
        assert page.evaluate(script, game.id) == positions


def test_the_position_is_shown_at_a_fault_and_not_of_hidden_cards(arena, visit):
    *_, state = itertools.islice(random_walk(Rules(), 0), 12)
    game = forfeited(0, 11)
    report = api.write_report(write_log(arena.folder / "run", [game]), public=False).absolute()
    page = visit(report, "#game=0&deal=last&step=last")
    expect(page.locator("#line")).to_have_value(api.format_position(state.view(state.turn)))
    page.select_option("#seen-by", str(1 - state.turn))
    expect(page.locator("#line")).to_have_value("")


def test_no_position_is_shown_at_a_fault_on_the_other_bots_turn(arena, visit):
    game = forfeited(0, 11)
    game |= {"winner": game["fault"]["seat"], "fault": game["fault"] | {"seat": game["winner"]}}
    report = api.write_report(write_log(arena.folder / "run", [game])).absolute()
    page = visit(report, "#game=0&deal=last&step=last")
    expect(page.locator("#caption")).to_contain_text("during the other bot's turn")
    expect(page.locator("#line")).to_have_value("")


def test_each_example_of_a_difference_opens_at_its_position(arena, visit, screen):
    arena.play([{"name": AWKWARD_NAMES[1], "bot": "greedy"}, "counter"], games=4, sandbox="none")
    found = arena.json("differences", "run", "--out", "page.html")
    rows = [row for row in found["decisions"] if row["round"]]
    page = visit(arena.folder / "page.html", "", screen)
    assert_legible(page)
    expect(page.locator("li")).to_have_count(sum(len(row["examples"]) for row in rows))
    example = min(rows, key=lambda row: row["contribution"]["value"])["examples"][0]
    page.locator("li a").first.click()
    expect(page.locator("#line")).to_have_value(example["position"])
    page.click("#mirror")
    expect(page.locator("#replay-facts")).to_contain_text(f"Game {example['mirror']} ")
    page.click("#leave")
    expect(page.locator("#differences")).to_be_visible()
    page.get_by_text("the other game").first.click()
    expect(page.locator("#replay-facts")).to_contain_text(f"Game {example['mirror']} ")
    same_but_for_the_score = re.escape(example["position"].partition(" score=")[0])
    expect(page.locator("#line")).to_have_value(re.compile(same_but_for_the_score))


def test_a_fault_has_a_step_of_its_own(arena, visit, screen):
    rules = Rules(trump_change=True)
    games = [forfeited(moves, moves, "held AS KS", rules=rules) for moves in (0, 2, 16, 33)]
    report = api.write_report(write_log(arena.folder / "run", games), public=False).absolute()
    game = games[2]
    name, trumps = game["players"][game["fault"]["seat"]], game["deals"][0]["trumps"]
    page = visit(report, f"#game=16&step=16&seat={game['winner']}", screen)
    expect(page.locator("#caption")).to_contain_text("takes the trick")
    assert labels(page, "#trump") == spoken(f"2{trumps[0]}")
    assert "held AS KS" not in page.text_content("#replay")
    page.get_by_text("Go to the fault").click()
    expect(page.locator("#caption")).to_contain_text(
        f"{name} forfeits in deal 1, round 3, while choosing a pile: crash."
    )
    assert (labels(page, "#trump"), labels(page, ".hand")) == (spoken(f"2{trumps[1]}"), [])
    expect(page.locator("#where")).to_contain_text("Round 3")
    expect(page.locator("#forfeit pre")).to_have_text("held AS KS")
    for number, place in {0: "at the start", 2: "while leading", 33: "deal 2, round 1"}.items():
        page.goto(f"{report.as_uri()}#game={number}&deal=last&step=last")
        expect(page.locator("#caption")).to_contain_text(place)


def test_the_mirror_follows_the_bot_and_back_returns(run, visit, screen):
    page = visit(run.page, "#game=0", screen)
    page.select_option("#deal", "2")
    piles = labels(page, "#near .piles")
    page.keyboard.press("m")
    expect(page.locator("#replay-title")).to_have_text("random against greedy")
    expect(page.locator("#near .plate bdi")).to_have_text("greedy")
    assert labels(page, "#far .piles") == piles
    page.select_option("#seen-by", label="random's")
    for key in ["]", "[", *["ArrowRight"] * 3, "ArrowLeft"]:
        page.keyboard.press(key)
    felt = page.inner_html(".felt")
    page.click("#mirror")
    expect(page.locator("#replay-title")).to_have_text("greedy against random")
    expect(page.locator("#near .plate bdi")).to_have_text("random")
    assert set(labels(page, "#far")) == {"hidden card"}
    assert "hidden card" not in labels(page, "#near")
    page.go_back()
    expect(page.locator("#replay-title")).to_have_text("random against greedy")
    assert page.inner_html(".felt") == felt
    page.click("#link")
    expect(page.locator("#said")).to_have_text("The link is copied.")
    link = page.evaluate("navigator.clipboard.readText()")
    assert link == f"{run.page.as_uri()}#game=1&deal=3&step=2&seat=0"
    assert visit(run.page, link[link.index("#") :]).inner_html(".felt") == felt


def test_the_header_names_each_score_and_the_mirror_says_that_it_is_shorter(arena, visit):
    whole = next(game for game in map(played, range(20)) if game["winner"] == 1)
    cut = forfeited(whole["id"], 5, players=["b", "a"])
    games = [whole | {"id": 0, "pair": 0}, cut | {"id": 1, "pair": 0}]
    page = visit(
        api.write_report(write_log(arena.folder / "run", games)).absolute(), "#game=0&deal=3"
    )
    expect(page.locator("#replay-facts")).to_contain_text(
        "b wins · a {}, b {}".format(*whole["score"])
    )
    page.click("#mirror")
    expect(page.locator("#said")).to_contain_text("ended before deal 3. This is deal 1")
    page.click("#mirror")
    expect(page.locator("#replay-facts")).to_contain_text("Game 0 ")
    expect(page.locator("#said")).to_be_empty()


def test_the_buttons_are_on_the_first_screen_and_stay_still(arena, visit, screen):
    game = forfeited(1, 45, "long\n" * 50, players=LONG_NAMES[:2])
    report = api.write_report(write_log(arena.folder / "run", [game]), public=False).absolute()
    page, places = visit(report, "#game=1", screen), set()
    expect(page.locator("#forward")).to_be_in_viewport(ratio=1)
    for step in range(48):
        places.add(str(page.locator("#forward").bounding_box()))
        page.keyboard.press("ArrowRight")
        if step in (20, 47):
            assert_legible(page)
    expect(page.locator("#caption")).to_contain_text("forfeits")
    assert len(places) == 1


def test_by_keyboard_to_a_forfeit_and_back(run, visit):
    page = visit(run.page)
    page.select_option("#outcome", "forfeit")
    page.focus("#variant")
    for _ in range(20):
        if not page.evaluate("document.activeElement.matches('#list a')"):
            page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#forfeit")).to_contain_text("clumsy forfeits: crash, in deal 2")
    expect(page.locator("#forfeit")).to_contain_text("<b>dropped</b> the cards")
    page.keyboard.press("Escape")
    expect(page.locator("#list a").first).to_be_focused()


def test_one_games_page(run, visit):
    run("replay", "run", 3, "--out", "three.html")
    page = visit(run.folder / "three.html")
    expect(page.locator("#replay-facts")).to_contain_text("Game 3 ")
    page.click("#mirror")
    expect(page.locator("#replay-facts")).to_contain_text("Game 2 ")
    page.go_back()
    expect(page.locator("#replay-facts")).to_contain_text("Game 3 ")
    assert "part of a run" in run("replay", "run", 3, "--out", "run/games.jsonl", status=2).stderr
