"""`arena submit`: install and check bots, and only then enter them."""

import dataclasses
import threading
import unicodedata
from collections import deque
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from arena.catalog.code import Code
from arena.errors import ArenaError
from arena.sandbox.failures import SandboxFailure
from arena.submissions import archives
from arena.submissions.check.checking import MEANS_IT, REPEATS, CheckResult, CheckStep
from arena.submissions.check.examining import Examiner, shown
from arena.submissions.names import require_free_name
from arena.submissions.sources import location_of, stem_of
from arena.temporary import TemporaryFolder
from arena.text import letters, printable, shell_word

_AHEAD_PER_WORKER = 8
"""How many bots may be installed and waiting for a slow one before them to be entered."""


class SubmitResult(msgspec.Struct, frozen=True, kw_only=True):
    """What became of one source."""

    name: str = ""
    source: str
    status: Literal["entered", "passed", "unchanged", "refused", "missing"]
    """The outcome. A dry run has `passed` for `entered`. Only a class has `missing`, and only a
    class or a server `unchanged`."""
    label: str | None = None
    """Its name and version, such as `mine@2`, if it was entered or is unchanged."""
    reason: str = ""
    """Why it was refused, in one line."""
    detail: str = ""
    """More on the refusal, such as the bot's traceback."""
    file: str = ""
    class_name: str = ""
    """The file and class that were used, for a Python bot that loaded."""
    notes: tuple[str, ...] = ()
    """What else its author should know, such as another bot among its files."""
    author: str = ""
    author_id: str = ""
    late: bool | None = None
    """Whether it was handed in late, or None if that is not known."""
    commit: str = ""
    steps: tuple[CheckStep, ...] = ()

    @property
    def remarks(self) -> list[str]:
        """Which file and class were used, and then the `notes`."""
        used = [f"The bot is the class {self.class_name} in {self.file}."] if self.file else []
        return [*used, *self.notes]

    def raise_if_refused(self) -> None:
        if self.reason:
            raise ArenaError(self.reason, "\n\n".join([self.detail, *self.notes]))


class SubmitRequest(NamedTuple):
    """One source, and what is known of it."""

    source: str
    name: str = ""
    """The name to enter it under, in place of its own."""
    author: str = ""
    author_id: str = ""
    late: bool | None = None
    entry: str = ""
    """What a class's download calls it. Its name is then known to be its author's to use."""
    time: str = ""
    """When it was handed in, in UTC; by default when it is entered."""
    options: Mapping[str, Any] = {}
    note: str = ""

    def result(self, **outcome: object) -> SubmitResult:
        known = SubmitResult(
            name=self.name or stem_of(self.source),
            source=shown(self.entry or self.source),
            status="refused",
            author=self.author,
            author_id=self.author_id,
            late=self.late,
        )
        return replace(known, **outcome)


class _Checked(NamedTuple):
    staging: TemporaryFolder
    code: Code
    check: CheckResult


