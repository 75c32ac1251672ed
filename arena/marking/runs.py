"""Plays the run that decides marks, in a new folder or in one that holds earlier marks."""

from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from arena.context import Context
from arena.errors import ArenaError, UsageError
from arena.execution.trials import try_out
from arena.game import derive_seed
from arena.log.config import Config
from arena.log.journal import Journal
from arena.log.reading import GameLog
from arena.log.run_record import RunRecord
from arena.log.writing import RunWriter, create_run, require_unused
from arena.marking import ledger
from arena.marking.handing_in import require_fit_to_hand_in
from arena.marking.results import Marks, holds_marks, marks_of
from arena.text import gist
from arena.tournament import runs
from arena.tournament.mark_planner import MarkPlanner
from arena.tournament.own_store import context_of, store_record
from arena.tournament.playing import (
    RunOptions,
    play,
    pool_for,
    prepared,
    record_of,
    require_not_a_servers,
    warn_of_left_out,
)
from arena.tournament.stored_run import RunState, StoredRun


def mark(
    config: Config, out: Path | None, options: RunOptions, context: Context, counts: bool = True
) -> Marks:
    """Decide the config's marks. Unless it `counts`, it is a trial that the store does not note."""
    with ExitStack() as stack:
        state = None
        if out:
            require_not_a_servers(out, options)
            if out.is_dir() and holds_marks(out):
                log, stored = stack.enter_context(RunWriter(out)), StoredRun(out, context.plugins)
                state = stored.load(log.read_back())
                stored.require_seed()
                state.require_same_rules(config)
            else:
                require_unused(out)
        config = replace(config, seed=_seed(config, context, counts))
        if state and state.config.seed != config.seed:
            raise UsageError(
                f"{out} was marked with another `seed`, or from another store than "
                f"{context.store.home}. Put that back, or name a new folder."
            )
        assert config.marking
        field = stack.enter_context(
            prepared(config, config.bots, out or context.results, options, context)
        )
        pool = stack.enter_context(pool_for(field, config, options))
        left_out, printed = try_out(pool, field.entrants, config.limits)
        for name in left_out.keys() - set(config.marking.bots):
            raise ArenaError(f"The bot to beat, {name}, cannot start: {gist(left_out[name])}")
        warn_of_left_out(left_out)
        run = replace(record_of(config, field, left_out, None), store=store_record(context.store))
        if state and counts:  # what an interrupted marking has decided stands
            _record(state, context)
        is_same = state is not None and _question(run) == _question(state.season.current)
        run = replace(run, config=ledger.with_earlier_attempts(run, context.store))
        updated = run if state and not is_same else None
        if state is None:
            state = RunState(run, Journal(), context.plugins)
            log = stack.enter_context(create_run(out, run, context.results))
            context.vetting.note_new_run(config, log.folder)
        for event in () if is_same else printed:
            log.output.add(event.bot, event.output)
        play(state, field, pool, log, options, context, updated)
        if counts:
            _record(state, context)
        marks = marks_of(state, log.folder)
    require_fit_to_hand_in(marks, config, context)
    return marks


def resume(folder: Path, options: RunOptions, context: Context) -> Marks:
    has_played = runs.resume(folder, options, context)
    state = StoredRun(folder, context.plugins).load(GameLog(folder))
    context = context_of(folder, context)
    _record(state, context)
    marks = marks_of(state, folder)
    if has_played:  # only then are the bots known to be unchanged, and allowed to run here
        require_fit_to_hand_in(marks, state.config, context)
    return marks


def _seed(config: Config, context: Context, counts: bool) -> int:
    """Return the seed of all this store's marks, which no author can know and no other run has."""
    context.store.home.mkdir(0o700, parents=True, exist_ok=True)
    if not (secret := context.store.secret()):
        raise ArenaError(
            f"{context.store.home} cannot be written. Set ARENA_HOME to a folder that can."
        )
    return derive_seed("marks" if counts else "trial marks", secret, config.seed)


def _question(run: RunRecord) -> object:
    """Return all that a run's marks depend on."""
    config = run.config
    assert config.marking
    marks = [(one.name, one.points, one.opponent) for one in config.marking.marks]
    conditions = config.variants, config.limits, run.sandbox, config.hides_reference_bots
    return config.bots, run.bots, run.left_out.keys(), marks, conditions


def _record(state: RunState, context: Context) -> None:
    assert isinstance(state.planner, MarkPlanner)
    run = replace(state.season.current, config=state.config)
    ledger.record(run, state.planner.attempts, context.store)
