"""Writing, trying and entering a bot in the browser."""

import io
import re
import zipfile

import pytest
import yaml

from tests.support.browser import NO_PAUSES, SCREENS, assert_legible, own_turn
from tests.support.server import PASSWORD, Site, Visitor, new_code, run_sql
from tests.support.workspace import wait_for

pytestmark = pytest.mark.slow

DESKTOP = SCREENS["desktop"]


def text_in(page):
    page.wait_for_selector("#code .ace_line")
    page.wait_for_function("() => !code.getReadOnly()")
    return page.evaluate("code.getValue()")


def type_at(page, line, text):
    text_in(page)
    page.evaluate(f"code.gotoLine({line}, 0); code.focus()")
    page.keyboard.insert_text(text)


def saved(page):
    page.wait_for_selector("#saved:text-is('Saved')")


def marked_line(page):
    page.wait_for_selector("#result button:has-text('Go to line')")
    return page.inner_text("#code .ace_gutter-cell.ace_error").strip()


def test_a_newcomer_from_the_invitation_to_the_ladder(site, open_site, screen):
    open_site.context.add_init_script(NO_PAUSES)
    name, page = f"new {screen['width']}", open_site(site.invitation.removeprefix(site.url), screen)
    page.fill("[name=name]", name)
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_selector(".pictures")
    assert "short: The game goes to 5 points," in page.inner_text("main")
    assert_legible(page)
    page.click("text=Play a game")
    page.click("text=Play a short game")
    while own_turn(page):
        page.keyboard.press("Enter")
        page.wait_for_function("() => !play.isAsking", polling=10)
    page.click("text=Write a bot")

    assert "class MyBot(Bot)" in text_in(page)
    assert page.locator("#code .ace_keyword").count() > 0
    assert_legible(page)
    type_at(page, 18, "        print('<b>é', view.legal[0], 1 / (len(view.tricks) - 4))\n")
    page.keyboard.press("Control+Enter")
    assert marked_line(page) == "18"
    assert "ZeroDivisionError" in page.inner_text("#result")
    assert_legible(page)
    page.click("text=Replay it")
    page.wait_for_selector("#forfeit pre:has-text('ZeroDivisionError')")
    assert page.locator("#prints pre:has-text('<b>é')").count() == 4
    page.locator("#prints button").first.click()
    assert "-0.25" in page.inner_text("#prints [aria-current]")
    assert_legible(page)
    page.click("#enter")
    page.wait_for_selector("#result h2:text('refused')")
    assert marked_line(page) == "18"

    page.evaluate("code.find('- 4'); code.focus()")
    page.keyboard.type("+ 4")
    page.wait_for_selector("#code .ace_error", state="detached")
    page.select_option("[name=opponent]", "random")
    page.click("#try")
    page.wait_for_selector("#result h2:text('of 10 against random')")
    won = page.locator("#tried a:text('Won')").count()
    assert page.inner_text("#result h2") == f"Won {won} of 10 against random"
    page.click("#tried a >> nth=1")
    page.wait_for_selector(f"#near .plate >> text={name}")
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.path().read_text("utf-8") == (text := text_in(page))
    page.click("#enter")
    page.wait_for_selector(f"#result h2:has-text('{name}@1')")
    page.click("text=See it on the ladder")
    assert site.settle()[name]["version"] == f"{name}@1"
    entrant = Visitor(site, name).sign_in()
    assert "You have 18 uploads left" in entrant.read("/mine")
    game = site.stranger.api("/games", bot=name)["games"][0]["id"]
    page.goto(f"{site.url}/#game={game}")
    page.wait_for_selector("#prints pre:has-text('<b>é')")
    page.goto(f"{site.url}/editor")
    assert text_in(page) == text


def test_no_draft_is_lost(site, open_site):
    author = site.join()
    first = open_site("/editor", DESKTOP, author)
    second = open_site("/editor", DESKTOP, author)
    starter = text_in(second)
    type_at(first, 1, "# first tab 𝄞\n")
    first.reload()  # before it could be sent
    assert text_in(first) == f"# first tab 𝄞\n{starter}"
    type_at(second, 1, "# second tab\n")
    second.wait_for_selector("#other-draft:has-text('You saved another draft')")
    saved(second)
    first.reload()
    assert text_in(first).startswith("# first tab")
    first.click("#open-other")
    first.wait_for_function("() => code.getValue().startsWith('# second tab')")

    first.evaluate("code.focus()")
    first.keyboard.insert_text("# an hour's work\n")
    first.keyboard.press("Control+a")
    first.keyboard.press("Delete")
    saved(first)
    first.reload()
    assert text_in(first) == ""
    first.select_option("#drafts", index=2)
    first.wait_for_function("() => code.getValue().includes('hour')")
    assert open_site.problems == []
    type_at(first, 1, "#" * 300_000)
    first.wait_for_selector("#unsaved:has-text('256 KB')")
    first.evaluate("code.selectAll(); code.onPaste('if 1:\\n\\tx\\u00a0= 1')")
    saved(first)
    assert text_in(first) == "if 1:\n    x = 1"

    open_site.context.clear_cookies(name=re.compile("session$"))
    type_at(second, 1, "# signed out\n")
    second.wait_for_selector("#unsaved:has-text('no longer signed in')")
    first.close()
    stranger = site.join()
    other = open_site("/sign-in", DESKTOP)
    for visitor in (stranger, author):
        other.fill("[name=name]", visitor.name)
        other.fill("[name=password]", PASSWORD)
        other.keyboard.press("Enter")
        other.wait_for_url("**/mine")
        second.evaluate("saveNow()")
        if visitor is stranger:
            assert "Someone else is signed in" in second.inner_text("#unsaved")
            other.goto(f"{site.url}/editor")
            assert text_in(other) == starter
            other.goto(f"{site.url}/account")
            other.click("text=Sign out")
            other.goto(f"{site.url}/sign-in")
    saved(second)
    assert stranger.get("/data/drafts").json()["drafts"] == []
    open_site.context.set_offline(True)
    type_at(second, 1, "# offline\n")
    second.wait_for_selector("#unsaved:has-text('cannot be reached')")
    second.close()
    open_site.context.set_offline(False)
    other.goto(f"{site.url}/editor")
    assert text_in(other) == f"# offline\n# signed out\n# second tab\n{starter}"
    assert other.evaluate("localStorage.length") == 0
    assert all("Failed to load resource" in text for text in open_site.problems)
    open_site.problems.clear()


