"""Finds out which bots can start, before any game."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.catalog.entrants import Entrant
from arena.execution.events import BotPrinted, StartFailed, TaskBlocked, TaskEnded, TaskLost
from arena.execution.pool import Pool
from arena.execution.tasks import Trial
from arena.limits import Limits
from arena.sandbox.failures import SandboxFailure

ATTEMPTS = 4
"""How often the same work is given to a worker, if workers keep being lost at it."""
LOST_WORKER_ADVICE = (
    "Check the machine's free memory and disk. Under `sandbox: none` a bot can end its worker; "
    "use `sandbox: process` to make that a forfeit."
)


class Trials(NamedTuple):
    failures: dict[str, str]
    """Why each bot that cannot start does not."""
    printed: list[BotPrinted]


def try_out(pool: Pool, entrants: Sequence[Entrant], limits: Limits) -> Trials:
    """Start each bot once, in a pool that has no other work."""
    open_trials: dict[int, tuple[Entrant, int]] = {}
    failures, printed = {}, []

    def add(entrant: Entrant, attempt: int) -> None:
        trial = Trial(entrants=(entrant,), limits=limits)
        open_trials[trial.id] = entrant, attempt
        pool.add(trial)

    for entrant in entrants:
        add(entrant, 1)
    while open_trials:
        for event in pool.events():
            entrant, attempt = open_trials[event.task]
            match event:
                case BotPrinted():
                    printed.append(BotPrinted(event.task, entrant.name, event.output))
                case StartFailed():
                    failures[entrant.name] = event.reason
                case TaskBlocked():
                    raise SandboxFailure(event.reason, event.detail)
                case TaskLost() if attempt < ATTEMPTS:
                    add(entrant, attempt + 1)
                case TaskLost():
                    lost = f"Its worker was lost {attempt} times ({event.reason})."
                    failures[entrant.name] = f"{lost} {LOST_WORKER_ADVICE}"
            if isinstance(event, TaskEnded):
                del open_trials[event.task]
    return Trials(dict(sorted(failures.items())), printed)
