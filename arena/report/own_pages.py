"""A page for one bot's author: that bot's games and words, and nobody else's words."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from arena.log.output import UNKNOWN, Prints, read_all_prints, read_output
from arena.ranking.results import FAULT_KINDS, NOBODY
from arena.ranking.standings import Leaderboard
from arena.report.board_data import fault_counts, tables_data
from arena.report.game_data import GameData
from arena.report.pages import base_data
from arena.report.selection import Rows, first_that_fit
from arena.report.shown_games import ShownGames
from arena.report.templates import render
from arena.text import printable

_GAMES_BYTES, _MESSAGES_BYTES = 2_000_000, 2_000_000


class FaultGroup(NamedTuple):
    kind: str
    detail: str
    games: list[int]


def page_without_games(**context: Any) -> str:
    """Return a page that has only what `context` says of an author, their hand-in and marks."""
    empty: dict[str, Any] = {
        "data": {},
        "parts": [],
        "left_out": None,
        "fault_groups": [],
        "output": {},
    }
    return render("feedback.html", **context, **empty, holds_bots_text=False, has_games=False)


class OwnPages:
    def __init__(self, board: Leaderboard, bots: Iterable[str]) -> None:
        assert board.results
        self._board, self._games = board, ShownGames(board.results, board.folders)
        self._orders = {bot: self._own_games(bot) for bot in bots if bot in board.results.names}
        self._fault_counts, rows = fault_counts(board), self._games.rows
        fitting = [first_that_fit(rows, order, _GAMES_BYTES) for order in self._orders.values()]
        if fitting:  # one reading of the log, and not one for each bot
            self._games.packed(np.unique(np.concatenate(fitting)))

    def page(self, bot: str | None, **context: Any) -> str:
        """Return a bot's page. `context` has what feedback.html says of its author and hand-in."""
        board, order = self._board, self._orders.get(bot or "", np.zeros(0, np.int64))
        held = GameData(self._games, lambda name: name == bot).embedded(order, _GAMES_BYTES)
        counts = {"total": len(order), "listed": held.listed, "replays": held.replays}
        data = base_data(self._games) | counts | {"entrant": printable(bot or "")}
        tables = tables_data(board, self._fault_counts, bot) if len(order) else []
        return render(
            "feedback.html",
            **context,
            board=board,
            holds_bots_text=False,
            has_games=bool(len(order)),
            data=data | {"tables": tables},
            parts=held.parts,
            left_out=board.left_out.get(bot or ""),
            fault_groups=self._faults(bot, order),
            output=self._output(bot, order) if bot else {},
        )

    def _own_games(self, bot: str) -> Rows:
        """Return a bot's games in the fair order, but with its losses first."""
        games, number = self._games, self._games.results.names.index(bot)
        is_own = (games.rows["bot0"] == number) | (games.rows["bot1"] == number)
        is_lost = (games.losers == number) & (games.rows["winner"] != NOBODY)
        order = games.fair_order[is_own[games.fair_order]]
        own: Rows = order[np.argsort(~is_lost[order], kind="stable")]
        return own

    def _faults(self, bot: str | None, order: Rows) -> list[FaultGroup]:
        """Group a bot's forfeits, and return the commonest groups that fit on a page."""
        groups: dict[tuple[str, str], FaultGroup] = {}
        for row in np.sort(order).tolist():
            if (cause := self._games.causes.get(row)) and cause.bot == bot:
                game = self._games.rows[row]
                key = FAULT_KINDS[game["kind"]], cause.detail
                groups.setdefault(key, FaultGroup(*key, [])).games.append(int(game["id"]))
        ordered = sorted(groups.values(), key=lambda group: -len(group.games))
        sizes = np.cumsum([len(group.detail) + 300 for group in ordered])
        return ordered[: np.searchsorted(sizes, _MESSAGES_BYTES)]

    def _output(self, bot: str, order: Rows) -> dict[int | None, Prints]:
        """Return what a bot printed, by game. What it printed outside any game comes first."""
        run = self._board.folders[0]
        printed, outside = read_all_prints(run, bot), read_output(run, bot, 0).get(None)
        first: dict[int | None, Prints] = {None: {UNKNOWN: outside}} if outside else {}
        games = np.sort(self._games.rows["id"][order]).tolist()
        return first | {game: printed[game] for game in games if game in printed}
