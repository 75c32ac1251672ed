"""The organiser's page, and what can be done from it."""

from functools import cache, partial

import msgspec
from django.db.models import Count, Q, Sum
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils import timezone

from arena.catalog.snapshots import size_of
from arena.server import accounts, course, final, jobs, responses, uploads
from arena.server.errors import Refusal
from arena.server.home import Served
from arena.server.models import (
    PLAYED,
    UNFINISHED,
    WAITING,
    Account,
    ContestStatus,
    Job,
    Upload,
    extended,
)
from arena.server.scenes import Show
from arena.server.setup import current
from arena.similarity.pairs import SimilarPair
from arena.text import fold, printable_lines

_REFUSALS, _FILES = 30, 6
_ANNOUNCEMENT_LENGTH = 2000


def own_page(request: HttpRequest, _: Account) -> HttpResponse:
    setup, home = current(), current().home
    sent = Upload.objects.values("bot").annotate(
        size=Sum("size"), uploads=Count("pk"), refusals=Count("pk", filter=Q(status="refused"))
    )
    people, playing = course.people(), cache(uploads.playing_label)
    everyone = [(one, people.get(one.person), playing(one.bot)) for one in accounts.participants()]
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
        participants=sorted(everyone, key=lambda row: fold((row[1] or row[0]).name)),
        sent={row["bot"]: row for row in sent},
        assistants=Account.objects.filter(is_assistant=True).order_by("pk"),
        link_for=partial(accounts.invitation_link, responses.site_address(request)),
        refusals=refusals[:_REFUSALS],
        files=Job.objects.filter(kind__in=jobs.FILES).order_by("-pk")[:_FILES],
        waiting_uploads=Upload.objects.filter(status__in=WAITING).select_related("account"),
        is_stuck=uploads.is_stuck,
        waiting_jobs=Job.objects.filter(status__in=UNFINISHED).select_related("account"),
        now=timezone.now(),
        final_start=max(
            filter(None, [setup.contest.deadline, *(one.extension for one in extended())]),
            default=None,
        ),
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


def present_final(request: HttpRequest, _: Account) -> HttpResponse:
    folder = current().home.final
    if ContestStatus.now().final not in PLAYED or not Served(folder).exist():
        raise Refusal(404, "The final has not been played yet.")
    return responses.page(request, "show.html", show=Show(folder), final_identity=final.identity())


def drop_upload(request: HttpRequest, _: Account, number: int) -> HttpResponse:
    uploads.drop(number)
    return responses.go_to(request, "/organiser", "The upload is dropped.")


def drop_job(request: HttpRequest, _: Account, number: int) -> HttpResponse:
    jobs.drop(number)
    return responses.go_to(request, "/organiser", "It is dropped.")


def announce(request: HttpRequest, _: Account) -> HttpResponse:
    if len(text := request.POST.get("text", "").strip()) > _ANNOUNCEMENT_LENGTH:
        raise Refusal(400, f"An announcement has up to {_ANNOUNCEMENT_LENGTH:,} characters.")
    ContestStatus.change(announcement=printable_lines(text))
    return responses.go_to(request, "/organiser")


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
