"""Finds the store that a run was played from, whatever `$ARENA_HOME` says now."""

import logging
from pathlib import Path

from arena.catalog.store import Store
from arena.context import Context
from arena.errors import UsageError
from arena.log.journal import read_journal
from arena.log.reading import read_run
from arena.log.run_record import StoreRecord
from arena.log.season import Season
from arena.text import listed

logger = logging.getLogger(__name__)


def store_record(store: Store) -> StoreRecord | None:
    return StoreRecord(str(store.home), store.identity()) if store.secret() else None


def with_own_store(folder: Path, context: Context) -> Context:
    """Return `context`, with the store of the run in `folder` if that is another and is found."""
    if (run := read_run(folder)) is None or run.store is None:
        return context
    # A copy of a store has the same identity, so the place decides between them.
    homes = run.moved_along(run.store.home, folder), Path(run.store.home)
    home = next((one for one in homes if Store(one).identity() == run.store.identity), None)
    if home is None or home.resolve() == context.store.home.resolve():
        return context
    logger.info("Using the run's own store, %s.", home)
    return context.with_store(home)


def context_of(folder: Path, given: Context) -> Context:
    """Return the context with the run's own store. Raises if that lacks the run's bots."""
    if (run := read_run(folder)) is None:
        return given
    season, context = Season(run, read_journal(folder)), with_own_store(folder, given)
    store, bots = context.store, season.current.bots
    if context is not given:
        _require_no_stray_download(given.store, store)
    lacking = [
        label
        for name, label in season.labels.items()
        if name in bots and not _has_held(store, label, bots[name].digest)
    ]
    if lacking:
        place = f" It was at {run.store.home}." if run.store else ""
        raise UsageError(
            f"{folder} was played from another store than {store.home}, which lacks "
            f"{listed(lacking, 3)}.{place} Set ARENA_HOME to where that store is now."
        )
    return context


def _has_held(store: Store, label: str, digest: str) -> bool:
    """Tell whether the store issued that version, even if it has since been purged."""
    versions = store.versions(label.partition("@")[0], withdrawn=True)
    digests = {code.digest for code in versions if code.label == label}
    return store.was_issued(label) and digests <= {"", digest}


def _require_no_stray_download(other: Store, own: Store) -> None:
    """Raise if the class's latest hand-ins seem to have gone into `other` by mistake."""
    ours, theirs = (
        [code.provenance for code in store.versions(withdrawn=True)] for store in (own, other)
    )
    known = {one.fingerprint for one in ours}
    latest = {one.author: one.submitted for one in sorted(ours, key=lambda one: one.submitted)}
    strays = {
        one.author
        for one in theirs
        if one.author and not one.location and one.fingerprint not in known
        if one.author in latest and one.submitted >= latest[one.author]
    }
    if strays:
        raise UsageError(
            f"The store at {other.home} has later hand-ins of {listed(sorted(strays), 3)} than "
            f"the run's own, {own.home}. Set ARENA_HOME to the run's, and if they are meant for "
            "this run, submit them there."
        )
