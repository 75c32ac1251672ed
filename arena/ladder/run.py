"""A ladder's folder: an ordinary run, whose field changes one entrant at a time."""

import secrets
from collections.abc import Sequence
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from arena.building.preparing import Preparer
from arena.catalog.entrants import Entrant
from arena.context import Context
from arena.errors import ArenaError
from arena.log.config import BotSpec, Config
from arena.log.journal import EntrantRecord, FieldRecord, JournalWriter
from arena.log.writing import RunWriter, create_run, has_begun
from arena.tournament.own_store import store_record
from arena.tournament.playing import Field, record_of
from arena.tournament.stored_run import StoredRun

_MOST_PAIRS_SKIPPED = 2**36


class LadderRun:
    """Begins or reopens the run in `folder`, with the settings of `config` and its own seed."""

    def __init__(self, folder: Path, config: Config, context: Context) -> None:
        self.config, self._context = config, context
        self.entrants: dict[str, Entrant] = {}
        self.versions: dict[str, str | None] = {}
        self.failures: dict[str, str] = {}
        """Why each bot that was asked for is not among the `entrants`."""
        self._prepared: dict[str, tuple[BotSpec, Preparer]] = {}
        with ExitStack() as stack:
            self.log = stack.enter_context(
                RunWriter(folder) if has_begun(folder) else self._new(folder)
            )
            stored = StoredRun(folder, context.plugins)
            stored.state.require_same_rules(config)
            self.config = stored.state.run.with_own_defaults(config)
            self.state = stored.load(self.log.read_back())
            stored.require_seed()
            self.log.keep_packed()
            self.journal = stack.enter_context(closing(JournalWriter(folder, self.state.journal)))
            self._record_settings()
            self._stack = stack.pop_all()
        if self.state.journal.rounds or self.state.journal.fields:
            # It may be a backup, and the cards that come next may have been dealt since.
            self.state.matches.skip_cards(secrets.randbelow(_MOST_PAIRS_SKIPPED))

    def set_field(self, bots: Sequence[BotSpec]) -> set[str]:
        """Make `bots` the field, and return the names of those that have come, changed or gone.

        One whose files cannot be had is left out, and is in `failures`.
        """
        wanted = {bot.name: bot for bot in bots}
        stale = [name for name, (bot, _) in self._prepared.items() if wanted.get(name) != bot]
        for name in stale:
            self._prepared.pop(name)[1].close()
            self.entrants.pop(name, None)
            self.failures.pop(name, None)
        new = [bot for bot in bots if bot.name not in self._prepared]
        for bot in new:
            self._prepare(bot)
        changed = {*stale, *(bot.name for bot in new)}
        self._record_entrants()
        return changed

    def close(self) -> None:
        for _, preparer in self._prepared.values():
            preparer.close()
        self._stack.close()

    def _new(self, folder: Path) -> RunWriter:
        config = replace(self.config, bots=(), seed=secrets.randbits(128))
        run = record_of(config, Field([], config.sandbox), {}, None)
        return create_run(folder, replace(run, store=store_record(self._context.store)))

    def _record_settings(self) -> None:
        before = self.state.config
        now = replace(self.config, bots=before.bots, seed=before.seed)
        if now != before:
            run = record_of(now, Field([], now.sandbox), {}, None)
            run = replace(run, bots=self.state.season.current.bots)
            self.journal.add(FieldRecord.of(run, self.state.matches.games))
            self.state.follow_journal()

    def _prepare(self, bot: BotSpec) -> None:
        """Copy one bot, with a preparer of its own so that it can be deleted when it leaves."""
        hidden = [Path(self.config.file)] if self.config.file else []
        preparer = Preparer(self._context.catalog, hidden, self.config.sandbox)
        self._prepared[bot.name] = bot, preparer
        try:
            self.entrants[bot.name] = preparer.entrant(bot)
        except ArenaError as error:
            self.failures[bot.name] = str(error)

    def _record_entrants(self) -> None:
        state, time = self.state, datetime.now(UTC).isoformat(timespec="seconds")
        recorded = state.season.current.bots
        before = {bot.name: (bot, recorded.get(bot.name)) for bot in state.config.bots}
        now = {name: (self._prepared[name][0], one.record()) for name, one in self.entrants.items()}
        changed = [name for name in before | now if before.get(name) != now.get(name)]
        for name in changed:
            spec, record = now.get(name, (None, None))
            if record and record != recorded.get(name):
                self.log.output.begin_version(name)
            self.journal.add(EntrantRecord(state.matches.games, time, name, spec, record))
        if changed:
            state.follow_journal()
        self.versions.update({name: state.season.logged_version(name) for name in now})
