"""Checking and entering uploads, as `arena submit` does. Participants take turns."""

import threading
from time import monotonic

import msgspec
from django.db import transaction

from arena.catalog.snapshots import size_of
from arena.server.background.shared import Shared, Stopped
from arena.server.models import WAITING, ContestStatus, Upload
from arena.submissions.check.checking import CheckStep
from arena.submissions.submitting import SubmitRequest, SubmitResult, Submitter
from arena.temporary import remove_tree

_DROPPED = "The organiser dropped it from the queue, unchecked. Ask them why."
_LONGEST_WAIT = 120


class Checking:
    """Checks the waiting uploads, on several threads at once but each bot's in order.

    Only the check's own verdict, or the organiser, refuses an upload. After any other failure it
    keeps its place and its file, and is tried again.
    """

    def __init__(self, shared: Shared) -> None:
        self._shared, self._setup = shared, shared.setup
        self._lock, self._busy = threading.Lock(), set[str]()
        self._last_turns: dict[str, float] = {}
        self._unrecorded: dict[int, SubmitResult] = {}
        self.waits: dict[int, float] = {}
        """The seconds between the tries of each upload that is held up, by its number."""

    def step(self) -> bool:
        if (upload := self._take()) is None:
            return bool(self.waits) and not self._shared.stopping.wait(0.5)
        work = f"The check of upload {upload.pk}, from {upload.account.name},"
        if self._shared.attempt(work, lambda: self._decide(upload)):
            self._shared.troubles.pop(work, None)
            self.waits.pop(upload.pk, None)
        else:
            self.waits[upload.pk] = min(2 * self.waits.get(upload.pk, 1), _LONGEST_WAIT)
        self._last_turns[upload.bot] = monotonic()
        self._busy.discard(upload.bot)
        return True

    def _take(self) -> Upload | None:
        with self._lock:
            # One that is `checking` and not busy could not be put back, as on a full disk.
            waiting = Upload.objects.filter(status__in=WAITING).select_related("account")
            free = waiting.exclude(bot__in=list(self._busy)).order_by("-is_dropped", "pk")
            next_of_each = {one.bot: one for one in reversed(free)}
            upload = min(
                filter(self._is_due, next_of_each.values()),
                key=lambda one: (self._last_turns.get(one.bot, 0), one.pk),
                default=None,
            )
            if upload:
                self._busy.add(upload.bot)
            return upload

    def _is_due(self, upload: Upload) -> bool:
        wait = self.waits.get(upload.pk, 0)
        waited = monotonic() - self._last_turns.get(upload.bot, 0)
        if upload.is_dropped:
            return waited >= min(wait, 0.5)
        return waited >= wait and not self._shared.disk_is_low

    def _decide(self, upload: Upload) -> bool:
        row = Upload.objects.filter(pk=upload.pk)
        result = self._unrecorded.get(upload.pk) or self._entered_before(upload)
        if result is None and upload.is_dropped:
            result = self._request(upload).result(reason=_DROPPED)
        if result is None:
            upload.file.open(
                "rb"
            ).close()  # a file that the server has lost is no participant's fault
            row.update(status="checking", steps=[])
            try:
                result = self._check(upload)
            except BaseException:
                row.update(status="queued", steps=[])
                raise
        self._unrecorded[upload.pk] = result
        self._record(upload, result)
        del self._unrecorded[upload.pk]
        return True

    def _request(self, upload: Upload) -> SubmitRequest:
        name = upload.bot
        return SubmitRequest(
            source=str(upload.file),
            name=name,
            author=name,
            late=False if self._setup.contest.deadline else None,
            entry=upload.source,
            time=upload.created.isoformat(timespec="seconds"),
            options=upload.options,
            note=upload.note,
        )

    def _entered_before(self, upload: Upload) -> SubmitResult | None:
        """Find the version of an upload that was entered, though the database does not say so."""
        request = self._request(upload)
        for code in self._setup.context.store.versions(request.name, withdrawn=True):
            if (code.provenance.source, code.provenance.submitted) == (request.entry, request.time):
                return request.result(status="entered", label=code.label)
        return None

    def _check(self, upload: Upload) -> SubmitResult:
        request, steps = self._request(upload), []
        row, seen = Upload.objects.filter(pk=upload.pk), -1

        def stop_if_unwanted(text: str) -> None:
            nonlocal seen
            is_news, seen = seen != (revision := self._shared.status.revision), revision
            if self._shared.stopping.is_set() or (is_news and row.filter(is_dropped=True).exists()):
                raise Stopped

        def on_step(step: CheckStep) -> None:
            steps.append(msgspec.to_builtins(step))
            row.update(steps=steps)

        submitter = Submitter(
            examiner=self._shared.examiner(upload.bot, stop_if_unwanted),
            allow_unrepeatable=True,
            skips_unchanged=True,
            keeps_withdrawn=False,
            on_step=on_step,
        )
        return submitter.result_of(request)

    def _record(self, upload: Upload, result: SubmitResult) -> None:
        def without_folder(text: str) -> str:
            return text.replace(f"{upload.file.parent}/", "")

        size = 0
        if result.status == "entered" and result.label:
            size = upload.size + size_of(self._setup.context.store.version(result.label).root)
        with transaction.atomic():
            Upload.objects.filter(pk=upload.pk).update(
                status=result.status,
                label=result.label or "",
                reason=without_folder(result.reason),
                detail=without_folder(result.detail),
                steps=msgspec.to_builtins(result.steps),
                notes=result.notes if result.reason else result.remarks,
                size=size,
            )
            ContestStatus.change()
        if not size:
            remove_tree(upload.file.parent)
