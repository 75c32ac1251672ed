"""Starting, resuming and updating a run: all that comes before and after the runner's loop."""

import logging
import platform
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
from arena.catalog.entrants import BotSpec, Entrant, strangers
from arena.config.model import Config
from arena.context import Context
from arena.errors import ArenaError, UsageError
from arena.execution.local import LocalPool
from arena.execution.pool import Pool
from arena.execution.trials import try_out
from arena.log.journal import FieldRecord, Journal, JournalWriter, Reopened
from arena.log.records import RunRecord
from arena.log.writing import RunWriter, create_run, require_unused
from arena.progress import Progress
from arena.ranking.comparison import Question
from arena.sandbox import machine
from arena.sandbox.levels import level_in_force
from arena.sandbox.limits import Level
from arena.sandbox.policy import require_hidden
from arena.text import gist, shell_word
from arena.tournament import seeds
from arena.tournament.changes import Changes, changes_between
from arena.tournament.runner import Runner
from arena.tournament.stages import StagePlanner
from arena.tournament.stored_run import RunState, StoredRun

logger = logging.getLogger(__name__)

_MISSING_MODULE_ADVICE = (
    "Give a bot of several files as a folder. `arena submit` installs a bot's libraries."
)


@dataclass(frozen=True)
class RunOptions:
    """Where the games are played, and what is shown meanwhile."""

    workers: int | None = None
    scheduler: str | None = None
    progress: bool = False
    keep_going: bool = False
    """Whether a bot that no longer starts forfeits, and does not stop the run."""


def start(
    config: Config,
    out: Path | None,
    options: RunOptions,
    context: Context,
    question: Question | None = None,
) -> Path:
    """Play a new run, and return its folder. With a `question`, stop once it is answered."""
    if out:
        require_unused(out)
    with _entrants(config, config.bots, out or context.results, options, context) as field:
        seed, home = seeds.choose_seed(config.seed), context.store.home
        is_contest = bool(strangers(field.entrants))
        if is_contest and config.seed is not None:
            seeds.warn_if_guessable(seed)
            if not question:
                seeds.warn_if_used(seed, home, [context.results, *([out.parent] if out else [])])
        config = replace(config, seed=seed, workers=options.workers or config.workers)
        with _pool(field, config, options) as pool:
            left_out, printed = try_out(pool, field.entrants, config.limits)
            _warn_of_left_out(left_out)
            run = _record(config, field, left_out, question)
            state = RunState(run, Journal(), context.plugins)
            if not isinstance(plans := state.planner.next_step(state.matches), list) or not plans:
                raise ArenaError(
                    f"No match is left to play without {', '.join(left_out) or 'a pairing'}. "
                    "`arena check BOT` tests a bot step by step."
                )
            state.matches.add_round(state.matches.plan_round(plans))
            with create_run(out, replace(run, games=state.matches.games), context.results) as log:
                if is_contest and not question:
                    seeds.remember(seed, log.folder, home)
                for event in printed:
                    log.keep_output(event.bot, event.output)
                _play(state, field, pool, log, options, context)
                return log.folder


def resume(folder: Path, options: RunOptions, context: Context) -> None:
    """Play the games that the run lacks."""
    with RunWriter(folder) as log:
        stored = StoredRun(log, context.plugins)
        if stored.is_complete_without_journal() or (state := stored.load()).is_complete:
            logger.info("The run in %s is already complete.", folder)
            return
        stored.require_seed()
        bots = [bot for bot in state.config.bots if bot.name in state.playing]
        with _entrants(state.config, bots, folder, options, context) as field:
            stored.require_same_code(field.entrants)
            with _pool(field, state.config, options) as pool:
                _require_starting(try_out(pool, field.entrants, state.config.limits)[0], options)
                _play(state, field, pool, log, options, context)


def update(
    folder: Path,
    read: Callable[[Config], Config],
    on_changes: Callable[[Changes], object],
    options: RunOptions,
    context: Context,
) -> None:
    """Play what the current field lacks. `read` gives the config, from the one last played."""
    with RunWriter(folder) as log:
        stored = StoredRun(log, context.plugins)
        if stored.state.run.comparison:
            raise UsageError(f"{folder} is a comparison, which has no field. Use `arena resume`.")
        config, state = read(stored.state.config), stored.load()
        seed, before = stored.require_seed(), state.season.current
        with _entrants(config, config.bots, folder, options, context) as field:
            changes = changes_between(state, config, field.entrants)
            config = replace(config, seed=seed)
            takes_updates = all(
                StagePlanner(one, (), Journal(), context.plugins).takes_updates
                for one in (state.config, config)
            )
            on_changes(changes)
            if changes and not takes_updates:
                raise UsageError(
                    "A Swiss, a knockout or a run of stages is played by the field that began it. "
                    "Start a new run, or finish this one as it was with `arena resume`."
                )
            if "limits" in changes.settings:
                logger.warning("The games that were played under the earlier limits still count.")
            # Another try costs little, and the machine may have been why it did not start.
            waiting = takes_updates and before.left_out
            same_labels = (
                changes.versions == state.season.labels and config.file == state.config.file
            )
            if (
                not (changes or waiting)
                and (same_labels or not takes_updates)
                and state.is_complete
            ):
                return
            with _pool(field, config, options) as pool:
                failures, printed = try_out(pool, field.entrants, config.limits)
                veterans = state.playing - set(changes.changed)
                _require_starting({k: one for k, one in failures.items() if k in veterans}, options)
                left_out = {name: one for name, one in failures.items() if name not in veterans}
                _warn_of_left_out(left_out)
                for event in printed:
                    log.keep_output(event.bot, event.output)
                now = _record(config, field, left_out, None)
                differs = changes or not same_labels or left_out.keys() != before.left_out.keys()
                _play(
                    state,
                    field,
                    pool,
                    log,
                    options,
                    context,
                    now if differs and takes_updates else None,
                )


