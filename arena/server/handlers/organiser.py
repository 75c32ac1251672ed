"""The organiser's page, and what can be done from it."""

import msgspec
from django.db import transaction
from django.db.models import Count, Q, Sum
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils import timezone

from arena.catalog.snapshots import size_of
from arena.server import accounts, final, jobs, responses, uploads
from arena.server.errors import Refusal
from arena.server.models import UNFINISHED, WAITING, Account, ContestStatus, Job, Upload
from arena.server.settings import LINK_DAYS
from arena.server.setup import current
from arena.similarity.pairs import SimilarPair

_REFUSALS, _FILES = 30, 6
_PARTICIPANT_CHANGES = {
    "disable-bot": ("bot_is_enabled", False, "The bot of {} has left the ladder."),
    "enable-bot": ("bot_is_enabled", True, "The bot of {} is back on the ladder."),
    "disable-account": ("is_active", False, "{} is signed out, and their bot has left the ladder."),
    "enable-account": ("is_active", True, "{} can sign in again."),
}


def own_page(request: HttpRequest, _: Account) -> HttpResponse:
    setup, home = current(), current().home
    everyone = accounts.participants().annotate(
        size=Sum("upload__size", default=0),
        uploads=Count("upload"),
        refusals=Count("upload", filter=Q(upload__status="refused")),
    )
    refusals = Upload.objects.filter(status="refused").select_related("account").order_by("-pk")
    disk = {
        "The ladder": size_of(home.ladder),
        "The final": size_of(home.final),
        "Participants' bots": Upload.objects.aggregate(total=Sum("size", default=0))["total"],
        "Practice and files": size_of(home.jobs),
        "Free": home.free_bytes(),
    }
    return responses.page(
        request,
        "organiser.html",
        invitation=accounts.invitation_link(responses.site_address(request)),
        participants=[(one, uploads.playing_label(one)) for one in everyone],
        refusals=refusals[:_REFUSALS],
        files=Job.objects.filter(kind__in=jobs.FILES).order_by("-pk")[:_FILES],
        waiting_uploads=Upload.objects.filter(status__in=WAITING).select_related("account"),
        is_stuck=uploads.is_stuck,
        waiting_jobs=Job.objects.filter(status__in=UNFINISHED).select_related("account"),
        now=timezone.now(),
        final_identity=final.identity(),
        final_changes=final.changes_since_it_began(),
        deadline_notice=final.deadline_notice(),
        set_aside=final.matches_set_aside(),
        disk=disk,
        sandbox=setup.config.ladder.sandbox,
    )


def pause_or_resume(request: HttpRequest, _: Account) -> HttpResponse:
    if (action := request.POST.get("action")) not in ("pause", "resume"):
        raise Refusal(400, "The action is pause or resume.")
    ContestStatus.change(paused=action == "pause")
    return responses.go_to(request, "/organiser")


def change_invitation(request: HttpRequest, _: Account) -> HttpResponse:
    accounts.change_invite(request.POST.get("invite", ""))
    return responses.go_to(request, "/organiser", "The earlier invitation no longer works.")


def act_on_final(request: HttpRequest, _: Account) -> HttpResponse:
    news = final.act(request.POST.get("action", ""), request.GET.get("shown", ""))
    return responses.go_to(request, "/organiser", news)


def drop_upload(request: HttpRequest, _: Account, number: int) -> HttpResponse:
    uploads.drop(number)
    return responses.go_to(request, "/organiser", "The upload is dropped.")


def drop_job(request: HttpRequest, _: Account, number: int) -> HttpResponse:
    jobs.drop(number)
    return responses.go_to(request, "/organiser", "It is dropped.")


def change_participant(request: HttpRequest, _: Account, number: int) -> HttpResponse:
    action, participant = (
        request.POST.get("action", ""),
        accounts.participants().filter(pk=number).first(),
    )
    if participant is None or action not in (*_PARTICIPANT_CHANGES, "reset"):
        raise Refusal(404, "There is no such participant or action.")
    if action == "reset":
        accounts.revoke_password(participant)
        return responses.go_to(request, f"/organiser/participants/{number}/link")
    key, value, news = _PARTICIPANT_CHANGES[action]
    with transaction.atomic():
        accounts.participants().filter(pk=number).update(**{key: value})
        ContestStatus.change()
    news = news.format(participant.name)
    if ContestStatus.now().final and final.stored_run():
        news += " That does not change the final, which has the bots that it began with."
    return responses.go_to(request, "/organiser", news)


def reset_link(request: HttpRequest, _: Account, number: int) -> HttpResponse:
    """Show the link for a participant's new password. Each link works until one is used."""
    if (participant := accounts.participants().filter(pk=number).first()) is None:
        raise Refusal(404, "There is no such participant.")
    link = ""
    if not participant.has_usable_password():
        link = f"{responses.site_address(request)}/reset/{accounts.link_key(participant)}"
    return responses.page(
        request, "reset-link.html", participant=participant, link=link, days=LINK_DAYS
    )


def ask_for_file(request: HttpRequest, account: Account) -> HttpResponse:
    job = jobs.ask_for_file(
        account, request.POST.get("kind", ""), request.POST.get("run", "ladder")
    )
    return responses.go_to(request, f"/organiser/files/{job.pk}")


def file_page(request: HttpRequest, _: Account, number: int) -> HttpResponse:
    job = _file_job(number)
    if (job.kind, job.status) == ("copies", "done"):
        stored = (job.folder / jobs.FILES["copies"]).read_bytes()
        pairs = msgspec.json.decode(stored, type=dict[str, list[SimilarPair]])["pairs"]
        return responses.page(request, "copies.html", job=job, pairs=pairs)
    return responses.page(request, "job.html", job=job, is_waiting=job.status in UNFINISHED)


def download(request: HttpRequest, _: Account, number: int) -> HttpResponseBase:
    if (job := _file_job(number)).status != "done":
        raise Refusal(404, job.note or "That file is not ready, or is no longer stored.")
    name = jobs.FILES[job.kind]
    return responses.download(job.folder / name, f"{job.subjects[0]}-{name}")


def _file_job(number: int) -> Job:
    if (job := Job.objects.filter(pk=number, kind__in=jobs.FILES).first()) is None:
        raise Refusal(404, "There is no such file.")
    return job