@dataclass(kw_only=True)
class Submitter:
    """Takes one batch of submissions."""

    examiner: Examiner
    by_file: bool = False
    command: Sequence[str] = ()
    allow_unrepeatable: bool = False
    allows_mistakes: bool = False
    """Whether a silent mistake is only noted, since its author can no longer mend it."""
    skips_unchanged: bool = False
    keeps_withdrawn: bool = True
    """Whether the code of a withdrawn last version counts as unchanged, and so stays out."""
    dry_run: bool = False
    on_step: Callable[[CheckStep], object] = bool
    vet_name: Callable[[SubmitRequest, str], object] | None = None
    """Called to raise if the request may not be entered under that name."""
    _sources_by_name: dict[str, str] = field(default_factory=dict)

    def submit(self, request: SubmitRequest) -> SubmitResult:
        """Enter the bot; or raise, with the store as it was."""
        result = self._enter(request, self._check(request, self.examiner))
        result.raise_if_refused()
        return result

    def result_of(self, request: SubmitRequest) -> SubmitResult:
        """Enter the bot, or return its refusal. Raises only for a failure of the machine."""
        return self._enter_or_refuse(request, lambda: self._check(request, self.examiner))

    def submit_all(
        self, requests: Iterable[SubmitRequest], workers: int
    ) -> Generator[SubmitResult, None, None]:
        """Check several bots at once, and enter them in order.

        Raises only for a failure of the machine, which is no reason to refuse anyone.
        """
        stopping = threading.Event()

        def show(text: str) -> None:
            if stopping.is_set():
                raise CancelledError
            self.examiner.show(text)

        unpacking = archives.step_runner()
        examiner = dataclasses.replace(self.examiner, show=show, unpacking=unpacking)
        pool = ThreadPoolExecutor(workers, "padan-submit")
        started = ((one, pool.submit(self._check, one, examiner)) for one in requests)
        queue: deque[tuple[SubmitRequest, Future[_Checked]]] = deque()
        try:
            queue.extend(islice(started, _AHEAD_PER_WORKER * workers))
            while queue:
                yield self._enter_or_refuse(queue[0][0], queue[0][1].result)
                queue.popleft()
                queue.extend(islice(started, 1))
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
            unpacking.close()
            for _, future in queue:
                if not future.cancelled() and not future.exception():
                    future.result().staging.close()

    def _enter_or_refuse(
        self, request: SubmitRequest, check: Callable[[], _Checked]
    ) -> SubmitResult:
        try:
            return self._enter(request, check())
        except SandboxFailure:
            raise
        except ArenaError as error:
            return request.result(reason=str(error), detail=error.detail)

    def _check(self, request: SubmitRequest, examiner: Examiner) -> _Checked:
        source = request.source
        with ExitStack() as on_failure:
            staging = on_failure.enter_context(examiner.context.store.staging())
            hand_in = examiner.install(source, staging.path, self.command, request.name)
            name = request.name or (stem_of(source) if self.by_file else hand_in.code.name)
            name = unicodedata.normalize("NFC", name.strip())
            require_free_name(name, examiner.context.catalog)
            if self.vet_name:
                self.vet_name(request, name)
            code = replace(hand_in.code, options=dict(request.options))
            with examiner.check_of(name, hand_in, code.options) as check:
                checked = _Checked(staging, code, check.run(hand_in, self.on_step))
            on_failure.pop_all()
        return checked

    def _enter(self, request: SubmitRequest, checked: _Checked) -> SubmitResult:
        staging, code, check = checked
        store, last = self.examiner.context.store, check.steps[-1]
        result = self._with_lateness(request).result(
            name=check.name,
            file=check.file,
            class_name=check.class_name,
            notes=check.notes,
            commit=code.provenance.commit,
            steps=check.steps,
        )
        with staging:
            allowed = {REPEATS: self.allow_unrepeatable, MEANS_IT: self.allows_mistakes}
            if last.failure and not allowed.get(last.title):
                return replace(result, reason=check.reason, detail=last.detail)
            self._require_first_of_its_name(result)
            if last.failure:
                note = "Its games do not repeat." if last.title == REPEATS else check.reason
                result = replace(result, notes=(*result.notes, note))
            versions = store.versions(check.name, withdrawn=True)
            playing = next((one for one in reversed(versions) if not one.withdrawn), None)
            last_ones = versions[-1:] if self.keeps_withdrawn else []
            known = [_as_written(one) for one in (playing, *last_ones) if one]
            if self.skips_unchanged and _as_written(code) in known:
                return replace(result, status="unchanged", label=playing and playing.label)
            if versions and not request.entry:
                result = _as_next_version(result, request, playing or versions[-1])
            self._sources_by_name[check.name] = result.source
            if self.dry_run:
                return replace(result, status="passed")
            provenance = replace(
                code.provenance,
                location="" if request.entry else location_of(request.source),
                author=result.author,
                author_id=result.author_id,
                late=result.late,
                submitted=request.time,
                note=request.note,
            )
            stored = store.add(check.name, result.source, replace(code, provenance=provenance))
            if self.examiner.lacks_strict:  # so its source was trusted
                self.examiner.context.trust.add(Path(stored.root))
            return replace(result, status="entered", label=stored.label)

    def _with_lateness(self, request: SubmitRequest) -> SubmitRequest:
        # A download is entered long after it was handed in, so the clock says nothing of it.
        contest = self.examiner.contest
        deadline = contest.deadline if contest else None
        if deadline is None or request.entry:
            return request
        return request._replace(late=datetime.now(UTC) > deadline)

    def _require_first_of_its_name(self, result: SubmitResult) -> None:
        if earlier := self._sources_by_name.get(result.name):
            mend = "" if self.by_file else ", or name each bot after its file with --by-file"
            raise ArenaError(
                f"{earlier} has just been entered under the same name, '{result.name}'. "
                f"Submit this one with --name{mend}."
            )


def _as_written(code: Code) -> object:
    return code.provenance.fingerprint, code.options


def _as_next_version(result: SubmitResult, request: SubmitRequest, earlier: Code) -> SubmitResult:
    """Make the result a later version of `earlier`. Raises unless it is shown to be one."""
    before = earlier.provenance
    if request.name and earlier.withdrawn and request.author:
        return result  # the name has been given to someone else
    is_same_place = before.location == location_of(request.source) or (
        not before.location and before.source == result.source
    )
    if before.author and request.author:
        if letters(request.author) != letters(before.author):
            raise ArenaError(
                f"The name '{earlier.name}' belongs to the bot of {printable(before.author)}. "
                "Choose another with --name. For a new version of that bot, give its author as "
                "--author."
            )
    elif not (is_same_place or request.name):
        origin = f"came from {before.location or before.source}"
        whose = f"is by {before.author}" if before.author else origin
        raise ArenaError(
            f"The name '{earlier.name}' is taken: {earlier.label} {printable(whose)}. If this is "
            f"its next version, add --name {shell_word(earlier.name)}. If it is another bot, give "
            "it another --name."
        )
    if before.author:
        return replace(result, author=before.author, author_id=before.author_id)
    return result
