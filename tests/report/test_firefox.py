"""Firefox puts form controls back as they were, after Back and reload, whatever the address.

Playwright needs a Firefox of its own, so the installed one is driven by WebDriver BiDi.
"""

import json
import os
import re
import shutil

import pytest

from tests.support.workspace import wait_for

pytestmark = pytest.mark.slow

client = pytest.importorskip("websockets.sync.client")
FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
OFFLINE = 'user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);'
STATE = """["variant", "outcome"].map(id => byId(id).value).concat(
    document.querySelector("[data-view]:not([hidden]) tr:last-child .faults").innerText.trim(),
    byId(byId("replay").hidden ? "shown" : "caption").textContent).join(" | ")"""


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self.send("session.new", capabilities={})
        self._id = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self._socket.recv(60))
        assert answer["type"] == "success", answer
        return answer["result"]

    def go(self, command, **params):
        self.send(f"browsingContext.{command}", context=self._id, **params)

    def run(self, script):
        given = {"expression": script, "awaitPromise": True, "userActivation": True}
        result = self.send("script.evaluate", target={"context": self._id}, **given)
        assert result["type"] == "success", result
        return result["result"].get("value")

    def shows(self, *state):
        wait_for(lambda: self.run(STATE).startswith(" | ".join(state)), 20)


@pytest.fixture
def tab(arena):
    if not FIREFOX:
        pytest.skip("Firefox is not installed")
    profile = arena.write("profile/user.js", OFFLINE).parent
    words = "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"
    firefox = arena.start(*words, command=[FIREFOX], env={"HOME": os.fspath(profile)})
    address = wait_for(lambda: re.search(r"(ws://\S+)\n", firefox.errors.read_text()))[1]
    with client.connect(f"{address}/session", proxy=None, open_timeout=60) as socket:
        yield Tab(socket)


def test_back_and_reload(run, tab):
    whole = "All variants", "any", "24 crash", "1–16 of 36"
    filtered = "two-trumps", "forfeit", "12 crash"
    tab.go("navigate", url=run.page.as_uri(), wait="complete")
    for name, value in zip(("variant", "outcome"), filtered, strict=False):
        tab.run(
            f"byId('{name}').value = '{value}'; byId('{name}').dispatchEvent(new Event('change'))"
        )
    tab.go("reload", wait="complete")
    tab.shows(*filtered, "1–12 of 12")
    tab.run("document.querySelector('#list a').click()")
    tab.shows(*filtered, "clumsy forfeits")
    tab.run("byId('mirror').click()")
    tab.shows(*filtered, "Trump is")
    for state in ((*filtered, "clumsy forfeits"), (*filtered, "1–12 of 12")):
        tab.go("traverseHistory", delta=-1)
        tab.shows(*state)
    tab.go("traverseHistory", delta=-2)
    tab.shows(*whole)
    tab.go("reload", wait="complete")
    tab.shows(*whole)
