"""Withdraws a submission, or deletes every copy of one."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from arena.catalog.catalog import Catalog
from arena.catalog.store import SERVER_DATABASE, Store
from arena.errors import ArenaError, UsageError
from arena.temporary import remove_tree

_LOCK_SECONDS = 30


def withdraw(name: str, catalog: Catalog, is_whole: bool) -> list[str]:
    """Hide the versions that a name stands for. Part of a name will do, unless `is_whole`."""
    store = catalog.store
    whole = catalog.whole_name(name, [] if is_whole else store.versions())
    return [code.label for code in store.withdraw(whole)]


def purge(name: str, catalog: Catalog) -> list[str]:
    """Delete the versions of a whole name, with their copies under former names and on a server."""
    store = catalog.store
    versions = store.versions(withdrawn=True)
    whole = name if "@" in name else store.present_name(name.strip())
    if (meant := catalog.whole_name(whole, versions, announce=False)) != whole:
        raise UsageError(f"--purge takes a whole name, and '{name}' is a part of '{meant}'.")
    named = store.named(whole, withdrawn=True)
    digests, present = {code.digest for code in named}, named[0].name
    copies = [
        code
        for code in versions
        if code.withdrawn and code.name != present and store.present_name(code.name) == present
        if "@" not in whole or code.digest in digests
    ]
    with _deleting_uploads(store, [code.label for code in named]):
        gone = store.withdraw(whole, purge=True)
    gone += [one for code in copies for one in store.withdraw(code.label, purge=True)]
    return [code.label for code in gone]


@contextmanager
def _deleting_uploads(store: Store, labels: list[str]) -> Iterator[None]:
    """Delete the files that a server was sent for those versions, unless the block raises.

    This needs none of the server's libraries, and no server that is running.
    """
    if not (database := store.home / SERVER_DATABASE).exists():
        yield
        return
    try:
        with closing(sqlite3.connect(database, _LOCK_SECONDS)) as connection, connection:
            those = f"WHERE label IN ({', '.join('?' * len(labels))})"
            connection.execute(f"UPDATE server_upload SET size = 0 {those}", labels)
            rows = connection.execute(f"SELECT folder FROM server_upload {those}", labels)
            folders = [folder for (folder,) in rows if folder.isalnum()]
            connection.execute("UPDATE server_state SET revision = revision + 1")
            yield
            for folder in folders:
                remove_tree(Path(database.parent, "uploads", folder))
    except sqlite3.Error as error:
        raise ArenaError(
            f"The server's copies cannot be deleted, since {database} says: {error}. Stop the "
            "server or restore that file, and try again."
        ) from None
