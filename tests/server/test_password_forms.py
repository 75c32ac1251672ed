"""A password manager can tell whose password each form takes. Only a whole Chromium checks that."""

import pytest

from tests.support.browser import SHELL, WHOLE, launched
from tests.support.server import PASSWORD

pytestmark = pytest.mark.slow

NAMES = "forms => forms.map(form => form.querySelector('[autocomplete=username]')?.value)"


@pytest.mark.parametrize("program", [SHELL, WHOLE], ids=["headless shell", "whole"])
def test_each_has_the_name_and_draws_no_hint(site, program):
    participant, hints = site.join(), []
    reset = site.reset_link(participant)
    with launched(program) as browser:
        page = browser.new_page()
        page.on("console", lambda message: hints.append(message.text))

        def names(address):
            page.goto(site.url + address, wait_until="networkidle")
            return page.locator("form:has([type=password])").evaluate_all(NAMES)

        assert names(site.invitation.removeprefix(site.url)) == names("/sign-in") == [""]
        assert names(reset) == [participant.name]
        page.fill("[name=password]", f"{PASSWORD} again")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert names("/account") == [participant.name]
    assert hints == []
