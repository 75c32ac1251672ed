"""What the organiser and assistants can see of one person, and what the organiser can do."""

from contextlib import suppress
from pathlib import Path

from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from arena.catalog.scripts import read_text
from arena.classroom.register import read_register
from arena.config.moments import read_moment
from arena.errors import ArenaError, UsageError
from arena.report.grids import as_csv
from arena.server import accounts, course, final, marks, responses, uploads
from arena.server.errors import Refusal
from arena.server.handlers.runs import output_page
from arena.server.models import PLAYED, WAITING, Account, ContestStatus, Upload
from arena.server.settings import LINK_DAYS
from arena.server.setup import current
from arena.similarity.code_shapes import own_sources
from arena.text import shorten

_MOST_FILES, _MOST_CHARACTERS = 50, 100_000
_SWITCHES = {
    "disable-bot": ("bot_is_enabled", False, "The bot of {} has left the ladder."),
    "enable-bot": ("bot_is_enabled", True, "The bot of {} is back on the ladder."),
    "disable-account": (
        "is_active",
        False,
        "{} is signed out, and a bot that is theirs alone has left the ladder.",
    ),
    "enable-account": ("is_active", True, "{} can sign in again."),
}


def page(request: HttpRequest, _: Account, number: int) -> HttpResponse:
    one = _account(number)
    playing, has_final = uploads.playing_label(one.bot), ContestStatus.now().final in PLAYED
    return responses.page(
        request,
        "person.html",
        one=one,
        person=course.people().get(one.person),
        others=one.team.exclude(pk=one.pk),
        playing=playing,
        uploads=one.uploads.select_related("account").order_by("-pk"),
        trial_marks=marks.so_far(playing),
        final_marks=marks.of_the_final().get(one.bot) if has_final else None,
        link=accounts.invitation_link(responses.site_address(request), one.invite),
    )


def output(request: HttpRequest, account: Account, number: int) -> HttpResponse:
    return output_page(request, account, _account(number).bot)


def code(request: HttpRequest, _: Account, number: int) -> HttpResponse:
    upload, files, more = _upload(number), {}, 0
    with suppress(ArenaError):  # it was refused, or has been deleted
        version = current().context.store.version(upload.label if upload.size else "")
        root = Path(version.root).resolve()
        sources = [one for one in own_sources(version) if one.resolve().is_relative_to(root)]
        for file in sources[:_MOST_FILES]:
            files[str(file.relative_to(version.root))] = shorten(read_text(file), _MOST_CHARACTERS)
        more = len(sources) - len(files)
    return responses.page(request, "code.html", upload=upload, files=files, more=more)


def download(request: HttpRequest, _: Account, number: int) -> HttpResponseBase:
    upload = _upload(number)
    return responses.download(upload.file, upload.file_name)


def invitations(request: HttpRequest, _: Account) -> HttpResponse:
    return responses.page(request, "invitations.html", rows=_invitations(request))


def invitations_file(request: HttpRequest, _: Account) -> HttpResponse:
    rows = [["id", "name", "email", "team", "link"], *_invitations(request)]
    headers = {"Content-Disposition": 'attachment; filename="invitations.csv"'}
    content = f"{as_csv(rows)}\n".encode("utf-8-sig")
    return HttpResponse(content, "text/csv; charset=utf-8", headers=headers)


def _invitations(request: HttpRequest) -> list[list[str]]:
    """Return a row for each person on the roster who has yet to join."""
    site, people = responses.site_address(request), course.people()
    invites = dict(accounts.participants().filter(name="").values_list("person", "invite"))
    return [
        [
            row.id,
            row.name,
            next((text for text in (row.id, *row.other_ids) if "@" in text), ""),
            people[row.key].team,
            accounts.invitation_link(site, invites[row.key]),
        ]
        for row in read_register(current().home.path).roster
        if row.key in invites and row.key in people
    ]


def invite_assistant(request: HttpRequest, _: Account) -> HttpResponse:
    with transaction.atomic():
        accounts.invited(is_assistant=True).save()
        ContestStatus.change()
    return responses.go_to(request, "/organiser#assistants", "Give the new link to your assistant.")


def change(request: HttpRequest, _: Account, number: int) -> HttpResponse:
    action, one = request.POST.get("action", ""), _account(number)
    name = (course.people().get(one.person) or one).name or "The invited assistant"
    if action == "reset" and one.name:
        accounts.revoke_password(one)
        return responses.go_to(request, f"/organiser/participants/{number}/link")
    with transaction.atomic():
        row = Account.objects.filter(pk=number)
        if action == "reset":
            row.update(invite=accounts.invited().invite)
            news = f"{name} has a new invitation, and the earlier one no longer works."
        elif action == "extend":
            news = _extend(one, name, request.POST.get("until", "").strip())
        elif action == "erase":
            news = _erase(one, name)
        elif action in _SWITCHES and not one.is_erased:
            key, value, news = _SWITCHES[action]
            (one.team if key == "bot_is_enabled" else row).update(**{key: value})
            news = news.format(name)
            if ContestStatus.now().final and final.stored_run():
                news += " That does not change the final, which has the bots that it began with."
        else:
            raise Refusal(404, "There is no such action.")
        ContestStatus.change()
    return responses.go_to(request, "/organiser", news)


def _extend(one: Account, name: str, text: str) -> str:
    try:
        until, deadline = read_moment(text) if text else None, current().contest.deadline
    except UsageError as error:
        raise Refusal(400, str(error)) from None
    if until and (deadline is None or until <= deadline):
        raise Refusal(400, "An extension must end after the config's `deadline`.")
    Account.objects.filter(pk=one.pk).update(extension=until)
    if until is None:
        return f"{name} has no extension now."
    return f"{name} may upload until {until:%Y-%m-%d %H:%M %z}, and the final waits until then."


def _erase(one: Account, name: str) -> str:
    if ContestStatus.now().final == "due" and not one.is_assistant:
        raise Refusal(409, "The final is being played. Erase them once it has ended.")
    Account.objects.filter(pk=one.pk).update(is_erased=True, is_active=False)
    Upload.objects.filter(account=one, status__in=WAITING).update(is_dropped=True)
    row = " Delete their row from the roster too, or they are invited again." * bool(one.person)
    return f"{name} is being erased, which may take a minute.{row}"


def reset_link(request: HttpRequest, _: Account, number: int) -> HttpResponse:
    """Show the link for someone's new password. Each link works until one is used."""
    participant, link = _account(number), ""
    if participant.name and not participant.has_usable_password():
        link = f"{responses.site_address(request)}/reset/{accounts.link_key(participant)}"
    return responses.page(
        request, "reset-link.html", participant=participant, link=link, days=LINK_DAYS
    )


def _account(number: int) -> Account:
    if (account := Account.objects.filter(pk=number, is_organiser=False).first()) is None:
        raise Refusal(404, "There is no such participant.")
    return account


def _upload(number: int) -> Upload:
    if (upload := Upload.objects.filter(pk=number).select_related("account").first()) is None:
        raise Refusal(404, "There is no such upload.")
    return upload
