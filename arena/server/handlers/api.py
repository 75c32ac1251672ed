"""The routes under /api/v1 for accounts and uploads. docs/http.md describes them."""

from typing import Any, TypeVar

import msgspec
from django.http import HttpRequest, HttpResponse
from msgspec import Struct

from arena.server import accounts, responses, uploads
from arena.server.addresses import network_of
from arena.server.errors import Refusal
from arena.server.guards import token_of
from arena.server.models import Account, Upload
from arena.server.status import public_status
from arena.text import listed, shorten


class _Credentials(Struct):
    name: str
    password: str


class _Joining(_Credentials):
    invite: str = ""


Body = TypeVar("Body", bound=Struct)


def join(request: HttpRequest, _: Account | None) -> HttpResponse:
    given = _body(request, _Joining)
    account = accounts.join(given.name, given.password, given.invite, network_of(request))
    return responses.json(
        {"token": accounts.new_token(account, "joining"), "name": account.name}, 201
    )


def new_token(request: HttpRequest, _: Account | None) -> HttpResponse:
    given = _body(request, _Credentials)
    account = accounts.sign_in(given.name, given.password, network_of(request))
    token = accounts.new_token(account, "arena login")
    return responses.json({"token": token, "name": account.name}, 201)


def revoke_token(request: HttpRequest, _: Account) -> HttpResponse:
    if token := token_of(request):
        accounts.revoke_token(token.account, token.pk, "by `arena logout`")
    return responses.json({"revoked": True})


def submit(request: HttpRequest, account: Account) -> HttpResponse:
    upload = uploads.accept(account, request.FILES.get("file"), request.POST)
    response = responses.json(_submission(upload), 202)
    response["Location"] = f"/api/v1/submissions/{upload.pk}"
    return response


def submission(request: HttpRequest, account: Account, number: int) -> HttpResponse:
    return responses.json(_submission(uploads.own_upload(account, number)))


def status(request: HttpRequest, _: Account | None) -> HttpResponse:
    return responses.json(public_status())


def _submission(upload: Upload) -> dict[str, Any]:
    fields = {key: getattr(upload, key) for key in ("id", "status", "reason", "detail", "steps")}
    return fields | {
        "label": upload.label or None,
        "notes": upload.notes,
        "name": upload.bot,
        "options": upload.options,
        "note": upload.note,
        "stuck": uploads.is_stuck(upload),
        "place": uploads.place_in_queue(upload) if upload.status == "queued" else None,
    }


def _body(request: HttpRequest, kind: type[Body]) -> Body:
    try:
        return msgspec.json.decode(request.body.removeprefix(b"\xef\xbb\xbf"), type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        keys = listed(f"`{key}`" for key in kind.__struct_fields__)
        problem = shorten(str(error), 200)
        raise Refusal(400, f"The body must be a JSON object with {keys}: {problem}.") from None
