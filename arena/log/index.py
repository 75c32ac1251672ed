"""Where each game lies in a log. It is only ever a hint: readers check what they find there."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from arena.log.files import INDEX_FILE

_ROWS_AT_ONCE = 10_000


class IndexWriter:
    """Writes a log's index afresh. The log matters more, so a failure here is ignored."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / INDEX_FILE
        self._rows: list[tuple[int, int, int]] = []
        with suppress(OSError):
            self._path.unlink(missing_ok=True)

    def add(self, game_id: int, offset: int, line: int) -> None:
        self._rows.append((game_id, offset, line))
        if len(self._rows) >= _ROWS_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        rows, self._rows = self._rows, []
        if not rows:
            return
        with suppress(sqlite3.Error), closing(sqlite3.connect(self._path, timeout=1)) as index:
            index.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS games (id INTEGER PRIMARY KEY, offset, line);"
                "CREATE INDEX IF NOT EXISTS by_offset ON games (offset);"
            )
            index.executemany("INSERT OR REPLACE INTO games VALUES (?, ?, ?)", rows)
            index.commit()


def nearest_place(folder: Path, game_id: int) -> tuple[int, int, int] | None:
    """Return the id, offset and line number of that game, or else of the last game indexed."""
    address = f"{(folder / INDEX_FILE).absolute().as_uri()}?mode=ro"
    with (
        suppress(sqlite3.Error, OverflowError),
        closing(sqlite3.connect(address, uri=True, timeout=1)) as index,
    ):
        row = (
            index.execute("SELECT * FROM games WHERE id = ?", [game_id]).fetchone()
            or index.execute("SELECT * FROM games ORDER BY offset DESC LIMIT 1").fetchone()
        )
        if row and all(type(value) is int and value >= 0 for value in row):
            return row[0], row[1], row[2]
    return None
