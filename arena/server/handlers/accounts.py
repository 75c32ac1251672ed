"""The pages for joining, signing in, passwords and tokens."""

import time
from typing import Any

from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.utils.http import url_has_allowed_host_and_scheme

from arena.server import accounts, course, names, responses
from arena.server.addresses import network_of
from arena.server.errors import Refusal
from arena.server.models import Account, Token
from arena.server.settings import MIN_PASSWORD_LENGTH

_HINTS = {"name_rule": names.RULE, "min_password": MIN_PASSWORD_LENGTH}
_LINK_USED_AT, _LINK_PROOF_SECONDS = "link_used_at", 3600
"""How long after using the printed link the organiser may replace a forgotten password."""
_PASSWORDLESS_SESSION = 365 * 86400


def join_page(request: HttpRequest, _: Account | None) -> HttpResponse:
    form = _join_form(request.GET.get("invite", ""))
    return responses.page(request, "join.html", problem="", name="", **form)


def join(request: HttpRequest, _: Account | None) -> HttpResponse:
    name, password, invite = (request.POST.get(key, "") for key in ("name", "password", "invite"))
    try:
        account = accounts.join(name, password, invite, network_of(request))
    except Refusal as refusal:
        return responses.refused(request, refusal, "join.html", name=name, **_join_form(invite))
    return _signed_in(request, account, own_page="/start")


def take_up_invitation(request: HttpRequest, account: Account) -> HttpResponse:
    person = _join_form(invite := request.POST.get("invite", ""))["person"]
    accounts.take_up_invitation(account, invite, has_team=bool(person and person.team))
    return responses.go_to(request, "/mine", "Your account now has your place on the roster.")


def _join_form(invite: str) -> dict[str, Any]:
    holder = accounts.holder_of(invite)
    person = course.people().get(holder.person) if holder else None
    return {"invite": invite, "holder": holder, "person": person, "hints": _HINTS}


def sign_in_page(request: HttpRequest, _: Account | None) -> HttpResponse:
    return responses.page(request, "sign-in.html", problem="", name="")


def sign_in(request: HttpRequest, _: Account | None) -> HttpResponse:
    name, password = (request.POST.get(key, "") for key in ("name", "password"))
    try:
        account = accounts.sign_in(name, password, network_of(request))
    except Refusal as refusal:
        return responses.refused(request, refusal, "sign-in.html", name=name)
    return _signed_in(request, account)


def sign_out(request: HttpRequest, _: Account) -> HttpResponse:
    auth.logout(request)
    return responses.go_to(request, "/")


def enter(request: HttpRequest, account: Account | None, key: str) -> HttpResponse:
    try:
        organiser = accounts.account_of_link(key, is_organiser=True)
    except Refusal as refusal:
        if account and account.is_organiser:
            return responses.go_to(request, "/organiser", f"You are signed in already. {refusal}")
        raise
    if request.method == "HEAD":  # a program that only looks a link over must not use it up
        return HttpResponse()
    response = _signed_in(request, organiser)
    request.session[_LINK_USED_AT] = time.time()
    if not organiser.has_usable_password():  # it has no other way back in
        request.session.set_expiry(_PASSWORDLESS_SESSION)
    return response


def reset_page(request: HttpRequest, _: Account | None, key: str) -> HttpResponse:
    name = accounts.account_of_link(key, is_organiser=False).name
    return responses.page(request, "reset.html", problem="", name=name, hints=_HINTS)


def reset(request: HttpRequest, _: Account | None, key: str) -> HttpResponse:
    account = accounts.account_of_link(key, is_organiser=False)
    try:
        accounts.set_password(account, request.POST.get("password", ""))
    except Refusal as refusal:
        return responses.refused(request, refusal, "reset.html", name=account.name, hints=_HINTS)
    return _signed_in(request, account)


def own_page(request: HttpRequest, account: Account, token: str = "") -> HttpResponse:
    return responses.page(
        request,
        "account.html",
        tokens=accounts.tokens_of(account),
        token=token,
        needs_old_password=_needs_old_password(request, account),
        hints=_HINTS,
    )


def change_password(request: HttpRequest, account: Account) -> HttpResponse:
    if _needs_old_password(request, account):
        accounts.sign_in(account.name, request.POST.get("old", ""), network_of(request))
    accounts.set_password(account, request.POST.get("password", ""))
    auth.update_session_auth_hash(request, account)
    request.session.pop(_LINK_USED_AT, None)
    request.session.set_expiry(None)
    return responses.go_to(request, "/account", "The password is set, and your tokens are revoked.")


def new_token(request: HttpRequest, account: Account) -> HttpResponse:
    response = own_page(request, account, accounts.new_token(account, "this page"))
    response["Cache-Control"] = "no-store"
    return response


def revoke_token(request: HttpRequest, account: Account, number: int) -> HttpResponse:
    if not Token.objects.filter(pk=number, account=account).exists():
        raise Refusal(404, "You have no such token.")
    accounts.revoke_token(account, number, "on the account's page")
    return responses.go_to(request, "/account", "The token is revoked.")


def _needs_old_password(request: HttpRequest, account: Account) -> bool:
    is_fresh_from_link = time.time() - request.session.get(_LINK_USED_AT, 0) < _LINK_PROOF_SECONDS
    return account.has_usable_password() and not is_fresh_from_link


def _signed_in(request: HttpRequest, account: Account, own_page: str = "/mine") -> HttpResponse:
    auth.login(request, account)
    wanted = request.GET.get("next", "")
    if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None):
        return responses.go_to(request, wanted)
    return responses.go_to(request, "/organiser" if account.is_staff else own_page)
