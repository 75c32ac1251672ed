"""Playing practice matches and tries, and making the organiser's files."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import monotonic

import msgspec
from django.db import transaction
from django.db.models import QuerySet

from arena import api
from arena.classroom.grades import Grade
from arena.classroom.participants import Participant
from arena.classroom.results import read_results
from arena.classroom.sheets import grades_csv, grades_workbook
from arena.errors import ArenaError, UsageError
from arena.log.config import BotSpec, Config
from arena.sandbox.failures import SandboxFailure
from arena.server import accounts, course, field
from arena.server.background.publishing import publish_whole
from arena.server.background.shared import OutOfTime, Shared, Stopped
from arena.server.background.tries import play_try
from arena.server.jobs import FILES, KEPT, PRACTICE_GAMES, PRACTICE_SECONDS, practice_matches, tries
from arena.server.models import UNFINISHED, ContestStatus, Job
from arena.server.setup import current
from arena.temporary import remove_tree
from arena.tournament import runs


class Jobs:
    """Does the queued jobs, with threads for each public method. One cut short is begun again."""

    def __init__(self, shared: Shared) -> None:
        self._shared, self._setup = shared, shared.setup
        self._last_turns: dict[int, float] = {}
        self._lock, self._busy = threading.Lock(), set[tuple[str, int]]()

    def practice(self) -> bool:
        return self._shared.may_play and self._do_next(practice_matches(), self._play)

    def try_code(self) -> bool:
        return self._shared.may_play and self._do_next(tries(), partial(play_try, self._shared))

    def make_file(self) -> bool:
        return self._do_next(
            Job.objects.filter(kind__in=("grades", "workbook", "report")), self._make
        )

    def find_copies(self) -> bool:
        # Every bot plays for this, so it has its own thread and no other file waits behind it.
        return self._do_next(Job.objects.filter(kind="copies"), self._make)

    def _do_next(self, jobs: QuerySet[Job], do: Callable[[Job], str]) -> bool:
        """Do the job of whoever has waited longest for a turn, and has none under way."""
        waiting = jobs.filter(status__in=UNFINISHED).select_related("account")
        with self._lock:
            free = [one for one in waiting if (one.kind, one.account.pk) not in self._busy]
            if not free:
                return False
            job = min(free, key=lambda one: (self._last_turns.get(one.account.pk, 0), one.pk))
            self._busy.add(turn := (job.kind, job.account.pk))
        try:
            self._do(job, jobs, do)
        finally:
            self._last_turns[job.account.pk] = monotonic()
            self._busy.discard(turn)
        return True

    def _do(self, job: Job, jobs: QuerySet[Job], do: Callable[[Job], str]) -> None:
        row = jobs.filter(pk=job.pk, status__in=UNFINISHED)  # none, once it has been dropped
        if not row.update(status="running"):
            return
        remove_tree(job.folder)
        job.folder.mkdir()
        try:
            status, note = "done", do(job)
        except (Stopped, SandboxFailure, OSError):
            row.update(status="queued")
            raise
        except ArenaError as error:
            if self._setup.disk_is_low():  # that may be the cause, and it is tried again
                row.update(status="queued")
                raise Stopped from None
            status, note = "failed", str(error)
        with transaction.atomic():
            row.update(status=status, note=note, code="")
            ContestStatus.change()
        own = jobs.filter(account=job.account, status__in=("done", "failed")).order_by("-pk")
        for earlier in own[KEPT:]:
            jobs.filter(pk=earlier.pk).update(status="removed", note="")
            remove_tree(earlier.folder)

    def _play(self, job: Job) -> str:
        """Play a practice match on cards of its own, unrated, and return a note for its page."""
        setup, options, note = self._setup, self._shared.side_run(PRACTICE_SECONDS), ""
        known = {bot.name: bot for bot in (*field.house_bots(), *field.entered_bots())}
        own = {name: BotSpec(name, name) for name in job.subjects if job.account.owns(name)}
        if not (bots := known | own).keys() >= set(job.subjects):
            raise UsageError("The opponent has left the ladder.")

        kept = ("variants", "limits", "sandbox", "file", "evidence", "rating")
        config = Config(
            name="practice",
            bots=tuple(bots[name] for name in job.subjects),
            games=PRACTICE_GAMES,
            **{key: getattr(setup.config.ladder, key) for key in kept},
        )
        try:
            runs.start(config, job.folder, options, setup.context)
        except OutOfTime:
            note = f"It was cut short after {PRACTICE_SECONDS} seconds, since a bot is slow."
        except SandboxFailure:
            raise
        except ArenaError:  # its text may quote the opponent, or name the server's files
            raise UsageError(
                "One of the two bots is no longer stored, or does not start."
            ) from None
        publish_whole(job.folder)
        return note

    def _make(self, job: Job) -> str:
        setup, file = self._setup, job.folder / FILES[job.kind]
        run = setup.home.final if job.subjects == ["final"] else setup.home.ladder
        if job.kind == "report":
            api.write_report(run, out=file, context=setup.context)
        elif job.kind != "copies":
            file.write_bytes(
                (grades_csv if job.kind == "grades" else grades_workbook)(_grades(run))
            )
        else:
            ladder = setup.config.ladder
            pairs = api.similar(
                sandbox="strict" if ladder.sandbox == "strict" else "process",
                limits=ladder.limits,
                variants=ladder.variants,
                workers=1,
                context=setup.context,
            )
            file.write_bytes(msgspec.json.encode({"pairs": pairs}))
        return ""


def _grades(run: Path) -> list[Grade]:
    register, context = course.register_now(with_others=True), current().context
    known = set(register.students)
    results = read_results(run, None, None, context, api.leaderboard, register)
    # A house bot that is no submission is nobody's, and nor is one that has been erased.
    everyone = [
        one for one in results.everyone if one.student in known or (one.played and one.code)
    ]
    disabled = {one.bot: "bot" for one in accounts.participants().filter(bot_is_enabled=False)}
    closed = {one.person or one.name for one in accounts.participants().filter(is_active=False)}

    def noted(grade: Grade, one: Participant) -> Grade:
        is_closed = (one.student.roster_key or one.student.name) in closed
        what = "account" if is_closed else disabled.get(one.author.bot)
        note = f"The {what} is disabled. {grade.note}".strip() if what else grade.note
        return msgspec.structs.replace(grade, note=note)

    return list(map(noted, results._replace(everyone=everyone).grades(), everyone))
