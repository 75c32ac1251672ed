"""Checks a request before its handler runs: who may ask, by which method, and with how much."""

import sys
from collections.abc import Callable
from typing import Any, Literal, NamedTuple
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import URLPattern, path
from django.views.decorators.csrf import csrf_exempt

from arena.server import accounts, drafts, responses, uploads
from arena.server.errors import MACHINE_ERRORS, Refusal
from arena.server.models import Account, Token
from arena.server.setup import MB, current
from arena.server.templates import render

Access = Literal["anyone", "member", "participant", "staff", "organiser"]
Handler = Callable[..., HttpResponseBase]

_FORM_BYTES = 64 * 1024
_UPLOADS = ("/uploads", "/data/uploads", "/api/v1/submissions")
_DRAFTS = ("/data/drafts", "/data/tries")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class Route(NamedTuple):
    """An address, who may use it, and its handler for each method.

    A handler takes the request, the account that asks, if any, and the parts of the path.
    """

    path: str
    access: Access
    get: Handler | None = None
    post: Handler | None = None
    delete: Handler | None = None
    reads_session: bool = True
    """Whether to look up who asks. Not doing so spares a page's polls two queries."""

    @property
    def handlers(self) -> dict[str, Handler]:
        given = {"GET": self.get, "POST": self.post, "DELETE": self.delete}
        return {method: handler for method, handler in given.items() if handler}

    def pattern(self) -> URLPattern:
        def handler(request: HttpRequest, **parts: Any) -> HttpResponseBase:
            return self._answer(request, parts)

        # The API changes nothing on the strength of a cookie, so no other site can forge a call.
        return path(self.path[1:], csrf_exempt(handler) if self._is_api else handler)

    @property
    def _is_api(self) -> bool:
        return self.path.startswith("/api/")

    def _answer(self, request: HttpRequest, parts: dict[str, Any]) -> HttpResponseBase:
        method = "GET" if request.method == "HEAD" else request.method or ""
        if (handler := self.handlers.get(method)) is None:
            allowed = ", ".join(self.handlers)
            response = responses.refused(request, Refusal(405, f"This address takes {allowed}."))
            response["Allow"] = allowed
            return response
        account = self._account(request)
        if account is None and self.access != "anyone":
            if self._is_api:
                raise Refusal(401, "This needs a token, in the header `Authorization: Bearer`.")
            if self.path.startswith("/data/"):
                raise Refusal(401, "You are no longer signed in.")
            back = f"?{urlencode({'next': request.get_full_path()})}" * (request.method == "GET")
            return responses.go_to(request, f"/sign-in{back}")
        if account and (allowed := _others_for_whom(self.access, account)):
            raise Refusal(403, f"This is only for {allowed}.")
        return handler(request, account, **parts)

    def _account(self, request: HttpRequest) -> Account | None:
        if self._is_api and (token := token_of(request)):
            return token.account
        if not self.reads_session:
            return None
        is_reading = request.method in ("GET", "HEAD") and self.access == "anyone"
        return responses.signed_in(request) if is_reading or not self._is_api else None


def _others_for_whom(access: Access, account: Account) -> str:
    """Say whom an address is for, or nothing if the account is among them."""
    if access == "participant" and account.is_staff:
        return "a participant"
    if access == "staff" and not account.is_staff:
        return "the organiser and assistants"
    return "the organiser" * (access == "organiser" and not account.is_organiser)


def token_of(request: HttpRequest) -> Token | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return accounts.find_token(token.strip()) if scheme.lower() == "bearer" else None


class Guard:
    """Middleware that refuses large requests, answers each `Refusal` and sets safe headers."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        try:
            _require_small(request)
            response = self._get_response(request)
        except Refusal as refusal:
            response = responses.refused(request, refusal)
        response.setdefault("Content-Security-Policy", _POLICY)
        response.setdefault("Cache-Control", "private, no-cache")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return responses.refused(request, error) if isinstance(error, Refusal) else None


def is_too_large(request: HttpRequest) -> bool:
    most = _FORM_BYTES + current().contest.upload_mb * MB * (request.path in _UPLOADS)
    most += drafts.MOST_BYTES * (request.path in _DRAFTS)
    return int(request.META.get("CONTENT_LENGTH") or 0) > most


def _require_small(request: HttpRequest) -> None:
    if is_too_large(request):
        if request.path in _UPLOADS:
            raise uploads.too_large()
        if request.path in _DRAFTS:
            raise drafts.too_large()
        raise Refusal(413, f"A request here may have {_FORM_BYTES // 1024} KB.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    is_way_in = request.path in ("/sign-in", "/join") and "csrfmiddlewaretoken" in request.POST
    if is_way_in and (account := responses.signed_in(request)):
        news = f"This browser is signed in already, as {account.name}."  # from another tab
        return responses.go_to(request, "/account", news)
    text = (
        "That form is out of date, or came from another site. Reload its page and send it again. "
        "Cookies must be allowed, and a server behind a proxy needs its --url."
    )
    return responses.refused(request, Refusal(403, text))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return responses.refused(request, Refusal(404, "There is nothing at this address."))


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    text = (
        "The request is malformed, holds more than one file, or names a host that this server "
        "does not answer to. A server behind a proxy needs its --url."
    )
    return responses.json({"error": text}, 400)


def failure(request: HttpRequest) -> HttpResponse:
    """Answer a request that raised. It does not use the database, which may be the cause."""
    status, text = 500, "The server failed. Its log has the cause."
    if isinstance(sys.exception(), MACHINE_ERRORS):
        status, text = 503, "The server cannot store anything just now. Try again in a minute."
    if request.path.startswith(responses.JSON_PATHS):
        response = responses.json({"error": text}, status)
    else:
        html = render("failure.html", problem=text, contest_name=current().config.ladder.name)
        response = HttpResponse(html, status=status)
    response["Content-Security-Policy"] = _POLICY
    if status == 503:
        response["Retry-After"] = 60
    return response
