"""All the tables: who may have one, and the sandbox that their bots run in."""

import logging
import math
import os
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from time import monotonic, thread_time

from limits import RateLimitItem

from arena.building.preparing import Preparer
from arena.catalog.entrants import Entrant
from arena.errors import ArenaError
from arena.log.config import BotSpec
from arena.players.factory import PlayerFactory
from arena.sandbox import machine
from arena.server import throttles
from arena.server.errors import Refusal
from arena.server.play.table import Table
from arena.server.setup import MB, NICENESS, current

logger = logging.getLogger(__name__)

_SPARE_SECONDS = 120
"""How long a table must have been idle before it is given to someone who finds none free."""
_MOST_ENDED, _CLOSING_SECONDS = 500, 3
_LEAST_FREE_BYTES = 256 * MB


class Room:
    """Holds each table from its start until long after its end, for the replay."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._tables: dict[str, Table] = {}
        self._threads: dict[Table, threading.Thread] = {}
        self._house_lock, self._house = threading.Lock(), dict[str, Entrant]()
        self._house_files: Preparer | None = None
        self._sandbox_lock = threading.Lock()
        self._sandbox: PlayerFactory | None = None
        self._sandbox_users: dict[PlayerFactory, int] = {}

    def find(self, table_id: str) -> Table | None:
        return self._tables.get(table_id)

    def open(self, table: Table, payer: str, earlier: Table | None) -> None:
        """Start a game in place of the person's `earlier` one. `payer` has the quota."""
        with self._lock:
            throttles.require(_quota(), payer, news=f"You have played a great deal.{_hint(table)}")
            own = [
                one
                for one in self._threads
                if one is earlier or (table.account and one.account == table.account)
            ]
            if len(own) > 1:  # a bot that is slow to start could otherwise be started without end
                raise Refusal(429, "Your last game is still ending. Try again in a moment.", 5)
            self._make_room(table, [one for one in self._threads if one not in own])
            for one in own:
                one.close("You have begun another game.")
            throttles.count(_quota(), payer)
            ended = [key for key, one in self._tables.items() if one not in self._threads]
            for key in ended[:-_MOST_ENDED]:
                del self._tables[key]
            thread = threading.Thread(target=self._play, args=(table, payer), daemon=True)
            thread.start()
            self._tables[table.id], self._threads[table] = table, thread

    def close(self) -> None:
        threads, deadline = dict(self._threads), monotonic() + _CLOSING_SECONDS
        for table in threads:
            table.close("The server is stopping.")
        for thread in threads.values():
            thread.join(max(0, deadline - monotonic()))
        if self._house_files:
            self._house_files.close()

    def _make_room(self, table: Table, others: list[Table]) -> None:
        """Raise unless a table is free, or has been idle for long enough to be given away."""
        most, strangers = current().contest.tables, [one for one in others if not one.account]
        # Half are kept for those who are signed in, so that strangers cannot shut them out.
        if not table.account and len(strangers) >= math.ceil(most / 2):
            others = strangers
        elif len(others) < most and machine.free_memory() >= _LEAST_FREE_BYTES:
            return
        playing = (one for one in others if not one.is_over)
        idlest = min(playing, key=lambda one: one.last_move, default=None)
        if idlest is None or monotonic() - idlest.last_move < _SPARE_SECONDS:
            raise Refusal(503, f"No table is free. Try again soon.{_hint(table)}", _SPARE_SECONDS)
        idlest.close("Your table was idle, and someone else needed it.")

    def _play(self, table: Table, payer: str) -> None:
        bot_seconds = 0.0
        try:
            with (
                self._entrant(table.opponent) as entrant,
                self._factory() as factory,
                closing(factory.player(entrant, current().config.ladder.limits)) as bot,
            ):
                table.play(bot)
                bot_seconds = bot.clock.total_ns / 1e9
        except (ArenaError, OSError) as error:  # its text may name the server's files
            logger.warning("A game against %s was given up: %s", table.opponent.name, error)
        finally:
            table.close("The server could not go on with it. The organiser has been told.")
            throttles.count(_quota(), payer, times=int(bot_seconds + thread_time()))
            table.show_ending()
            with self._lock:
                del self._threads[table]

    @contextmanager
    def _entrant(self, bot: BotSpec) -> Iterator[Entrant]:
        """Lend a bot's code. A house bot's is kept, since it may have to be compiled."""
        if bot not in current().config.ladder.bots or "@" in (bot.bot or ""):
            with current().preparer() as preparer:
                yield preparer.entrant(bot)
            return
        with self._house_lock:
            if bot.name not in self._house:
                self._house_files = self._house_files or current().preparer()
                self._house[bot.name] = self._house_files.entrant(bot)
        yield self._house[bot.name]

    @contextmanager
    def _factory(self) -> Iterator[PlayerFactory]:
        """Lend the tables' one fork server, which runs only while it is needed."""
        with self._sandbox_lock:
            if self._sandbox is None:
                # A process takes its niceness from the thread that starts it.
                with ThreadPoolExecutor(1, initializer=os.nice, initargs=(NICENESS,)) as starter:
                    level = current().config.ladder.sandbox
                    self._sandbox = starter.submit(PlayerFactory, level).result()
            sandbox, users = self._sandbox, self._sandbox_users
            users[sandbox] = users.get(sandbox, 0) + 1
        has_failed = True
        try:
            yield sandbox.for_another_thread()
            has_failed = False
        finally:
            with self._sandbox_lock:
                users[sandbox] -= 1
                if self._sandbox is sandbox and (has_failed or not users[sandbox]):
                    self._sandbox = None
                if not users[sandbox]:
                    del users[sandbox]
                    sandbox.close()


def _hint(table: Table) -> str:
    return "" if table.account else " Those who sign in have tables and time of their own."


def _quota() -> RateLimitItem:
    return throttles.play_seconds(current().contest.play_seconds)


ROOM = Room()
