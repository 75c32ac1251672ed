"""Asking for a practice match, a try of the editor's code, or one of the organiser's files."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from arena.server import field
from arena.server.errors import Refusal
from arena.server.models import PLAYED, UNFINISHED, Account, ContestStatus, Job, Upload
from arena.server.setup import current
from arena.server.uploads import Allowance, playing_label

PRACTICE_GAMES, PRACTICE_SECONDS, KEPT = 20, 120, 10
TRY_GAMES, TRY_SECONDS = 10, 20
TRY_VERSION = "draft"
"""What a try's games call the version of the editor's code."""
FILES = {
    "grades": "grades.csv",
    "workbook": "grades.xlsx",
    "report": "report.html",
    "copies": "copies.json",
}


def practice_today(account: Account) -> Allowance:
    own = practice_matches().filter(account=account)
    return Allowance.of("practice matches", current().contest.practice_per_day, own)


def practice_matches() -> QuerySet[Job]:
    return Job.objects.filter(kind="practice")


def versions_of(account: Account) -> QuerySet[Upload]:
    """Return the account's versions that are still stored, the latest first."""
    return account.uploads.filter(status="entered", size__gt=0).order_by("-pk")


def opponents_of(account: Account, playing: str | None) -> list[str]:
    """List the account's other versions by label, and then every other bot by name."""
    own = versions_of(account).exclude(label=playing).values_list("label", flat=True)
    others = [*(bot.name for bot in field.house_bots()), *field.entered_names()]
    return [*own, *(name for name in others if name != account.bot)]


def ask_for_practice(account: Account, opponent: str) -> Job:
    with transaction.atomic():
        if (playing := playing_label(account.bot)) is None:
            raise Refusal(409, "You have no bot yet. Upload one first.")
        if not account.bot_is_enabled:
            raise Refusal(403, "The organiser has disabled your bot.")
        if opponent not in opponents_of(account, playing):
            raise Refusal(404, "There is no such opponent. Choose one from the list.")
        practice_today(account).require_one()
        ContestStatus.change()
        return Job.objects.create(account=account, kind="practice", subjects=[playing, opponent])


def tries() -> QuerySet[Job]:
    return Job.objects.filter(kind="try")


def ask_for_try(account: Account, code: str, opponent: str, variant: str) -> Job:
    """Queue a try, in place of any that the account still waits for."""
    opponent = field.bot_named(opponent, field.house_bots()).name
    subjects = [account.bot, opponent, field.variant_named(variant).name]
    with transaction.atomic():
        if not account.bot_is_enabled:
            raise Refusal(403, "The organiser has disabled your bot.")
        own = tries().filter(account=account)
        Allowance.of("tries", current().contest.tries_per_day, own).require_one()
        own.filter(status__in=UNFINISHED).update(
            status="failed", note="A later try took its place.", code=""
        )
        ContestStatus.change()
        return Job.objects.create(account=account, kind="try", subjects=subjects, code=code)


def ask_for_file(account: Account, kind: str, run: str) -> Job:
    with transaction.atomic():
        has_final = ContestStatus.now().final in PLAYED
        if kind not in FILES or run not in (["ladder", "final"] if has_final else ["ladder"]):
            raise Refusal(404, "There is no such file, or the final has not been played yet.")
        ContestStatus.change()
        waiting = Job.objects.filter(kind=kind, status__in=UNFINISHED)
        same = next((job for job in waiting if job.subjects == [run]), None)
        return same or Job.objects.create(account=account, kind=kind, subjects=[run])


def drop(number: int) -> None:
    """End a job that is waiting. One that is under way runs on, and its result is not offered."""
    with transaction.atomic():
        waiting = Job.objects.filter(pk=number, status__in=UNFINISHED)
        note = "The organiser dropped it from the queue."
        if not waiting.update(status="failed", note=note, code=""):
            raise Refusal(409, "That is no longer waiting, so it was not dropped.")
        ContestStatus.change()


def withdraw_files_of_the_final(before: datetime) -> None:
    """Stop offering the final's grades and reports that were asked for before that time."""
    Job.objects.filter(kind__in=FILES, subjects=["final"], created__lt=before).update(
        status="removed", note="The final that it was made from no longer stands."
    )
