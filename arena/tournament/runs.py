"""Starts and resumes runs."""

import logging
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from arena.context import Context
from arena.errors import ArenaError, UsageError
from arena.execution.trials import try_out
from arena.log.config import MAX_GAMES, Config
from arena.log.journal import Journal
from arena.log.reading import GameLog, read_run
from arena.log.writing import RunWriter, create_run, has_begun, require_unused, write_run
from arena.ranking.comparison import Question
from arena.tournament import seeds
from arena.tournament.own_store import context_of, store_record
from arena.tournament.playing import (
    RunOptions,
    play,
    pool_for,
    prepared,
    record_of,
    require_not_a_servers,
    require_starting,
    warn_of_left_out,
)
from arena.tournament.stages import takes_updates
from arena.tournament.stored_run import RunState, StoredRun

logger = logging.getLogger(__name__)


def start(
    config: Config,
    out: Path | None,
    options: RunOptions,
    context: Context,
    question: Question | None = None,
) -> Path:
    """Play a new run, and return its folder. With a `question`, stop once it is answered."""
    if out:
        require_not_a_servers(out, options)
        require_unused(out)
    with prepared(config, config.bots, out or context.results, options, context) as field:
        given, store = config.seed, context.store
        if given is not None and options.part_of:  # the tuning has seen to its own seed
            seed = given
        else:
            beside = [context.results, *([out.parent] if out else [])]
            seed = seeds.dealing_seed(given, field.entrants, store, beside)
            seeds.warn_if_guessable(seed, field.entrants)
        config = replace(config, seed=seed, workers=options.workers or config.workers)
        if not takes_updates(config, context.plugins):  # so it awards placings
            config = seeds.with_lots_drawn(config)
        with pool_for(field, config, options) as pool:
            left_out, printed = try_out(pool, field.entrants, config.limits)
            warn_of_left_out(left_out)
            run = replace(
                record_of(config, field, left_out, question),
                given_seed="" if given in (None, seed) else str(given),
                store=store_record(store),
            )
            state = RunState(run, Journal(), context.plugins)
            if not isinstance(plans := state.planner.next_step(state.matches), list) or not plans:
                raise ArenaError(
                    f"No match is left to play without {', '.join(left_out) or 'a pairing'}. "
                    "`arena check BOT` tests a bot step by step."
                )
            state.matches.add_round(state.matches.plan_round(plans))
            with create_run(out, replace(run, games=state.matches.games), context.results) as log:
                seeds.remember(run, store)
                context.vetting.note_new_run(config, log.folder)
                for event in printed:
                    log.output.add(event.bot, event.output)
                play(state, field, pool, log, options, context)
                return log.folder


def start_or_resume(
    config: Callable[[], Config], folder: Path, options: RunOptions, context: Context
) -> None:
    """Finish the run in `folder`, or start it if it was stopped before it began."""
    if has_begun(folder):
        resume(folder, options, context)
    else:
        start(config(), folder, options, context)


def resume(
    folder: Path, options: RunOptions, context: Context, max_games: int | None = None
) -> bool:
    """Finish a run, and tell whether it was unfinished. A comparison may go on to `max_games`."""
    require_not_a_servers(folder, options)
    with RunWriter(folder) as log:
        if max_games is not None:
            _lengthen(folder, max_games)
        stored = StoredRun(folder, context.plugins)
        if (
            stored.is_complete_without_journal(log)
            or (state := stored.load(log.read_back())).is_complete
        ):
            if not options.part_of:
                logger.info("The run in %s is already complete.", folder)
            return False
        stored.require_seed()
        context = context_of(folder, context)
        bots = [bot for bot in state.config.bots if bot.name in state.playing]
        with prepared(state.config, bots, folder, options, context, is_stored=True) as field:
            stored.require_same_code(field.entrants)
            with pool_for(field, state.config, options) as pool:
                require_starting(try_out(pool, field.entrants, state.config.limits)[0], options)
                play(state, field, pool, log, options, context)
    return True


def _lengthen(folder: Path, games: int) -> None:
    if (run := read_run(folder)) is None or not run.comparison:
        raise UsageError(f"--max-games is for a comparison, and {folder} holds none.")
    if games % 2 or not run.config.games <= games <= MAX_GAMES:
        raise UsageError(
            f"--max-games counts all the comparison's games. Give an even number from the "
            f"{run.config.games:,} that it has been given, up to {MAX_GAMES:,}."
        )
    write_run(folder, replace(run, config=replace(run.config, games=int(games))))


def is_unfinished(folder: Path, context: Context) -> bool:
    """Tell whether the run has games left to play. A ladder has no end, so it never has."""
    if read_run(folder) is None:
        return False
    stored = StoredRun(folder, context.plugins)
    state, log = stored.state, GameLog(folder)
    if state.journal.is_of_a_ladder:
        return False
    if state.journal.rounds or state.run.comparison or state.config.marking:
        return stored.load(log).has_games_due(state.journal.set_aside.keys())
    return sum(1 for _ in log) < state.run.games
