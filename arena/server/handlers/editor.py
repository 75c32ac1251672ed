"""The editor's page, its drafts and its tries."""

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token

from arena.server import drafts, field, jobs, responses
from arena.server.errors import Refusal
from arena.server.game_list import GameFilter, GameList
from arena.server.home import Served
from arena.server.models import Account, ContestStatus
from arena.server.setup import current
from arena.submissions.scaffold import main_file, starter_files
from arena.text import printable_lines


def page(request: HttpRequest, account: Account) -> HttpResponse:
    files = starter_files("my_bot", "python")
    return responses.page(
        request,
        "editor.html",
        data={
            "owner": _owner(account),
            "bot": account.bot,
            "starter": files[main_file(files)].decode(),
        },
        house=field.house_bots(),
        variants=current().config.variants,
        try_games=jobs.TRY_GAMES,
    )


def list_drafts(request: HttpRequest, account: Account) -> HttpResponse:
    rows = drafts.of_team(account).values_list("key", "saved", "lines", "account", "account__name")
    listed = [
        {"key": key, "saved": saved, "lines": lines, "author": "" if whose == account.pk else name}
        for key, saved, lines, whose, name in rows
    ]
    # With a new token, a page that has outlived its sign-in can go on after another.
    return responses.json({"drafts": listed, "owner": _owner(account), "token": get_token(request)})


def draft(request: HttpRequest, account: Account, key: str) -> HttpResponse:
    if (found := drafts.of_team(account).filter(key=key).first()) is None:
        raise Refusal(404, "You have no such draft.")
    return responses.json({"text": found.text})


def save_draft(request: HttpRequest, account: Account) -> HttpResponse:
    drafts.save(account, request.POST.get("key", ""), request.POST.get("edits", ""), _code(request))
    return list_drafts(request, account)


def begin_try(request: HttpRequest, account: Account) -> HttpResponse:
    choices = (request.POST.get(key, "") for key in ("opponent", "variant"))
    if not (code := _code(request)).strip():
        raise Refusal(400, "There is no code to try. The list of drafts has the starter.")
    return try_result(request, account, jobs.ask_for_try(account, code, *choices).pk)


def try_result(request: HttpRequest, account: Account, number: int) -> HttpResponse:
    if (job := jobs.tries().filter(pk=number, account=account).defer("code").first()) is None:
        raise Refusal(404, "You have no try of that number.")
    games, error = GameList(Served(job.folder).games, job.folder), ""
    listed = games.find(GameFilter(), jobs.TRY_GAMES)[::-1] if job.status == "done" else []
    for game in listed:
        is_own_fault = game.fault and game.versions[game.fault.seat] == jobs.TRY_VERSION
        if is_own_fault and (record := games.game(game.id)) and record.fault:
            error = printable_lines(record.fault.message)
    return responses.json(
        {
            "id": job.pk,
            "status": job.status,
            "note": printable_lines(job.note),
            "place": jobs.tries().filter(status="queued", pk__lte=job.pk).count(),
            "paused": ContestStatus.now().paused or current().disk_is_low(),
            "games": [game.seen_by(lambda label: label == jobs.TRY_VERSION) for game in listed],
            "error": error,
        }
    )


def _owner(account: Account) -> str:
    """Return a name for the account in a browser's storage, which no other contest's has."""
    return current().home.cookie_name(f"drafts-{account.pk}-{account.joined.timestamp():.0f}")


def _code(request: HttpRequest) -> str:
    """Return the editor's text. It comes as a file, so that its line ends stay as they are."""
    if (file := request.FILES.get("file")) is None:
        raise Refusal(400, "No code came. Send it in the field `file`.")
    content = b"".join(file.chunks())
    if len(content) > drafts.MOST_BYTES:
        raise drafts.too_large()
    return content.decode(errors="replace")
