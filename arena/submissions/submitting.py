"""`arena submit`: install and check bots, and only then enter them."""

import dataclasses
import threading
import unicodedata
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, NamedTuple

import msgspec

from arena.catalog.code import Code
from arena.errors import ArenaError
from arena.sandbox.failures import SandboxFailure
from arena.submissions.checking import REPEATS, CheckResult
from arena.submissions.examining import Examiner, shown
from arena.submissions.names import require_free_name
from arena.submissions.sources import stem_of
from arena.temporary import TemporaryFolder

_AHEAD_PER_WORKER = 8
"""How many bots may be installed and waiting for a slow one before them to be entered."""


class SubmitResult(msgspec.Struct, frozen=True, kw_only=True):
    """What became of one source."""

    name: str = ""
    source: str
    status: Literal["entered", "passed", "refused"]
    """`passed` stands for `entered` in a dry run."""
    label: str | None = None
    """Such as `mine@2`, if it was entered."""
    reason: str = ""
    """Why it was refused, in one line."""
    detail: str = ""
    """More on that, such as the bot's traceback."""
    file: str = ""
    class_name: str = ""
    """The file and class that were used, for a Python bot that loaded."""
    notes: tuple[str, ...] = ()
    """What else its author should know, such as another bot among its files."""


class _Checked(NamedTuple):
    staging: TemporaryFolder
    code: Code
    check: CheckResult


@dataclass(kw_only=True)
class Submitter:
    """Takes one batch of submissions."""

    examiner: Examiner
    name: str = ""
    by_file: bool = False
    command: Sequence[str] = ()
    allow_unrepeatable: bool = False
    dry_run: bool = False
    _sources_by_name: dict[str, str] = field(default_factory=dict)

    def submit(self, source: str) -> SubmitResult:
        """Enter the bot; or raise, with the store as it was."""
        result = self._enter(source, self._check(source, self.examiner))
        if result.reason:
            raise ArenaError(result.reason, "\n\n".join([result.detail, *result.notes]))
        return result

    def submit_all(
        self, sources: Iterable[str], workers: int
    ) -> Generator[SubmitResult, None, None]:
        """Several are checked at once, and all are entered in order.

        Raises only for a failure of the machine, which is no reason to refuse anyone.
        """
        stopping = threading.Event()

        def show(text: str) -> None:
            if stopping.is_set():
                raise CancelledError
            self.examiner.show(text)

        examiner = dataclasses.replace(self.examiner, show=show)
        pool = ThreadPoolExecutor(workers, "padan-submit")
        started = ((one, pool.submit(self._check, one, examiner)) for one in sources)
        queue: deque[tuple[str, Future[_Checked]]] = deque()
        try:
            queue.extend(islice(started, _AHEAD_PER_WORKER * workers))
            while queue:
                yield self._enter_or_refuse(*queue[0])
                queue.popleft()
                queue.extend(islice(started, 1))
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
            for _, future in queue:
                if not future.cancelled() and not future.exception():
                    future.result().staging.close()

    def _enter_or_refuse(self, source: str, checked: Future[_Checked]) -> SubmitResult:
        try:
            return self._enter(source, checked.result())
        except SandboxFailure:
            raise
        except ArenaError as error:
            return SubmitResult(
                name=self.name or stem_of(source),
                source=shown(source),
                status="refused",
                reason=str(error),
                detail=error.detail,
            )

    def _check(self, source: str, examiner: Examiner) -> _Checked:
        with ExitStack() as on_failure:
            staging = on_failure.enter_context(examiner.context.store.staging())
            hand_in = examiner.install(source, staging.path, self.command, self.name)
            name = self.name or (stem_of(source) if self.by_file else hand_in.code.name)
            name = unicodedata.normalize("NFC", name.strip())
            require_free_name(name, examiner.context.catalog)
            with examiner.check_of(name, hand_in, {}) as check:
                checked = _Checked(staging, hand_in.code, check.run(hand_in, bool))
            on_failure.pop_all()
        return checked

    def _enter(self, source: str, checked: _Checked) -> SubmitResult:
        staging, code, check = checked
        result = SubmitResult(
            name=check.name,
            source=shown(source),
            status="passed",
            file=check.file,
            class_name=check.class_name,
            notes=check.notes,
        )
        change, last = msgspec.structs.replace, check.steps[-1]
        with staging:
            if last.failure and not (last.title == REPEATS and self.allow_unrepeatable):
                return change(result, status="refused", reason=check.reason, detail=last.failure)
            if earlier := self._sources_by_name.get(check.name):
                mend = "" if self.by_file else ", or name each bot after its file with --by-file"
                raise ArenaError(
                    f"{earlier} has just been entered under the same name, '{check.name}'. "
                    f"Submit this one with --name{mend}."
                )
            self._sources_by_name[check.name] = result.source
            if last.failure:
                result = change(result, notes=(*result.notes, "Its games do not repeat."))
            if self.dry_run:
                return result
            stored = self.examiner.context.store.add(check.name, result.source, code)
            return change(result, status="entered", label=stored.label)
