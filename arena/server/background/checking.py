"""Checking and entering uploads, as `arena submit` does. Entrants take turns."""

import logging
import threading
from time import monotonic

import msgspec
from django.db import transaction

from arena.catalog.snapshots import size_of
from arena.sandbox.failures import SandboxFailure
from arena.server import uploads
from arena.server.background.shared import Shared, Stopped
from arena.server.models import WAITING, State, Upload
from arena.submissions.check_games import Plan
from arena.submissions.checking import CheckStep
from arena.submissions.examining import Examiner
from arena.submissions.submitting import Request, SubmitResult, Submitter
from arena.temporary import remove_tree

logger = logging.getLogger(__name__)

_OWN_FAILURE = (
    "The server failed while it checked this. Tell the organiser, whose log has the cause."
)


class Checking:
    """Several threads may take steps at once. Each entrant's uploads go one by one, in order."""

    def __init__(self, shared: Shared) -> None:
        self._shared, self._setup = shared, shared.setup
        self._lock, self._busy = threading.Lock(), set[int]()
        self._last_turns: dict[int, float] = {}

    def step(self) -> bool:
        if self._shared.disk_is_low or (upload := self._take()) is None:
            return False
        row = Upload.objects.filter(pk=upload.pk)
        try:
            row.update(status="checking", steps=[])
            self._record(upload, self._entered_before(upload) or self._check(upload))
        except BaseException:
            row.update(status="queued", steps=[])
            raise
        finally:
            self._last_turns[upload.account.pk] = monotonic()
            self._busy.discard(upload.account.pk)
        return True

    def _take(self) -> Upload | None:
        with self._lock:
            # One that is `checking` and not busy could not be put back, as on a full disk.
            waiting = Upload.objects.filter(status__in=WAITING)
            free = waiting.exclude(account__in=list(self._busy)).select_related("account")
            upload = min(
                free,
                key=lambda one: (self._last_turns.get(one.account.pk, 0), one.pk),
                default=None,
            )
            if upload:
                self._busy.add(upload.account.pk)
            return upload

    def _request(self, upload: Upload) -> Request:
        name = upload.account.name
        return Request(
            source=str(upload.file),
            name=name,
            author=name,
            late=False if self._setup.rules.deadline else None,
            entry=f"{upload.file_name} (upload {upload.pk})",
            time=upload.created.isoformat(timespec="seconds"),
        )

    def _entered_before(self, upload: Upload) -> SubmitResult | None:
        """By a server that was killed before it could note that."""
        request = self._request(upload)
        latest = self._setup.context.store.latest(request.name)
        own = request.entry, request.time
        if latest and (latest.provenance.source, latest.provenance.submitted) == own:
            return request.result(status="entered", label=latest.label)
        return None

    def _check(self, upload: Upload) -> SubmitResult:
        setup, request, steps = self._setup, self._request(upload), []

        def show(text: str) -> None:
            if self._shared.stopping.is_set():
                raise Stopped

        def on_step(step: CheckStep) -> None:
            steps.append(msgspec.to_builtins(step))
            Upload.objects.filter(pk=upload.pk).update(steps=steps)

        examiner = Examiner(
            context=setup.context,
            level=setup.contest.ladder.sandbox,
            limits=setup.contest.ladder.limits,
            plan=Plan([variant.rules for variant in setup.contest.variants]),
            show=show,
            contest=setup.rules,
            may_fetch_urls=False,
        )
        submitter = Submitter(
            examiner=examiner,
            allow_unrepeatable=True,
            skips_unchanged=True,
            keeps_withdrawn=False,
            room_bytes=uploads.room_bytes(upload.account),
            on_step=on_step,
        )
        try:
            return submitter.result_of(request)
        except (Stopped, SandboxFailure):
            raise
        except Exception:  # it would otherwise be tried for ever, and hold up the final
            logger.exception("Checking upload %d of %s failed.", upload.pk, request.name)
            return request.result(reason=_OWN_FAILURE)

    def _record(self, upload: Upload, result: SubmitResult) -> None:
        def plain(text: str) -> str:
            return text.replace(f"{upload.file.parent}/", "")

        size = 0
        if result.status == "entered" and result.label:
            size = upload.size + size_of(self._setup.context.store.version(result.label).root)
        with transaction.atomic():
            Upload.objects.filter(pk=upload.pk).update(
                status=result.status,
                label=result.label or "",
                reason=plain(result.reason),
                detail=plain(result.detail),
                steps=msgspec.to_builtins(result.steps),
                notes=result.notes if result.reason else result.remarks,
                size=size,
            )
            State.change()
        if not size:
            remove_tree(upload.file.parent)
