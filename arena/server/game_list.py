"""A run's games in SQLite, so that any page of a list is quick however long the log grows.

It is made from the log, and made again if it is missing, damaged or of another log.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.json import encode
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.log.reading import Bookmark, GameLog
from arena.log.records import BadGame, FaultKind, GameRecord
from arena.report.faults import MEANINGS, fault_place, fault_summary

GameOutcome = Literal["any", "won", "lost", "drawn", "forfeit", "fault"]

_LAYOUT = 2
_SCHEMA = f"""
CREATE TABLE games (id INTEGER PRIMARY KEY, variant, outcome, forfeit, offset, entry);
CREATE INDEX drawn_games ON games (id) WHERE outcome = 'drawn';
CREATE INDEX forfeited_games ON games (id) WHERE forfeit;
CREATE TABLE seats (bot, id, opponent, variant, outcome, forfeit, PRIMARY KEY (bot, id))
    WITHOUT ROWID;
CREATE INDEX by_outcome ON seats (bot, outcome, id);
CREATE INDEX by_opponent ON seats (bot, opponent, id);
CREATE INDEX forfeited_seats ON seats (bot, id, outcome) WHERE forfeit;
CREATE TABLE counted (id INTEGER PRIMARY KEY);
CREATE TABLE last (offset, record);
PRAGMA user_version = {_LAYOUT};
"""
_CONDITIONS = {
    **{word: f"s.outcome = '{word}'" for word in ("won", "lost", "drawn")},
    "forfeit": "s.forfeit",
    "fault": "s.forfeit AND s.outcome = 'lost'",
}


class ListedFault(Struct, frozen=True):
    seat: int
    kind: FaultKind
    place: str
    summary: str
    """One line of the bot's message, or the kind's meaning for a reader who may not see that."""


class ListedGame(Struct, frozen=True):
    id: int
    players: tuple[str, str]
    versions: tuple[str | None, str | None]
    variant: str
    score: tuple[int, int]
    winner: int | None
    fault: ListedFault | None

    @classmethod
    def of(cls, game: GameRecord) -> "ListedGame":
        fault, place = None, ""
        if game.fault:
            with suppress(BadGame):  # `arena verify` names it
                place = fault_place(game)
            summary = fault_summary(game.fault.message)
            fault = ListedFault(game.fault.seat, game.fault.kind, place, summary)
        versions = game.versions or (None, None)
        return cls(game.id, game.players, versions, game.variant, game.score, game.winner, fault)

    def seen_by(self, owns: Callable[[str | None], bool]) -> "ListedGame":
        """Return the game without a bot's own words, unless the reader `owns` that version."""
        if (fault := self.fault) is None or (owns(self.versions[fault.seat]) and fault.summary):
            return self
        public = msgspec.structs.replace(fault, summary=MEANINGS[fault.kind])
        return msgspec.structs.replace(self, fault=public)


class _Stored(ListedGame, frozen=True, array_like=True):
    """A listed game as it is stored: without the keys, which would be most of the file."""


class GameFilter(NamedTuple):
    """Which games to list. The outcomes `won`, `lost` and `fault` are those of `bot`."""

    bot: str = ""
    opponent: str = ""
    outcome: GameOutcome = "any"
    variant: str = ""
    before: int = 2**62
    counted: bool = False
    """Whether to take only the games that the leaderboard counts."""
    log_bytes: int = 2**62
    """How much of the log to take games from, so that a list agrees with an earlier board."""