def test_drafts_are_a_teams_own(arena):
    site = Site(arena, contest={"tries_per_day": 1})
    ann, bob, eve = site.join("ann"), site.join("bob"), site.join("eve")
    run_sql(site.home, "UPDATE server_account SET bot = 'ann' WHERE name = 'bob'")

    def texts(visitor):
        listed = visitor.get("/data/drafts").json()["drafts"]
        return [
            (one["author"], visitor.get(f"/data/drafts/{one['key']}").json()["text"])
            for one in listed
        ]

    key = ann.save_draft("later\r\n\0", edits=2)
    ann.save_draft("earlier", key, edits=1)
    bob.save_draft("over hers", key, edits=3, status=409)
    bob.save_draft("his")
    assert texts(ann) == [("bob", "his"), ("", "later\r\n\0")]
    assert texts(eve) == []
    for size in (256 * 1024 + 1, 2**20):
        assert "256 KB" in ann.send_code("/data/drafts", "x" * size, 413, key=key, edits=4)["error"]
    for number in range(101):
        eve.save_draft(str(number))
    assert len(eve.get("/data/drafts").json()["drafts"]) == 100
    ann.try_code(new_code())
    ann.send_code("/data/tries", new_code(), 429, opponent="greedy")
    site.change_participant(ann, "erase")
    wait_for(lambda: texts(bob) == [("", "his"), ("", "later\r\n\0")], every=0.2)
    site.stop()


@pytest.mark.parametrize(
    ("code", "where", "said"),
    [
        ("from arena import Bot\nclass A(Bot)\n", "error", 'File "bot.py", line 2'),
        ("import padan_bots.champion\n" + new_code(), "note", "reference bot at bot.py, line 1"),
        (new_code("__import__('pad' + 'an_bots.greedy')"), "error", "padan_bots"),
        (new_code("open(KEY_FILE)"), "error", "PermissionError"),
        (new_code("while True: pass"), "note", "line 5, in play_card: Do less work"),
        (new_code("input()"), "note", "bot.py, line 6: Remove input()"),
        (new_code(methods="def chose_pile(self, view): pass"), "note", "nothing calls chose_pile"),
    ],
    ids=["syntax", "reference", "hidden reference", "file", "endless", "input", "misspelt"],
)
def test_a_try_is_held_to_the_rules_of_an_upload(site, code, where, said):
    result = site.join().try_code(
        code.replace("KEY_FILE", repr(str(site.home / "server/secret-key")))
    )
    assert said in result[where]
    assert str(site.home / "server/jobs") not in str(result)
    assert len(result["games"]) <= 1 or not result["error"]


def test_a_try_shows_nothing_of_the_house_bot(arena):
    house = arena.bot("house", "print('HOUSE SECRET'); assert view.seat, 'HOUSE SECRET'")
    site = Site(arena, bots=[house], contest={"marks": [{"beat": "random", "points": 5}]})
    ann, bob = site.join(), site.join()
    bob.upload()
    ann.send_code("/data/tries", new_code(), 404, opponent=bob.name)
    result = ann.try_code(new_code("print('own')"), "house")
    assert [bool(game["fault"]) for game in result["games"]] == [False, True] * 5
    run, sent = f"try-{result['id']}", str(result)
    for game in (0, 1):
        sent += ann.get(f"/data/replays/{game}", run=run).text
        sent += ann.get(f"/api/v1/games/{game}", run=run).text
    assert ("own\\n" in sent, "SECRET" in sent) == (True, False)

    assert "Beat random5 points" in site.stranger.read("/start")
    kit = zipfile.ZipFile(io.BytesIO(site.stranger.get("/kits/python.zip").content))
    config = yaml.safe_load(kit.read("contest.yaml"))
    assert (config["limits"]["game_ms"], config["variants"][0]["target"]) == (30_000, 5)
    assert config["contest"]["marks"] == [{"beat": "random", "points": 5}]
    assert not any(b"HOUSE SECRET" in kit.read(name) for name in kit.namelist())
    site.stop()
