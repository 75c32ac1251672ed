"""Updates a run: finds what has changed, checks that the run can take it, and plays what is new."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arena.catalog.entrants import Entrant
from arena.context import Context
from arena.errors import UsageError
from arena.execution.trials import try_out
from arena.log.config import PLAY_KEYS, Config
from arena.log.reading import read_run
from arena.log.writing import RunWriter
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

_SETTINGS = {
    key: key for key in (*PLAY_KEYS, "stages", "limits", "sandbox", "evidence", "rating")
} | {"allow_reference_code": "hides_reference_bots"}
"""The field of a `Config` for each key that an update can change."""


class Changes(Struct, frozen=True):
    """How a run's config differs from the one that it last played. False if in nothing."""

    new: tuple[str, ...]
    changed: tuple[str, ...]
    """The bots with other code or options."""
    gone: tuple[str, ...]
    settings: tuple[str, ...]
    """The keys of the config that have changed, such as `games`."""
    versions: Mapping[str, str]
    """The version of each bot that is a submission, such as `mine@2`."""

    def __bool__(self) -> bool:
        return any((self.new, self.changed, self.gone, self.settings))


def update(
    folder: Path,
    read: Callable[[Config], Config],
    on_changes: Callable[[Changes], object],
    options: RunOptions,
    context: Context,
) -> None:
    """Play what the run's new field lacks. `read` gives the new config, from the last one."""
    require_not_a_servers(folder, options)
    with RunWriter(folder) as log:
        stored = StoredRun(folder, context.plugins)
        if stored.state.run.comparison:
            raise UsageError(f"{folder} is a comparison, which has no field. Use `arena resume`.")
        if stored.state.config.marking:
            raise UsageError(f"{folder} holds marks. To take in new bots, run `arena mark` again.")
        config = stored.state.run.with_own_defaults(read(stored.state.config))
        state = stored.load(log.read_back())
        stored.require_seed()
        with prepared(config, config.bots, folder, options, context) as field:
            changes = _changes(state, replace(config, sandbox=field.level), field.entrants)
            on_changes(changes)
            is_open = all(takes_updates(one, context.plugins) for one in (state.config, config))
            _require_possible(changes, is_open)
            before = state.season.current
            # The same code under a new label, or a file in a new place, is worth recording.
            is_same = (changes.versions, config.file) == (state.season.labels, state.config.file)
            differs = is_open and bool(changes or not is_same or state.run.has_moved(folder))
            # The machine may have been why a bot did not start, so that gets another try.
            if not differs and not (is_open and before.left_out) and state.is_complete:
                return
            with pool_for(field, config, options) as pool:
                failures, printed = try_out(pool, field.entrants, config.limits)
                started = state.playing - set(changes.changed)
                require_starting(
                    {name: failures[name] for name in failures.keys() & started}, options
                )
                left_out = {name: why for name, why in failures.items() if name not in started}
                warn_of_left_out(left_out)
                for name in (*changes.new, *changes.changed):  # a name may be someone else's now
                    log.output.begin_version(name)
                for event in printed:
                    log.output.add(event.bot, event.output)
                differs |= is_open and left_out.keys() != before.left_out.keys()
                now = record_of(config, field, left_out, None) if differs else None
                play(state, field, pool, log, options, context, now)


def own_config_file(folder: Path, last: Config) -> str:
    """Return the file that the run was last played from. Raises if it is gone or in doubt."""
    if not last.file or not os.path.exists(last.file):
        cause = f"{last.file} is gone" if last.file else "was no file"
        raise UsageError(f"The run's config {cause}. Name the one to use with --config.")
    copy = run.moved_along(last.file, folder) if (run := read_run(folder)) else Path(last.file)
    if copy.exists() and not copy.samefile(last.file):
        raise UsageError(
            f"The run has been copied or moved, so its config may be {copy} or {last.file}. "
            "Name the one to use with --config."
        )
    return last.file


def _require_possible(changes: Changes, is_open: bool) -> None:
    if changes and not is_open:
        raise UsageError(
            "A format that awards placings is played by the field that began it. Start a "
            "new run, or finish this one as it was with `arena resume`."
        )
    if {"limits", "sandbox"} & {*changes.settings}:
        logger.info("Only the games under the present limits and sandbox count.")


def _changes(state: RunState, config: Config, entrants: Sequence[Entrant]) -> Changes:
    """Compare the config with the run. Raises if earlier games would lose their meaning."""
    before, now = state.season.current.bots, {one.name: one.record() for one in entrants}
    if config.seed not in (None, state.config.seed) and str(config.seed) != state.run.given_seed:
        raise UsageError(
            "The config has another `seed` than the run. Remove it, or start a new run. An update "
            "deals new cards in any case."
        )
    state.require_same_rules(config)
    return Changes(
        new=tuple(name for name in now if name not in before),
        changed=tuple(name for name in now if before.get(name, now[name]) != now[name]),
        gone=tuple(name for name in before if name not in now),
        settings=tuple(
            key
            for key, field in _SETTINGS.items()
            if getattr(config, field) != getattr(state.config, field)
        ),
        versions={one.name: one.code.label for one in entrants if one.code.number},
    )