class GameListWriter:
    def __init__(self, path: Path, run: Path) -> None:
        self._games: list[tuple[Any, ...]] = []
        self._seats: list[tuple[Any, ...]] = []
        self._last = _last_listed(path, run)
        if self._last is None:
            for ending in ("", "-wal", "-shm"):
                Path(f"{path}{ending}").unlink(missing_ok=True)
        self._database = sqlite3.connect(path)
        self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        if self._last is None:
            self._database.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
        self._counted = np.fromiter(
            chain.from_iterable(self._database.execute("SELECT id FROM counted")), np.int64
        )

    def add(self, game: GameRecord, offset: int) -> None:
        """Add the log's next game, unless it is listed already."""
        if self._last and offset <= self._last[0]:
            return
        self._last, forfeit = (offset, game), bool(game.fault)
        entry = encode(_Stored.of(game))
        drawn = "drawn" if game.winner is None else None
        self._games.append((game.id, game.variant, drawn, forfeit, offset, entry))
        for seat, bot in enumerate(game.players):
            outcome = drawn or ("won" if game.winner == seat else "lost")
            opponent = game.players[1 - seat]
            self._seats.append((bot, game.id, opponent, game.variant, outcome, forfeit))

    def commit(self) -> None:
        if self._games and self._last:
            offset, game = self._last
            with self._database as database:
                database.executemany("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?)", self._games)
                database.executemany("INSERT INTO seats VALUES (?, ?, ?, ?, ?, ?)", self._seats)
                database.execute("DELETE FROM last")
                database.execute("INSERT INTO last VALUES (?, ?)", (offset, encode(game)))
            self._games, self._seats = [], []

    def set_counted(self, game_ids: NDArray[Any]) -> None:
        before, now = self._counted, np.array(game_ids, np.int64)
        gone, new = before[~np.isin(before, now)], now[~np.isin(now, before)]
        with self._database as database:
            database.executemany("DELETE FROM counted WHERE id = ?", zip(map(int, gone)))
            database.executemany("INSERT INTO counted VALUES (?)", zip(map(int, new)))
        self._counted = now

    def close(self) -> None:
        self._database.close()


class GameList:
    """Reads the list of a run's games, which is empty until its writer has begun."""

    def __init__(self, path: Path, run: Path) -> None:
        self._path, self._run = path, run

    def find(self, wanted: GameFilter, limit: int, skip: int = 0) -> list[ListedGame]:
        """Return the games that match, the highest id first."""
        if not wanted.bot:
            wanted = wanted._replace(bot=wanted.opponent, opponent="")
        conditions = ["s.id < :before", _CONDITIONS.get(wanted.outcome, "1")]
        keys = [key for key in ("bot", "opponent", "variant") if getattr(wanted, key)]
        conditions += [f"s.{key} = :{key}" for key in keys]
        if wanted.counted:  # go through the bot's games or the counted ones, whichever are fewer
            is_counted = "EXISTS (SELECT 1 FROM counted WHERE id = s.id)"
            conditions.append(is_counted if wanted.bot else "s.id IN counted")
        conditions.append("(SELECT offset FROM games WHERE id = s.id) < :log_bytes")
        rows = _read(
            self._path,
            f"SELECT (SELECT entry FROM games WHERE id = s.id) FROM {_source(wanted)} WHERE "
            f"{' AND '.join(conditions)} ORDER BY s.id DESC LIMIT :limit OFFSET :skip",
            wanted._asdict() | {"limit": limit, "skip": skip},
        )
        stored = (msgspec.json.decode(entry, type=_Stored) for (entry,) in rows)
        return [ListedGame(*msgspec.structs.astuple(game)) for game in stored]

    def game(self, game_id: int) -> GameRecord | None:
        for (offset,) in _read(self._path, "SELECT offset FROM games WHERE id = ?", [game_id]):
            if (game := _game_at(self._run, offset)) and game.id == game_id:
                return game
        return None


def _source(wanted: GameFilter) -> str:
    """Return the table to search, with its index: SQLite cannot tell the most selective one."""
    if not wanted.bot:
        return "games AS s" + (" NOT INDEXED" if wanted.outcome == "any" else "")
    if wanted.outcome in ("forfeit", "fault"):
        return "seats AS s INDEXED BY forfeited_seats"
    if wanted.opponent:
        return "seats AS s INDEXED BY by_opponent"
    return "seats AS s" + ("" if wanted.outcome == "any" else " INDEXED BY by_outcome")


def _read(path: Path, query: str, values: Any = ()) -> list[Any]:
    address = f"{path.absolute().as_uri()}?mode=ro"
    with (
        suppress(sqlite3.DatabaseError, OverflowError),
        closing(sqlite3.connect(address, uri=True)) as database,
    ):
        return database.execute(query, values).fetchall()
    return []


def _last_listed(path: Path, run: Path) -> tuple[int, GameRecord] | None:
    """Return the last game listed and its offset, if the log still has it there.

    The whole record is compared, since only its times tell a game from one played again.
    """
    if _read(path, "PRAGMA user_version") == [(_LAYOUT,)]:
        for offset, record in _read(path, "SELECT * FROM last"):
            if (game := _game_at(run, offset)) and encode(game) == record:
                return offset, game
    return None


def _game_at(run: Path, offset: int) -> GameRecord | None:
    with suppress(ArenaError, OSError):
        log = GameLog(run, Bookmark(offset))
        if (game := next(log.read_on(), None)) and log.game_start == offset:
            return game
    return None
