"""Pages, JSON, files and errors, as the views send them."""

import math
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.contrib import messages
from django.contrib.messages.storage.cookie import CookieStorage
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import get_token

from arena.server.errors import Refusal
from arena.server.models import Account, ContestStatus
from arena.server.setup import current
from arena.server.status import Latest
from arena.server.templates import render

JSON_PATHS = ("/api/", "/data/")


class NewsCookie(CookieStorage):
    """Carries a notice to the next page, under this contest's own name."""

    def __init__(self, request: HttpRequest) -> None:
        self.cookie_name = f"{settings.SESSION_COOKIE_NAME}-news"
        super().__init__(request)


def signed_in(request: HttpRequest) -> Account | None:
    user = getattr(request, "user", None)
    return user if isinstance(user, Account) else None


def site_address(request: HttpRequest) -> str:
    return current().public_url or f"{request.scheme}://{request.get_host()}"


def page(request: HttpRequest, template: str, status: int = 200, **context: Any) -> HttpResponse:
    setup = current()
    html = render(
        template,
        account=signed_in(request),
        contest_name=setup.config.ladder.name,
        contest=setup.contest,
        contest_status=ContestStatus.now(),
        disk_is_low=setup.disk_is_low(),
        activity=Latest.activity,
        here=request.path,
        site=lambda: site_address(request),
        csrf_token=lambda: get_token(request),
        # A page that is fetched to refresh a part of it would use them up unseen.
        messages=[] if "X-Refresh" in request.headers else messages.get_messages(request),
        **context,
    )
    return HttpResponse(html, status=status)


def json(data: object, status: int = 200) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(data), "application/json", status)


def download(file: Path, name: str) -> FileResponse:
    try:
        stream = file.open("rb")
    except FileNotFoundError:
        raise Refusal(404, "That file is no longer stored.") from None
    kind = "text/csv; charset=utf-8" if name.endswith(".csv") else "application/octet-stream"
    return FileResponse(stream, as_attachment=True, filename=name, content_type=kind)


def go_to(request: HttpRequest, address: str, news: str = "") -> HttpResponse:
    if news:
        messages.info(request, news)
    return HttpResponseRedirect(address, status=303)


def refused(
    request: HttpRequest, refusal: Refusal, template: str = "", **context: Any
) -> HttpResponse:
    """Answer with a refusal: as JSON, as an error page, or in the form `template` again."""
    text = str(refusal)
    if request.path.startswith(JSON_PATHS):
        response = json({"error": text}, refusal.status)
        if refusal.status == 401 and request.path.startswith("/api/"):
            response["WWW-Authenticate"] = "Bearer"
    else:
        status = 403 if refusal.status == 401 else refusal.status
        response = page(request, template or "error.html", status, problem=text, **context)
    if refusal.retry_seconds is not None:
        response["Retry-After"] = max(1, math.ceil(refusal.retry_seconds))
    return response
