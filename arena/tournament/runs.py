"""Starting and resuming a run: all that comes before and after the runner's loop."""

import logging
import platform
import secrets
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from arena import __version__
from arena.building.preparing import Preparer
from arena.catalog.entrants import Entrant, strangers
from arena.config.model import Config
from arena.context import Context
from arena.errors import ArenaError
from arena.execution.local import LocalPool
from arena.execution.pool import Pool
from arena.execution.trials import try_out
from arena.log.journal import Journal, JournalWriter, Reopened
from arena.log.records import RunRecord
from arena.log.writing import RunWriter, create_run, require_unused
from arena.progress import Progress
from arena.ranking.comparison import Question
from arena.sandbox import machine
from arena.sandbox.levels import level_in_force
from arena.sandbox.limits import Level
from arena.sandbox.policy import require_hidden
from arena.text import gist, shell_word
from arena.tournament.formats import format_for
from arena.tournament.matches import Matches
from arena.tournament.runner import Runner
from arena.tournament.stored_run import RunState, StoredRun

logger = logging.getLogger(__name__)

_GUESSABLE_SEEDS = 2**64
_MISSING_MODULE_ADVICE = (
    "Give a bot of several files as a folder. `arena submit` installs a bot's libraries."
)


@dataclass(frozen=True)
class RunOptions:
    """Where the games are played, and what is shown meanwhile. None of it affects a game."""

    workers: int | None = None
    scheduler: str | None = None
    progress: bool = False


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
    hidden = _hidden(config, out or context.results)
    with Preparer(context.catalog, [*hidden, context.results], config.sandbox) as code:
        entrants = [code.entrant(bot) for bot in config.bots]
        level = _level(config.sandbox, entrants, options, [*hidden, context.store.home])
        seed = _seed(config, entrants)
        config = replace(config, seed=seed, workers=options.workers or config.workers)
        with _pool(level, config, entrants, options) as pool:
            left_out, printed = try_out(pool, entrants, config.limits)
            for name, reason in left_out.items():
                logger.warning("%s cannot start and is left out: %s", name, gist(reason))
                if "ModuleNotFoundError" in reason:
                    logger.info(_MISSING_MODULE_ADVICE)
            playing = [entrant.name for entrant in entrants if entrant.name not in left_out]
            format = format_for(config, playing, question, context.plugins)
            matches = Matches()
            if not (first_round := matches.plan_round(format.next_round([]))):
                raise ArenaError(
                    f"No match is left to play without {', '.join(left_out) or 'a pairing'}. "
                    "`arena check BOT` tests a bot step by step."
                )
            matches.add_round(first_round)
            run = _record(config, level, entrants, left_out, matches.games, question)
            with create_run(out, run, context.results) as log:
                for event in printed:
                    log.keep_output(event.bot, event.output)
                state = RunState(format, matches, Journal())
                _play(state, config, entrants, pool, log, options.progress, context)
                return log.folder


def resume(folder: Path, options: RunOptions, context: Context, keep_going: bool = False) -> None:
    """Play the games that the run lacks; with `keep_going`, even if a bot no longer starts."""
    stored = StoredRun(folder, context.plugins)
    with RunWriter(folder) as log:
        if stored.load(log):
            logger.info("The run in %s is already complete.", folder)
            return
        config = stored.config_to_go_on()
        hidden = _hidden(config, folder)
        with Preparer(context.catalog, [*hidden, context.results], config.sandbox) as code:
            entrants = [code.entrant(bot) for bot in config.bots if bot.name in stored.playing]
            stored.require_same_code(entrants)
            level = _level(config.sandbox, entrants, options, [*hidden, context.store.home])
            with _pool(level, config, entrants, options) as pool:
                for name, reason in try_out(pool, entrants, config.limits).failures.items():
                    if not keep_going:
                        raise ArenaError(
                            f"{name} no longer starts here. If this machine is the cause, mend "
                            "that. If the bot is, add --keep-going, and it forfeits its games.",
                            reason,
                        )
                    logger.warning("%s no longer starts: %s", name, gist(reason))
                _play(stored.state, config, entrants, pool, log, options.progress, context)


def _play(
    state: RunState,
    config: Config,
    entrants: Sequence[Entrant],
    pool: Pool,
    log: RunWriter,
    show_progress: bool,
    context: Context,
) -> None:
    format, matches, journal = state
    assert config.seed is not None
    resume_command = f"arena resume {shell_word(log.folder)}"
    try:
        with (
            closing(JournalWriter(log.folder, journal)) as writer,
            closing(Progress(show_progress, matches.games_played)) as progress,
        ):
            if not journal.rounds:
                writer.add_round([result.match for result in matches.rounds[0]])
            for result in matches.rounds[-1]:
                if result.match.number in journal.set_aside:
                    writer.add(Reopened(result.match.number))
            Runner(
                format=format,
                matches=matches,
                entrants={entrant.name: entrant for entrant in entrants},
                seed=config.seed,
                limits=config.limits,
                pool=pool,
                log=log,
                journal=writer,
                progress=progress,
                listener=context.plugins.game_finished,
            ).play()
    except KeyboardInterrupt:
        logger.warning("Interrupted. To finish the run: %s", resume_command)
        raise
    if len(journal.set_aside) == len(matches.results):
        raise ArenaError(f"Every match was set aside. To try them again: {resume_command}")


def _record(
    config: Config,
    level: Level,
    entrants: Collection[Entrant],
    left_out: dict[str, str],
    games: int,
    question: Question | None,
) -> RunRecord:
    return RunRecord(
        name=config.name,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=config.seed,
        seed_digits=str(config.seed),
        sandbox=level,
        versions={"padan-arena": __version__, "python": platform.python_version()},
        config=msgspec.to_builtins(config),
        bots={entrant.name: entrant.record() for entrant in entrants},
        left_out=left_out,
        games=games,
        comparison=msgspec.to_builtins(question),
    )


def _hidden(config: Config, out: Path) -> list[Path]:
    return [out, *([Path(config.file)] if config.file else [])]


def _level(
    wanted: Level, entrants: Sequence[Entrant], options: RunOptions, hidden: list[Path]
) -> Level:
    if options.scheduler:
        return wanted  # each of the cluster's workers is asked for itself
    level = level_in_force(wanted, strangers(entrants))
    if level == "strict" and strangers(entrants):
        require_hidden(hidden)
    return level


def _seed(config: Config, entrants: Sequence[Entrant]) -> int:
    if config.seed is None:
        return secrets.randbits(128)
    if config.seed < _GUESSABLE_SEEDS and strangers(entrants):
        logger.warning(
            "The seed %d could be guessed, and a bot that guesses it can work out every card. "
            "For a contest, leave the seed out: a random one is drawn and recorded.",
            config.seed,
        )
    return config.seed


def _pool(level: Level, config: Config, entrants: Sequence[Entrant], options: RunOptions) -> Pool:
    if options.scheduler:
        from arena.execution.cluster import ClusterPool

        return ClusterPool(options.scheduler, level)
    workers = options.workers or config.workers or machine.available_cores()
    if level != "none" and strangers(entrants):
        workers = machine.workers_that_fit(workers)
    return LocalPool(level, workers)
