"""Running tasks on a Dask cluster: the runner's side. See docs/cluster.md."""

import logging
import queue
import secrets
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import metadata
from typing import Any

from arena import __version__
from arena.errors import ArenaError, UsageError
from arena.plugins.catalog import DISTRIBUTION
from arena.plugins.program import Program
from arena.sandbox.limits import Level, Limits
from arena.tournament import outpost
from arena.tournament.entrants import Entrant
from arena.tournament.pool import Job, Pool
from arena.tournament.tasks import Result, Task, Trial

try:
    import distributed
except ImportError:
    raise UsageError(
        "--scheduler needs Dask. Install padan-arena with its `cluster` extra."
    ) from None

logger = logging.getLogger(__name__)

_ROLL_CALL_SECONDS = 0.5
_CONNECT_SECONDS = 15


class ClusterPool(Pool):
    """Each task goes to one named worker, so that none runs on a worker not yet admitted."""

    def __init__(self, address: str, level: Level, programs: Iterable[Program]) -> None:
        # Dask logs a traceback for each lost connection; those that matter are reported here.
        for name in ("distributed", "distributed.client", "tornado.application"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            self._client: Any = distributed.Client(  # type: ignore[no-untyped-call]
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise ArenaError(
                f"Cannot reach a Dask scheduler at {address}: {error}. Start one with "
                "`dask scheduler`, and give the address that it prints."
            ) from None
        self._address, self._level = address, level
        self._roots = {program.digest: program.root for program in programs}
        self._token = secrets.token_hex(8)
        self._workers: dict[str, dict[str, Any]] = {}
        """Those that have the right version, the sandbox and the code, by address."""
        self._ready: set[str] = set()
        """Those among them on which every bot has started."""
        self._refused: dict[str, str] = {}
        self._flying: dict[Any, tuple[str, Job]] = {}
        self._landed: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._retries: deque[Job] = deque()
        self._trial: Trial | None = None
        self._next_roll_call = 0.0
        self._told_of_waiting = False

    def try_out(self, entrants: Sequence[Entrant], limits: Limits) -> list[Result]:
        """A bot is at fault if it starts nowhere; otherwise the worker where it does not is."""
        self._trial = Trial(tuple(entrants), limits)
        trials: dict[str, Result] = {}
        while self._flying or not trials:
            trials |= {address: results[0] for address, _, results in self._step()}
        best = min(trials.values(), key=lambda trial: len(trial.failures))
        playing = tuple(entrant for entrant in entrants if entrant.name not in best.failures)
        self._trial = Trial(playing, limits)
        for address, trial in trials.items():
            self._judge_trial(address, trial, excused=best.failures)
        return [best]

    def results(self, tasks: Iterable[Task]) -> Iterator[Result]:
        fresh = map(Job, tasks)
        waiting = next(fresh, None)
        while waiting or self._retries or self._flying:
            for address in self._ready:
                # One more than it can run hides the round trip.
                room = self._workers[address]["nthreads"] + 1
                for _ in range(room - sum(at == address for at, _ in self._flying.values())):
                    if self._retries:
                        self._submit(address, self._retries.popleft())
                    elif waiting:
                        self._submit(address, waiting)
                        waiting = next(fresh, None)
            for address, job, results in self._step():
                if isinstance(job.task, Trial):
                    self._judge_trial(address, results[0])
                else:
                    yield from results

    def close(self) -> None:
        with suppress(Exception):
            if self._client.status == "running":
                self._client.cancel(list(self._flying))
                workers = list(self._workers)
                self._client.run(outpost.release, self._token, workers=workers, on_error="ignore")
        with suppress(Exception):
            self._client.close(timeout=5)

    @contextmanager
    def _needing_scheduler(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, OSError):
                raise
            raise ArenaError(
                f"The Dask scheduler at {self._address} is gone. The games so far are logged; "
                "start it again and finish the run with `arena resume`."
            ) from None

    def _submit(self, address: str, job: Job) -> None:
        with self._needing_scheduler():
            future = self._client.submit(
                outpost.run_task, self._token, self._level, job.task, workers=[address], pure=False
            )
        self._flying[future] = address, job
        future.add_done_callback(self._landed.put)

    def _step(self) -> Iterator[tuple[str, Job, list[Result]]]:
        """Wait a moment for one task to finish."""
        if time.monotonic() > self._next_roll_call:
            with self._needing_scheduler():
                self._roll_call()
            self._next_roll_call = time.monotonic() + _ROLL_CALL_SECONDS
        try:
            future = self._landed.get(timeout=_ROLL_CALL_SECONDS)
        except queue.Empty:
            return
        if future not in self._flying:
            return
        address, job = self._flying[future]
        try:
            # If the worker dies holding the result, Dask would wait for it to come back.
            results = future.result(timeout=5)
        except TimeoutError:
            self._landed.put(future)
        except ArenaError as error:
            self._refuse(address, str(error))
        except (Exception, distributed.CancelledError) as error:
            self._dismiss(address, error)
        else:
            del self._flying[future]
            yield address, job, results

    def _roll_call(self) -> None:
        present = self._client.sync(self._client.scheduler.identity, n_workers=-1)["workers"]
        for address in self._workers.keys() - present.keys():
            self._dismiss(address, "it left the cluster")
        for address in present.keys() - self._workers.keys() - self._refused.keys():
            self._workers[address] = present[address]
            try:
                self._admit(address)
            except (OSError, KeyError):  # it died while it was being asked
                self._workers.pop(address, None)
        if self._workers:
            self._told_of_waiting = False
        elif refusals := [
            self._refused[address] for address in present if address in self._refused
        ]:
            raise ArenaError("No worker of the cluster can be used.", "\n".join(refusals))
        elif not self._told_of_waiting:
            logger.warning("Waiting for a worker. Start one: dask worker %s", self._address)
            self._told_of_waiting = True

    def _admit(self, address: str) -> None:
        def ask(function: Any, *arguments: object) -> Any:
            return self._client.run(function, *arguments, workers=[address])[address]

        try:
            # A function of the standard library, which any worker can run.
            version = ask(metadata.version, DISTRIBUTION)
            if version == __version__:
                version, obstacle, missing = ask(outpost.survey, list(self._roots))
        except ImportError:
            version = "none"
        if version != __version__:
            self._refuse(address, f"its padan-arena is {version}. Install {__version__} there")
        elif obstacle and self._level == "strict":
            self._refuse(address, f"it cannot give the strict sandbox: {obstacle}")
        else:
            for digest in missing:
                ask(outpost.store_code, digest, outpost.pack(self._roots[digest]))
            assert self._trial
            self._submit(address, Job(self._trial))

    def _judge_trial(self, address: str, trial: Result, excused: Iterable[str] = ()) -> None:
        if address not in self._workers:
            return
        for name in trial.failures.keys() - set(excused):
            self._refuse(address, f"{name} does not start there ({trial.failures[name]})")
            return
        self._ready.add(address)

    def _refuse(self, address: str, reason: str) -> None:
        name = self._workers[address]["name"]
        known_as = address if name == address else f"{name} ({address})"
        self._refused[address] = f"The worker {known_as} is refused: {reason.rstrip('.')}."
        logger.warning("%s", self._refused[address])
        self._dismiss(address, reason)

    def _dismiss(self, address: str, reason: object) -> None:
        """Take back its tasks. If it is still there, the next roll call admits it afresh."""
        del self._workers[address]
        self._ready.discard(address)
        for future, (at, job) in list(self._flying.items()):
            if at == address:
                del self._flying[future]
                future.cancel()
                if not isinstance(job.task, Trial):
                    self._retries.extend(filter(None, [job.again(reason)]))
                elif isinstance(reason, Exception):
                    self._refused[address] = f"The worker {address} is refused: {reason!r}."
                    logger.warning("%s", self._refused[address])
