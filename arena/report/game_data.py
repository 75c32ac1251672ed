"""A page's list of games and its replays, as the parts that web/source.js reads."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from arena.ranking.results import NOBODY
from arena.report.faults import Audience, fault_summary
from arena.report.packing import DEAL_BYTES, PackedGame, pack_game, pack_numbers
from arena.report.selection import Rows, first_that_fit, replay_bytes
from arena.report.shown_games import ShownGames

GAMES_A_FILE = 500

_GIST_BYTES_IN_A_FOLDER = 20_000_000
_LEAST_ROW_BYTES, _CAUSE_BYTES = 3, 7
_SHARE_FOR_DETAILS = 0.15

Part = dict[str, Any]


def script_json(data: object) -> str:
    """JSON that nothing in it can break out of a script element."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


class Embedded(NamedTuple):
    """What one page holds."""

    parts: dict[str, Part]
    listed: int
    replays: int


class _Texts:
    """Each text once, numbered from 1, for as long as there is room."""

    def __init__(self, room: float = float("inf")) -> None:
        self.room = room
        self.numbers: dict[str, int] = {}

    def add(self, text: str) -> int:
        """0 if it is empty or does not fit."""
        if text and text not in self.numbers and (size := len(script_json(text)) + 1) <= self.room:
            self.room -= size
            self.numbers[text] = len(self.numbers) + 1
        return self.numbers.get(text, 0)


class GameData:
    def __init__(self, games: ShownGames, audience: Audience) -> None:
        self._games = games
        self._details = {
            row: cause.detail
            for row in games.fair_order[games.rows["fault"][games.fair_order] != NOBODY].tolist()
            if (cause := games.causes[row]).detail and audience(cause.bot)
        }
        """Those that may be shown, in the fair order."""

    @property
    def holds_bots_text(self) -> bool:
        return bool(self._details)

    def embedded(self, order: Rows, room: int) -> Embedded:
        """Of the games in `order`, as much as fits in `room` bytes: at most half for the list,
        then each forfeit's gist, then the replays, and then whole details."""
        games = self._games
        wanted = first_that_fit(games.rows, order, room)
        listed = self._listed(order, wanted, room // 2)
        wanted = wanted[np.isin(wanted, listed)]
        gists = self._gists(listed, room // 4)
        room -= len(script_json(self._list(listed, wanted, gists)))
        for_details = min(_SHARE_FOR_DETAILS * room, sum(map(len, set(self._details.values()))))
        wanted = first_that_fit(games.rows, wanted, room - for_details)
        packed = games.packed(wanted)
        details = _Texts(room - int(replay_bytes(games.rows[wanted]).sum()))
        parts = {
            "list": self._list(listed, wanted, gists),
            "replays-0": self._replays(listed, packed, details),
        }
        return Embedded(parts, len(listed), len(wanted))

    def files(self) -> Iterator[tuple[str, Part]]:
        """Every game, with `GAMES_A_FILE` replays in each part. Few are in memory at once."""
        rows = np.arange(len(self._games.rows))
        yield "list", self._list(rows, rows, self._gists(rows, _GIST_BYTES_IN_A_FOLDER))
        unfinished: dict[int, dict[int, PackedGame]] = {}
        for row, game in self._games.read(rows, pack_game):
            number = row // GAMES_A_FILE
            (packed := unfinished.setdefault(number, {}))[row] = game
            if len(packed) == min(GAMES_A_FILE, len(rows) - number * GAMES_A_FILE):
                yield f"replays-{number}", self._replays(rows, unfinished.pop(number), _Texts())

    def _listed(self, order: Rows, replayed: Rows, room: int) -> Rows:
        """Sorted. If not all fit: those with a replay, then the forfeits, then the others."""
        rows = self._games.rows
        rank = np.where(np.isin(order, replayed), 0, np.where(rows["fault"][order] != NOBODY, 1, 2))
        order = order[np.argsort(rank, kind="stable")]
        count = min(len(order), max(room, 0) // _LEAST_ROW_BYTES)
        while True:
            listed = np.sort(order[:count])
            size = len(_packed_rows(rows[listed], np.zeros(count, bool)))
            size += _CAUSE_BYTES * int(np.count_nonzero(rows["fault"][listed] != NOBODY))
            if size <= room or not count:
                return listed
            count = int(0.97 * count * room / size)

    def _gists(self, listed: Rows, room: int) -> _Texts:
        gists, is_listed = _Texts(room), np.zeros(len(self._games.rows), bool)
        is_listed[listed] = True
        for detail in dict.fromkeys(text for row, text in self._details.items() if is_listed[row]):
            gists.add(fault_summary(detail))
        return gists

    def _list(self, listed: Rows, replayed: Rows, gists: _Texts) -> Part:
        games, places = self._games, _Texts()
        rows = games.rows[listed]
        causes = []
        for row in listed[rows["fault"] != NOBODY].tolist():
            causes.append(places.add(games.causes[row].place))
            causes.append(gists.numbers.get(fault_summary(self._details.get(row, "")), 0))
        return {
            "perRun": np.bincount(rows["run"], minlength=len(games.folders)).tolist(),
            "rows": _packed_rows(rows, np.isin(listed, replayed)),
            "causes": pack_numbers(causes),
            "places": list(places.numbers),
            "gists": list(gists.numbers),
        }

    def _replays(self, listed: Rows, packed: Mapping[int, PackedGame], details: _Texts) -> Part:
        """A game begins with its place in the list, its mirror's, its cards and its detail."""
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
    """From 1; or 0 if it is not there."""
    at = int(np.searchsorted(listed, row))
    return at + 1 if at < len(listed) and listed[at] == row else 0


def _packed_rows(rows: Rows, has_replay: Rows) -> str:
    """For each: its ending with two flags; its id's step, variant and bots; and its score.

    The next game of the same match, which is most of them, leaves out the middle four.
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