class _Field(NamedTuple):
    entrants: list[Entrant]
    level: Level


@contextmanager
def _entrants(
    config: Config, bots: Sequence[BotSpec], out: Path, options: RunOptions, context: Context
) -> Iterator[_Field]:
    hidden = [out, *([Path(config.file)] if config.file else [])]
    with Preparer(context.catalog, [*hidden, context.results], config.sandbox) as preparer:
        entrants = [preparer.entrant(bot) for bot in bots]
        level = config.sandbox
        if not options.scheduler:  # each of a cluster's workers is asked for itself
            level = level_in_force(level, strangers(entrants))
            if level == "strict" and strangers(entrants):
                require_hidden([*hidden, context.store.home])
        yield _Field(entrants, level)


def _warn_of_left_out(left_out: dict[str, str]) -> None:
    for name, reason in left_out.items():
        logger.warning("%s cannot start and is left out: %s", name, gist(reason))
    if any("ModuleNotFoundError" in reason for reason in left_out.values()):
        logger.info(_MISSING_MODULE_ADVICE)


def _require_starting(failures: dict[str, str], options: RunOptions) -> None:
    """Of bots that have started before."""
    for name, reason in failures.items():
        if not options.keep_going:
            raise ArenaError(
                f"{name} no longer starts here. If this machine is the cause, mend that. If the "
                "bot is, add --keep-going, and it forfeits its games.",
                reason,
            )
        logger.warning("%s no longer starts: %s", name, gist(reason))


def _play(
    state: RunState,
    field: _Field,
    pool: Pool,
    log: RunWriter,
    options: RunOptions,
    context: Context,
    updated: RunRecord | None = None,
) -> None:
    matches, journal = state.matches, state.journal
    resume_command = f"arena resume {shell_word(log.folder)}"
    try:
        with (
            closing(JournalWriter(log.folder, journal)) as writer,
            closing(Progress(options.progress, 0 if updated else matches.games_played)) as progress,
        ):
            if not journal.rounds:
                writer.add_round([tally.match for tally in matches.rounds[0]])
            if updated:
                writer.add(FieldRecord.of(updated, matches.games))
                state.follow_journal()
            for number in sorted(state.to_reopen()):
                writer.add(Reopened(number))
            assert state.config.seed is not None
            Runner(
                planner=state.planner,
                matches=matches,
                entrants={entrant.name: entrant for entrant in field.entrants},
                versions={name: state.season.logged_version(name) for name in state.playing},
                seed=state.config.seed,
                limits=state.config.limits,
                pool=pool,
                log=log,
                journal=writer,
                progress=progress,
                listener=context.plugins.game_finished,
            ).play()
    except KeyboardInterrupt:
        logger.warning("Interrupted. To finish the run: %s", resume_command)
        raise
    if len(journal.set_aside) == len(matches.tallies):
        raise ArenaError(f"Every match was set aside. To try them again: {resume_command}")


def _record(
    config: Config, field: _Field, left_out: dict[str, str], question: Question | None
) -> RunRecord:
    return RunRecord(
        name=config.name,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=config.seed,
        seed_digits=str(config.seed),
        sandbox=field.level,
        versions={"padan-arena": __version__, "python": platform.python_version()},
        config=msgspec.to_builtins(config),
        bots={entrant.name: entrant.record() for entrant in field.entrants},
        left_out=left_out,
        games=0,
        comparison=msgspec.to_builtins(question),
    )


def _pool(field: _Field, config: Config, options: RunOptions) -> Pool:
    entrants, level = field
    if options.scheduler:
        from arena.execution.cluster import ClusterPool

        return ClusterPool(options.scheduler, level)
    workers = options.workers or config.workers or machine.available_cores()
    if level != "none" and strangers(entrants):
        workers = machine.workers_that_fit(workers)
    return LocalPool(level, workers)
