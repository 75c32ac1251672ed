"""The organiser's page, and what can be done from it."""

import json
from urllib.parse import urlencode

from django.db import transaction
from django.db.models import Count, Q, Sum
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from arena.catalog.snapshots import size_of
from arena.server import accounts, jobs, responses, uploads
from arena.server.models import UNFINISHED, Account, Job, State, Upload
from arena.server.refusal import Refusal
from arena.server.settings import LINK_DAYS
from arena.server.setup import current

_REFUSALS, _FILES = 30, 6
_FINAL_MOVES = {
    "start": ([""], "due", "Uploads are closed. The final begins once the queue is empty."),
    "publish": (["played"], "published", "The final is published."),
    "hide": (["published"], "played", "The final is hidden again."),
    "discard": (["due", "played"], "discarded", "The final is discarded."),
}
"""The states that each may be made from, the state that it leads to, and what is then said."""
_ENTRANT_CHANGES = {
    "disable-bot": ("bot_is_enabled", False, "The bot of {} has left the ladder."),
    "enable-bot": ("bot_is_enabled", True, "The bot of {} plays again."),
    "disable-account": ("is_active", False, "{} is signed out, and their bot has left the ladder."),
    "enable-account": ("is_active", True, "{} can sign in again."),
}


def own_page(request: HttpRequest, _: Account) -> HttpResponse:
    setup, home = current(), current().home
    everyone = accounts.entrants().annotate(
        size=Sum("upload__size", default=0),
        uploads=Count("upload"),
        refusals=Count("upload", filter=Q(upload__status="refused")),
    )
    refusals = Upload.objects.filter(status="refused").select_related("account").order_by("-pk")
    disk = {
        "The ladder": size_of(home.ladder),
        "The final": size_of(home.final),
        "Entrants' bots": Upload.objects.aggregate(total=Sum("size", default=0))["total"],
        "Practice and files": size_of(home.jobs),
        "Free": home.free_bytes(),
    }
    invite = urlencode({"invite": State.now().invite})
    return responses.page(
        request,
        "organiser.html",
        invitation=f"{responses.site_address(request)}/join?{invite}",
        entrants=[(one, uploads.playing_label(one)) for one in everyone],
        refusals=refusals[:_REFUSALS],
        files=Job.objects.filter(kind__in=jobs.FILES).order_by("-pk")[:_FILES],
        disk=disk,
        sandbox=setup.contest.ladder.sandbox,
    )


def pause_or_resume(request: HttpRequest, _: Account) -> HttpResponse:
    if (action := request.POST.get("action")) not in ("pause", "resume"):
        raise Refusal(400, "The action is pause or resume.")
    State.change(paused=action == "pause")
    return responses.go_to(request, "/organiser")


def change_invitation(request: HttpRequest, _: Account) -> HttpResponse:
    accounts.change_invite(request.POST.get("invite", ""))
    return responses.go_to(request, "/organiser", "The earlier invitation no longer works.")


def move_final(request: HttpRequest, _: Account) -> HttpResponse:
    before, after, news = _FINAL_MOVES.get(request.POST.get("action", ""), ([], "", ""))
    with transaction.atomic():
        if State.now().final not in before:
            raise Refusal(409, "That cannot be done to the final now. Reload your page.")
        State.change(final=after)
    return responses.go_to(request, "/organiser", news)


def change_entrant(request: HttpRequest, _: Account, number: int) -> HttpResponse:
    action, entrant = request.POST.get("action", ""), accounts.entrants().filter(pk=number).first()
    if entrant is None or action not in (*_ENTRANT_CHANGES, "reset"):
        raise Refusal(404, "There is no such entrant or action.")
    if action == "reset":
        accounts.take_password(entrant)
        link = f"{responses.site_address(request)}/reset/{accounts.link_key(entrant)}"
        return responses.page(
            request, "reset-link.html", entrant=entrant, link=link, days=LINK_DAYS
        )
    key, value, news = _ENTRANT_CHANGES[action]
    with transaction.atomic():
        accounts.entrants().filter(pk=number).update(**{key: value})
        State.change()
    return responses.go_to(request, "/organiser", news.format(entrant.name))


def ask_for_file(request: HttpRequest, account: Account) -> HttpResponse:
    job = jobs.ask_for_file(
        account, request.POST.get("kind", ""), request.POST.get("run", "ladder")
    )
    return responses.go_to(request, f"/organiser/files/{job.pk}")


def file_page(request: HttpRequest, _: Account, number: int) -> HttpResponse:
    job = _file_job(number)
    if (job.kind, job.status) == ("copies", "done"):
        pairs = json.loads((job.folder / jobs.FILES["copies"]).read_bytes())["pairs"]
        return responses.page(request, "copies.html", job=job, pairs=pairs)
    return responses.page(request, "job.html", job=job, is_waiting=job.status in UNFINISHED)


def download(request: HttpRequest, _: Account, number: int) -> HttpResponseBase:
    if (job := _file_job(number)).status != "done":
        raise Refusal(404, "That file is not ready, or is no longer stored.")
    name = jobs.FILES[job.kind]
    return responses.download(job.folder / name, f"{job.subjects[0]}-{name}")


def _file_job(number: int) -> Job:
    if (job := Job.objects.filter(pk=number, kind__in=jobs.FILES).first()) is None:
        raise Refusal(404, "There is no such file.")
    return job
