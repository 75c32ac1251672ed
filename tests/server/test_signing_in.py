"""Links, passwords, tokens, cookies and forms, as people use them."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor
from time import time
from urllib.parse import urlsplit

import pytest

from tests.support.server import PASSWORD, Site, Visitor, new_code, text_of

pytestmark = pytest.mark.slow

OTHER = "quite another password"


def days_signed_in(visitor):
    (cookie,) = (one for one in visitor.session.cookies if one.name.endswith("session"))
    return round((cookie.expires - time()) / 86400)


def test_an_organiser_gets_back_in_while_the_server_runs(arena, site):
    assert "No server has used" in arena("serve", "--link", status=2).stderr
    own = Site(arena, bots=[])
    organiser = own.organiser
    assert days_signed_in(organiser) == 365
    organiser.post("/account/password", password=PASSWORD)
    assert days_signed_in(organiser) == 14
    organiser.post("/account/password", 403, password=OTHER)
    refusal = own.stranger.get(urlsplit(own.organiser_link).path, 403)
    assert "arena serve --link" in text_of(refusal)

    for visitor, password in ((organiser, OTHER), (Visitor(own), f"yet {OTHER}")):
        link = arena("serve", "--link").stdout.strip()
        visitor.get(link.removeprefix(own.url), 303)
        assert 'name="old"' not in visitor.get("/account").text
        visitor.post("/account/password", password=password)
        Visitor(own, "organiser").sign_in(password).get("/organiser")

    # Two contests on one host, in one browser.
    here, there = own.join("ann"), site.join()
    there.session = here.session
    token = here.form_token()
    there.sign_in().post("/account/password", old=PASSWORD, password=OTHER)
    assert "password is set" not in here.read("/mine")
    here.post("/account/tokens", 200, csrfmiddlewaretoken=token)
    assert "password is set" in there.read("/mine")
    own.stop()


def twice(visitor, path, status=303, files=None, **fields):
    """Send one page's form twice at once, with the cookies that it had. The last answer counts."""
    fields["csrfmiddlewaretoken"] = visitor.form_token()
    clicks = [Visitor(visitor.site), Visitor(visitor.site)]
    for click in clicks:
        click.session.cookies.update(visitor.session.cookies)
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(
            lambda one: one.ask("POST", path, status, data=fields, files=files), clicks
        )
    # The first answer's cookies may also have come before the second click.
    third = clicks[0].ask("POST", path, status, data=fields, files=files)
    assert len({(one.text, one.headers.get("Location")) for one in (first, second, third)}) == 1
    visitor.session = clicks[1].session
    return fields


def test_a_double_click_does_its_job_once(site):
    participant = Visitor(site, "Quick Fingers")
    sent = twice(participant, "/join", name=participant.name, password=PASSWORD, invite=site.invite)
    stranger = Visitor(site)
    stranger.form_token()
    stranger.ask("POST", "/join", 403, data=sent)
    twice(participant, "/uploads", files={"file": ("bot.py", new_code())})
    site.settle()
    twice(participant, "/practice", opponent="greedy")
    assert re.search("19 uploads left.*You have 19 left", participant.read("/mine"))
    twice(participant, "/account/tokens", 200)
    (revoke,) = re.findall(r"/account/tokens/\d+/revoke", participant.get("/account").text)
    twice(participant, revoke)
    twice(participant, "/account/password", old=PASSWORD, password=OTHER)
    twice(participant, "/sign-out")
    twice(participant, "/sign-in", name=participant.name, password=OTHER)
    twice(participant, site.reset_link(participant), password=PASSWORD)
    participant.get("/mine")


def test_each_link_says_what_became_of_it(site):
    participant = site.join()
    invitation = site.invitation.removeprefix(site.url)
    assert f"You have joined already, as {participant.name}" in participant.read(invitation)
    assert "can sign in" in site.try_to_join(participant.name, status=409)["error"]

    other_tab = {"name": participant.name, "password": PASSWORD}
    other_tab["csrfmiddlewaretoken"] = participant.form_token()
    participant.sign_in().post("/sign-in", **other_tab)
    assert "signed in already" in participant.read("/account")

    replaced = site.reset_link(participant)
    assert "a link from the organiser" in text_of(
        participant.post("/sign-in", 403, name=participant.name)
    )
    page = site.change_participant(participant, "reset").headers["Location"]
    link, _ = (re.search(r'/reset/[^"]+', site.organiser.get(page).text)[0] for _ in range(2))
    assert "a newer one has replaced it" in text_of(participant.get(replaced, 403))
    assert "not a whole link" in text_of(participant.get(link[:-3], 403))
    participant.get(link)
    participant.post(link, password=OTHER)
    assert "has been used, and a new password is set" in text_of(participant.get(link, 403))
    assert "They have chosen a password" in site.organiser.read(page)
    participant.sign_in(OTHER)


def test_a_token_that_fails_says_why(site):
    def error(token):
        return Visitor(site, token=token).get("/api/v1/status", 401).json()["error"]

    participant = site.join()
    assert "was not copied whole" in error(participant.token[:-1])
    second = re.search('"(padan_.+?)"', participant.post("/account/tokens", 200).text)[1]
    revoke = re.search(r"/account/tokens/\d+/revoke", participant.get("/account").text)[0]
    participant.post(revoke)
    participant.post(revoke)
    assert "was revoked on the account's page" in error(second)
    assert revoke not in participant.get("/account").text
    site.reset_link(participant)
    assert "was revoked when the organiser reset" in error(participant.token)

    arena, command = site.workspace, ("submit", site.workspace.bot("any"), "--to", site.url)
    for token, status, said in ((second, 1, "is ARENA_TOKEN's"), ("padan_a b", 2, "holds a space")):
        arena.env["ARENA_TOKEN"] = token
        assert said in arena(*command, status=status).stderr
    del arena.env["ARENA_TOKEN"]


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="this machine has no IPv6")
def test_an_address_that_is_mapped_into_ipv6_counts_as_itself(arena):
    site = Site(arena, "--host", "::ffff:127.0.0.1", "--url", "http://localhost", bots=[])

    def guess(address, status):
        credentials, headers = {"name": "ann", "password": "x"}, {"X-Forwarded-For": address}
        site.stranger.ask("POST", "/api/v1/tokens", status, json=credentials, headers=headers)

    for address in ("192.0.2.1", "::ffff:192.0.2.1", "::ffff:c000:201", "[::ffff:192.0.2.1]:80"):
        guess(address, 401)
    guess("192.0.2.9, 192.0.2.1", 401)
    guess("::ffff:192.0.2.1", 429)
    guess("::ffff:192.0.2.2", 401)
    guess("no address", 401)
    for host in range(1, 7):  # one subscriber has a whole /64
        guess(f"2001:db8::{host}", 401 if host <= 5 else 429)
    guess("2001:db8:0:1::1", 401)
    site.stop()


@pytest.mark.parametrize(
    "request_start",
    [
        "HEAD / HTTP/1.1",
        "HEAD /api/v1/leaderboard HTTP/1.1",
        "HEAD /nothing HTTP/1.1",
        "HEAD / HTTP/1.1\r\nContent-Length: 99999999999",
    ],
)
def test_head_has_no_body(site, request_start):
    with socket.create_connection(site.listening, 30) as connection:
        connection.sendall(
            f"{request_start}\r\nHost: localhost\r\nConnection: close\r\n\r\n".encode()
        )
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert (bool(re.search(rb"Content-Length: [1-9]", head)), body) == (True, b"")
