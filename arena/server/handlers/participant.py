"""A participant's own pages: uploads, versions and practice matches."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase

from arena.server import jobs, marks, responses, uploads
from arena.server.models import UNFINISHED, WAITING, Account, ContestStatus
from arena.submissions import LANGUAGES

_RECENT_UPLOADS = 5


def own_page(request: HttpRequest, account: Account) -> HttpResponse:
    matches = jobs.practice_matches().filter(account=account).exclude(status="removed")
    practice, playing = list(matches.order_by("-pk")), uploads.playing_label(account.bot)
    recent = list(account.uploads.order_by("-pk")[:_RECENT_UPLOADS])
    is_published = ContestStatus.now().final == "published"
    return responses.page(
        request,
        "mine.html",
        trial_marks=marks.so_far(playing),
        final_marks=marks.of_the_final().get(account.bot) if is_published else None,
        team=account.team.count() > 1,
        playing=playing,
        uploads=recent,
        versions=jobs.versions_of(account),
        practice=practice,
        is_waiting=any(one.status in WAITING for one in recent)
        or any(job.status in UNFINISHED for job in practice),
        opponents=jobs.opponents_of(account, playing),
        against=request.GET.get("against") or next((job.subjects[1] for job in practice), None),
        uploads_left=uploads.uploads_today(account).left,
        practice_left=jobs.practice_today(account).left,
        room=uploads.room_bytes(account.bot),
        languages=LANGUAGES,
    )


def upload(request: HttpRequest, account: Account) -> HttpResponse:
    accepted = uploads.accept(account, request.FILES.get("file"), request.POST)
    return responses.go_to(request, f"/uploads/{accepted.pk}")


def upload_page(request: HttpRequest, account: Account, number: int) -> HttpResponse:
    own = uploads.own_upload(account, number)
    return responses.page(
        request,
        "upload.html",
        upload=own,
        is_waiting=own.status in WAITING,
        is_stuck=uploads.is_stuck(own),
        place=uploads.place_in_queue(own),
        playing=uploads.playing_label(account.bot),
    )


def download(request: HttpRequest, account: Account, number: int) -> HttpResponseBase:
    version = uploads.own_version(account, number)
    return responses.download(version.file, version.file_name)


def switch(request: HttpRequest, account: Account, number: int) -> HttpResponse:
    uploads.switch_to(version := uploads.own_version(account, number), account)
    return responses.go_to(request, "/mine", f"{version.label} plays from now on.")


def delete(request: HttpRequest, account: Account, number: int) -> HttpResponse:
    uploads.delete_version(version := uploads.own_version(account, number), account)
    return responses.go_to(request, "/mine", f"{version.label} is deleted.")


def practice(request: HttpRequest, account: Account) -> HttpResponse:
    job = jobs.ask_for_practice(account, request.POST.get("opponent", ""))
    return responses.go_to(request, f"/practice/{job.pk}")
