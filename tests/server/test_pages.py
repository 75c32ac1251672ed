"""The site in a real browser."""

import pytest

from tests.support.browser import SCREENS, assert_legible
from tests.support.server import PASSWORD, after_the_check, new_code

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>"


def upload(page, code):
    page.click("nav >> text=My bot")
    file = {"name": "bot.py", "mimeType": "text/x-python", "buffer": code.encode()}
    page.set_input_files("[type=file]", file)
    page.click("button:text-is('Upload')")
    page.wait_for_selector("#check[data-live=ended]")
    assert_legible(page)
    return page.inner_text("#check")


def test_a_participant_from_the_invitation_to_a_replay(site, open_site, screen):
    name = f"A rather long name on a {screen['width']} screen"
    board = open_site("/", screen)
    page = open_site(site.invitation.removeprefix(site.url), screen)
    assert_legible(page)
    page.fill("[name=name]", name)
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    assert MARKUP in upload(page, new_code(f"raise ValueError('{MARKUP}')"))
    assert f"{name}@1" in upload(page, new_code())
    board.wait_for_selector(f"#board >> text={name}")  # with no reload
    assert board.inner_text("h1") == "Spring <i>cup</i>"
    assert_legible(board)
    board.close()
    site.settle()

    upload(page, after_the_check(f"print('{MARKUP}'); raise ValueError('{MARKUP}')"))
    page.click("text=See how it does")
    page.wait_for_selector("#history title:text('@2')", state="attached")
    page.wait_for_selector("#faults")
    assert page.locator("#history .version").count() == 2
    assert MARKUP in page.inner_text("#faults")
    assert page.locator("#opponents tbody tr").count() > 0
    assert_legible(page)
    page.click("#faults a")
    page.wait_for_selector("#forfeit pre:has-text('Traceback')")
    assert MARKUP in page.inner_text("#forfeit")
    assert page.input_value("#line").startswith("trump=")
    assert_legible(page)
    page.keyboard.press("Escape")
    page.click("text=What it printed")
    assert MARKUP in page.inner_text("main")

    page.click("nav >> text=My bot")
    page.click("text=Switch to it")
    page.wait_for_selector("text=plays from now on")
    assert_legible(page)
    page.select_option("[name=opponent]", "random")
    page.click("text=Play a match")
    page.click("#list a")
    page.wait_for_selector("#player .card")
    page.goto(f"{site.url}/mine")
    assert page.input_value("[name=opponent]") == "random"

    page.goto(f"{site.url}/rules")
    assert "Monday, 2 March 2099 at 01:00" in page.inner_text("time").replace(" 1:00", " 01:00")
    for address in ("/rules", "/queue", "/account", "/final"):
        page.goto(site.url + address)
        assert_legible(page)


def test_the_practice_form_keeps_its_choice_as_the_page_refreshes(site, open_site):
    participant = site.join()
    participant.upload()
    participant.send(new_code(top="time.sleep(1)"))
    page = open_site("/mine", SCREENS["desktop"], participant)
    page.select_option("[name=opponent]", "random")
    page.wait_for_selector(f"option[value='{participant.name}@1']", state="attached")
    assert page.input_value("[name=opponent]") == "random"


def test_going_back_shows_the_present_version(site, open_site):
    participant = site.join()
    page = open_site("/mine", SCREENS["desktop"], participant)
    upload(page, new_code())
    page.go_back()
    page.wait_for_selector("#own-state:has-text('is your current version')", timeout=20_000)
    assert "19 uploads left" in page.inner_text("#upload-terms")


def test_the_organisers_page(site, open_site):
    site.join().upload(new_code(f"raise ValueError('{MARKUP}')"), status="refused")
    for screen in SCREENS.values():
        page = open_site("/organiser", screen, site.organiser)
        assert MARKUP in page.inner_text("main")
        assert page.input_value(".copyable input") == site.invitation
        assert_legible(page)
    site.settle()
    page.click("text=Pause play")
    # The second half of a slow double click lands on the next page's button.
    page.hover("text=Resume play")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.reload()
    page.click("text=Resume play")
    site.join().upload()
    site.settle()
    with page.expect_download() as download:
        page.click("button:text-is('Public report')")
        page.wait_for_selector("#job[data-live=ended]")
    assert "Padan Arena" in download.value.path().read_text()
