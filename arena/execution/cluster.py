"""A pool on a Dask cluster. See docs/runs.md."""

import logging
import secrets
import threading
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any

from msgspec.structs import replace

from arena.errors import ArenaError, UsageError
from arena.execution.cluster_member import Member, TaskUnwanted, TrialKey, trial_keys
from arena.execution.events import StartFailed, TaskBlocked, TaskLost
from arena.execution.pool import Pool
from arena.execution.tasks import Task, Trial
from arena.execution.worker import SILENT_SECONDS
from arena.limits import Level
from arena.text import gist

try:
    import distributed
except ImportError:
    raise UsageError(
        "--scheduler needs Dask. Install padan-arena with its `cluster` extra."
    ) from None

logger = logging.getLogger(__name__)

_ROLL_CALL_SECONDS = 0.5
_ANSWER_SECONDS = 15
_UNANSWERED_CALLS = 4


class ClusterPool(Pool):
    """Runs tasks on a Dask cluster. A task goes to one named worker, once that is admitted.

    One thread follows the cluster's workers, and each of those has threads that feed it.
    """

    def __init__(self, address: str, level: Level) -> None:
        super().__init__()
        try:
            self._client: Any = distributed.Client(  # type: ignore[no-untyped-call]
                address, timeout=_ANSWER_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise ArenaError(
                f"Cannot reach a Dask scheduler at {address}: {error}. Start one with "
                "`dask scheduler`, and give the address that it prints."
            ) from None
        self._address, self._level = address, level
        self._token = secrets.token_hex(8)
        self._members: dict[str, Member] = {}
        self._told_of_waiting = False
        self._told_of_trials: set[tuple[str, TrialKey]] = set()
        self._closing = threading.Event()
        self._start_thread(self._follow_cluster)

    @property
    def size(self) -> int:
        return sum(member.slots for member in self._in_service())

    def close(self) -> None:
        # The scheduler cancels the tasks of a client that has left.
        self._queue.close()
        self._closing.set()
        with suppress(Exception):
            self._client.close(timeout=2)

    def _in_service(self) -> list[Member]:
        return [member for member in list(self._members.values()) if not member.retired]

    def _follow_cluster(self) -> None:
        while not self._closing.is_set():
            self._update_members(self._present())
            self._settle_failed_starts()
            self._closing.wait(_ROLL_CALL_SECONDS)

    def _present(self) -> dict[str, Any]:
        for attempt in range(_UNANSWERED_CALLS):
            try:
                present: dict[str, Any] = self._client.sync(
                    self._client.scheduler.identity, n_workers=-1, callback_timeout=_ANSWER_SECONDS
                )["workers"]
            except TimeoutError:
                if attempt == 0 and not self._closing.is_set():
                    logger.warning("Waiting for the Dask scheduler at %s.", self._address)
            except Exception:
                break
            else:
                for member in self._members.values() if attempt else ():
                    member.heard = monotonic()  # the silence was the scheduler's
                return present
        raise ArenaError(
            f"The Dask scheduler at {self._address} is gone. The games so far are logged.",
            command_advice="Start it again and finish the run with `arena resume`.",
        )

    def _update_members(self, present: dict[str, Any]) -> None:
        for address in self._members.keys() - present.keys():
            # The scheduler may give up on a worker that hangs before this pool does.
            self._lose(self._members.pop(address), "has left the cluster", "it left the cluster")
        for address, facts in present.items():
            member = self._members.get(address)
            alive = member is None or facts["last_seen"] != member.last_seen
            if member is None or (alive and member.retired and not member.refusal):
                member = Member(self._client, self._token, self._level, address, facts)
                self._members[address] = member
                self._start_thread(partial(self._admit, member))
            elif alive:
                member.last_seen, member.heard = facts["last_seen"], monotonic()
            elif not member.retired and monotonic() - member.heard > SILENT_SECONDS:
                self._lose(member, "has hung", f"{member.name} hung")
        refusals = [member.refusal for member in self._members.values()]
        if refusals and all(refusals):
            raise ArenaError("No worker of the cluster can be used.", "\n".join(refusals))
        waiting = not self._in_service()
        if waiting and not self._told_of_waiting:
            logger.warning("Waiting for a worker. Start one: dask worker %s", self._address)
        self._told_of_waiting = waiting

    def _settle_failed_starts(self) -> None:
        """End the tasks of a bot that starts on no worker, and warn of one that starts on some."""
        members = self._in_service()
        for task in self._queue.waiting() if members else ():
            if any(member.accepts(task) for member in members):
                continue
            failed = members[0].failed_trials
            events = next(failed[key] for key in trial_keys(task) if key in failed)
            if not isinstance(task, Trial):
                events = [TaskLost(task.id, "no worker can start both bots")]
            self._queue.report(replace(event, task=task.id) for event in events)
        for member in members:
            for key, events in list(member.failed_trials.items()):
                told = member.name, key
                if told not in self._told_of_trials and any(key in m.started for m in members):
                    self._told_of_trials.add(told)
                    reason = next(one.reason for one in events if isinstance(one, StartFailed))
                    logger.warning(
                        "The worker %s gets no games of %s, which does not start there: %s",
                        *(member.name, member.bot_names[key], gist(reason)),
                    )

    def _admit(self, member: Member) -> None:
        try:
            member.slots = member.admit()
        except (OSError, KeyError):  # it died while it was being asked
            self._retire(member, "it left the cluster")
        except Exception as error:
            self._refuse(member, str(error) if isinstance(error, ArenaError) else repr(error))
        for _ in range(member.slots):
            self._start_thread(partial(self._feed, member))

    def _feed(self, member: Member) -> None:
        while task := self._queue.take(member.name, member.accepts, lambda: member.retired):
            try:
                self._run(member, task)
            except TaskUnwanted:
                continue
            except ArenaError as error:
                self._refuse(member, str(error))
            except (Exception, distributed.CancelledError) as error:
                if self._client.status != "running":
                    return  # the scheduler is gone, which `_follow_cluster` reports
                self._lose(member, "has failed", f"{member.name} failed with {error!r}")

    def _run(self, member: Member, task: Task) -> None:
        events = member.run(task, partial(self._queue.is_running, task))
        if events is None:
            self._queue.put_back(task)
        elif isinstance(last := events[-1], TaskBlocked):
            self._queue.report(events[:-1])
            self._refuse(member, last.reason)
        else:
            self._queue.report(events)

    def _lose(self, member: Member, news: str, reason: str) -> None:
        if not (member.retired or self._closing.is_set()):
            logger.warning("The worker %s %s. Its games go elsewhere.", member.name, news)
        self._retire(member, reason)

    def _refuse(self, member: Member, reason: str) -> None:
        if not (member.retired or self._closing.is_set()):
            refusal = f"The worker {member.name} is refused: {reason.rstrip('.')}."
            logger.warning("%s", refusal)
            member.refusal = refusal
            self._retire(member, f"{member.name} was refused")

    def _retire(self, member: Member, reason: str) -> None:
        """Take back its tasks. Unless it is refused, it is admitted afresh when next heard from."""
        if member.retired:
            return
        member.retired = True
        self._queue.wake_takers()
        running = self._queue.running()
        self._queue.report(TaskLost(task.id, reason) for task, at in running if at == member.name)
