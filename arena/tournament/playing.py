"""What starting, resuming and updating a run share: readying the bots, the pool and the runner."""

import logging
import os
import platform
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from arena import __version__
from arena.building.preparing import Preparer
from arena.catalog.entrants import Entrant, strangers
from arena.catalog.store import SERVER_DATABASE
from arena.context import Context
from arena.errors import ArenaError, UsageError
from arena.execution.local import LocalPool
from arena.execution.pool import Pool
from arena.limits import Level
from arena.log.config import BotSpec, Config
from arena.log.journal import FieldRecord, JournalWriter, Reopened
from arena.log.run_record import RunRecord
from arena.log.writing import RunWriter, write_run
from arena.progress import Progress
from arena.ranking.comparison import Question
from arena.sandbox import machine
from arena.sandbox.backend import require_hidden
from arena.text import gist, shell_word
from arena.tournament import seeds
from arena.tournament.batches import Batches
from arena.tournament.own_store import store_record
from arena.tournament.runner import Runner
from arena.tournament.stored_run import RunState

logger = logging.getLogger(__name__)

_SERVERS_FOLDERS = re.compile(r"ladder|server|final(-discarded-\d+)?")
_MISSING_MODULE_ADVICE = (
    "Give a bot of several files as a folder. `arena submit` installs a bot's libraries, and "
    "`arena check` says more."
)


@dataclass(frozen=True)
class RunOptions:
    """Where the games are played, and what is shown meanwhile."""

    workers: int | None = None
    scheduler: str | None = None
    progress: bool = False
    keep_going: bool = False
    """Whether a bot that no longer starts forfeits, and does not stop the run."""
    watch: Callable[[int, int], object] = lambda played, planned: None
    """A function that is told the progress at least twice a second.

    It may raise, to stop the run.
    """
    part_of: Path | None = None
    """The folder of a tuning that has this run as a round. That is what is hidden and resumed."""
    is_on_a_server: bool = False


class Field(NamedTuple):
    entrants: list[Entrant]
    level: Level


def require_not_a_servers(folder: Path, options: RunOptions) -> None:
    """Raise if `folder` is among the runs of a server, unless that is who asks."""
    if options.is_on_a_server:
        return
    for path in (Path(os.path.abspath(folder)), folder.resolve()):
        for place in (path, *path.parents):
            if _SERVERS_FOLDERS.fullmatch(place.name) and (place.parent / SERVER_DATABASE).exists():
                raise UsageError(
                    f"{folder} belongs to the server whose home is {place.parent}, and only that "
                    "may change it. Start the server, and use its organiser's page."
                )


@contextmanager
def prepared(
    config: Config,
    bots: Sequence[BotSpec],
    out: Path,
    options: RunOptions,
    context: Context,
    is_stored: bool = False,
) -> Iterator[Field]:
    """Ready the bots for the while. With `is_stored`, it is the run in `out` that names them."""
    hidden = [options.part_of or out, *([Path(config.file)] if config.file else [])]
    level = config.sandbox
    if not (options.scheduler and level == "strict"):  # each worker there is asked for itself
        stored_in = options.part_of or (out if is_stored else None)
        level = context.vetting.level_for(level, bots, config.file, stored_in)
    with Preparer(context.catalog, [*hidden, context.results], level) as preparer:
        entrants = [preparer.entrant(bot) for bot in bots]
        if config.hides_reference_bots:
            entrants = [
                replace(one, code=replace(one.code, hides_reference_bots=True))
                if one.code.number
                else one
                for one in entrants
            ]
        if level == "strict" and strangers(entrants) and not options.scheduler:
            require_hidden([*hidden, context.store.home])
        yield Field(entrants, level)


def warn_of_left_out(left_out: dict[str, str]) -> None:
    for name, reason in left_out.items():
        logger.warning("%s cannot start and is left out: %s", name, gist(reason))
    if any("ModuleNotFoundError" in reason for reason in left_out.values()):
        logger.info(_MISSING_MODULE_ADVICE)


def require_starting(failures: dict[str, str], options: RunOptions) -> None:
    """Raise if a bot that started before no longer does, unless the run is to keep going."""
    for name, reason in failures.items():
        if not options.keep_going:
            raise ArenaError(
                f"{name} no longer starts here. If this machine is the cause, mend that. If the "
                "bot is, add --keep-going, and it forfeits its games.",
                reason,
            )
        logger.warning("%s no longer starts: %s", name, gist(reason))


def play(
    state: RunState,
    field: Field,
    pool: Pool,
    log: RunWriter,
    options: RunOptions,
    context: Context,
    updated: RunRecord | None = None,
) -> None:
    matches, journal = state.matches, state.journal
    resume_command = f"arena resume {shell_word(options.part_of or log.folder)}"
    try:
        with (
            closing(JournalWriter(log.folder, journal)) as writer,
            closing(Progress(options.progress, 0 if updated else matches.games_played)) as progress,
        ):
            if matches.rounds and not journal.rounds:
                writer.add_round([tally.match for tally in matches.rounds[0]])
            if updated:
                # Last week's cards may be public, and so may a copy of this run that went on.
                # A marking's cards are never published, and have to stay the same.
                salt = "" if updated.config.marking else seeds.salt(field.entrants, context.store)
                writer.add(FieldRecord.of(updated, matches.games, salt))
                store = store_record(context.store) or state.run.store
                write_run(log.folder, replace(state.run, updates=journal.updates, store=store))
                state.follow_journal()
            for number in sorted(state.to_reopen()):
                writer.add(Reopened(number))
            batches = Batches(
                matches=matches,
                entrants={entrant.name: entrant for entrant in field.entrants},
                versions={name: state.season.logged_version(name) for name in state.playing},
                seed_at=state.seed_at,
                limits=state.config.limits,
                pool=pool,
                log=log,
                journal=writer,
            )
            Runner(
                planner=state.planner,
                batches=batches,
                progress=progress,
                listener=context.plugins.game_finished,
                watch=options.watch,
            ).play()
    except KeyboardInterrupt:
        logger.warning("Interrupted. To finish the run: %s", resume_command)
        raise
    if 0 < len(journal.set_aside) == len(matches.tallies):
        advice = f"To try them again: {resume_command}"
        raise ArenaError("Every match was set aside.", command_advice=advice)


def record_of(
    config: Config, field: Field, left_out: dict[str, str], question: Question | None
) -> RunRecord:
    return RunRecord(
        name=config.name,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=config.seed,
        seed_digits=str(config.seed),
        sandbox=field.level,
        versions={"padan-arena": __version__, "python": platform.python_version()},
        config=config,
        bots={entrant.name: entrant.record() for entrant in field.entrants},
        left_out=left_out,
        games=0,
        comparison=msgspec.to_builtins(question),
    )


def pool_for(field: Field, config: Config, options: RunOptions) -> Pool:
    entrants, level = field
    if options.scheduler:
        from arena.execution.cluster import ClusterPool

        return ClusterPool(options.scheduler, level)
    workers = options.workers or config.workers or machine.available_cores()
    if level != "none" and strangers(entrants):
        workers = machine.workers_that_fit(workers)
    return LocalPool(level, workers)
