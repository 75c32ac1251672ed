"""A page's list of games and its replays, as the parts that web/source.js reads."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
import numpy as np

from arena.ranking.results import NOBODY
from arena.report.faults import Audience, FaultPlace, fault_summary
from arena.report.packing import DEAL_BYTES, PackedGame, pack_game, pack_numbers
from arena.report.selection import Rows, first_that_fit
from arena.report.shown_games import ShownGames

GAMES_A_FILE = 500

Part = dict[str, Any]
Value = TypeVar("Value")


def script_json(data: object) -> str:
    """Return JSON that cannot break out of a script element."""
    return json.dumps(data, separators=(",", ":"), default=msgspec.to_builtins).replace(
        "<", "\\u003c"
    )


class Embedded(NamedTuple):
    parts: dict[str, Part]
    listed: int
    replays: int


class _Numbered(Generic[Value]):
    """Distinct values, numbered from 1, of which as many are kept as fit in `room` bytes."""

    def __init__(self, room: float = float("inf")) -> None:
        self.room = room
        self.numbers: dict[Value, int] = {}

    def add(self, value: Value) -> int:
        """Return its number, or 0 if it is empty or does not fit."""
        is_new = value and value not in self.numbers
        if is_new and (size := len(script_json(value)) + 1) <= self.room:
            self.room -= size
            self.numbers[value] = len(self.numbers) + 1
        return self.numbers.get(value, 0)


class GameData:
    """Packs games for a page. Only the forfeits' messages that the audience may see go in."""

    def __init__(self, games: ShownGames, audience: Audience) -> None:
        self._games = games
        self._details = {
            row: cause.detail
            for row, cause in games.causes.items()
            if cause.detail and audience(cause.bot)
        }
        self._gist_of = cache(fault_summary)

    @property
    def holds_bots_text(self) -> bool:
        return bool(self._details)

    def embedded(self, order: Rows, room: int) -> Embedded:
        """Pack as many of the first games in `order` as fit in `room` bytes.

        Half of the room is kept for replays, and they also get what the list and the forfeits'
        messages leave of the other half.
        """
        games, half = self._games, max(room, 0) // 2
        while (size := len(script_json(self._list(np.sort(order), order)))) > half and len(order):
            order = order[: int(0.97 * len(order) * half / size)]
        details = _Numbered[str](half - size)
        for row in order[games.rows["fault"][order] != NOBODY].tolist():
            details.add(self._details.get(row, ""))
        listed, replayed = np.sort(order), first_that_fit(games.rows, order, half + details.room)
        parts = {
            "list": self._list(listed, replayed),
            "replays-0": self._replays(listed, games.packed(replayed), details),
        }
        return Embedded(parts, len(listed), len(replayed))

    def files(self) -> Iterator[tuple[str, Part]]:
        """Pack every game, with `GAMES_A_FILE` replays in each part. Few are in memory at once."""
        rows = np.arange(len(self._games.rows))
        yield "list", self._list(rows, rows)
        unfinished: dict[int, dict[int, PackedGame]] = {}
        for row, game in self._games.read(rows, pack_game):
            number = row // GAMES_A_FILE
            (packed := unfinished.setdefault(number, {}))[row] = game
            if len(packed) == min(GAMES_A_FILE, len(rows) - number * GAMES_A_FILE):
                yield f"replays-{number}", self._replays(rows, unfinished.pop(number), _Numbered())

    def _list(self, listed: Rows, replayed: Rows) -> Part:
        games, places, gists = self._games, _Numbered[FaultPlace](), _Numbered[str]()
        rows = games.rows[listed]
        causes = []
        for row in listed[rows["fault"] != NOBODY].tolist():
            causes.append(places.add(games.causes[row].place))
            causes.append(gists.add(self._gist_of(self._details.get(row, ""))))
        return {
            "perRun": np.bincount(rows["run"], minlength=len(games.folders)).tolist(),
            "rows": _packed_rows(rows, np.isin(listed, replayed)),
            "causes": pack_numbers(causes),
            "places": list(places.numbers),
            "gists": list(gists.numbers),
        }

    def _replays(
        self, listed: Rows, packed: Mapping[int, PackedGame], details: _Numbered[str]
    ) -> Part:
        # A game begins with its place in the list, its mirror's, its cards and its detail.
        cards: list[str] = []
        by_first_deal: dict[str, int] = {}
        games = []
        for row, game in packed.items():
            at = by_first_deal.get(game.cards[:DEAL_BYTES])
            if at is None or not (
                cards[at].startswith(game.cards) or game.cards.startswith(cards[at])
            ):
                at = by_first_deal[game.cards[:DEAL_BYTES]] = len(cards)
                cards.append(game.cards)
            cards[at] = max(cards[at], game.cards, key=len)
            mirror, detail = self._games.mirrors[row], details.add(self._details.get(row, ""))
            head = _number_in(listed, row), _number_in(listed, mirror), at, detail
            games.append(pack_numbers(head) + game.steps)
        return {"cards": cards, "games": games, "details": list(details.numbers)}


def _number_in(listed: Rows, row: int) -> int:
    """Return a row's place in the list, counted from 1, or 0 if it is not there."""
    at = int(np.searchsorted(listed, row))
    return at + 1 if at < len(listed) and listed[at] == row else 0


def _packed_rows(rows: Rows, has_replay: Rows) -> str:
    """Pack each game's ending with two flags, its id's step, its variant, bots and score.

    The next game of the same match, which is most of them, leaves out the step, variant and bots.
    """
    before = np.roll(rows, 1)
    same_run = (rows["run"] == before["run"]) & (np.arange(len(rows)) > 0)
    step = rows["id"] - np.where(same_run, before["id"], 0)
    follows = same_run & (step == 1) & (rows["variant"] == before["variant"])
    follows &= (rows["bot0"] == before["bot1"]) & (rows["bot1"] == before["bot0"])
    ending = np.where(
        rows["kind"] == NOBODY, rows["winner"] % 3, 3 + 2 * rows["kind"] + rows["winner"]
    )
    head = 4 * ending + 2 * follows + has_replay
    columns = ("variant", "bot0", "bot1", "score0", "score1")
    table = np.column_stack([head, step, *(rows[name] for name in columns)])
    kept = np.ones(table.shape, bool)
    kept[follows, 1:5] = False
    return pack_numbers(table[kept].tolist())
