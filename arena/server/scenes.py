"""The scenes in which the organiser presents a final, in order."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from arena.log.journal import read_journal
from arena.log.placings import BracketMatch, Placing, StageResult
from arena.report.packing import pack_game
from arena.report.stages import rounds_of
from arena.server.game_list import GameFilter, GameList, ListedGame
from arena.server.home import Served

_ROWS, _MATCHES = 7, 8
"""How many places, or matches, fit on a screen that is read from the back of a room."""
_ONE_BY_ONE = 10
"""The places that each get a scene of their own."""
_TREE_ROUNDS, _FIGURES = 3, 2
_TIE_BREAKS = {
    "trick lead": "on tricks",
    "extra pairs": "after extra games",
    "higher seed": "by the starting order",
}


class _Standing(Struct):
    rank: int
    name: str
    rating: float
    mu: float
    separated: bool | None


class _Board(Struct):
    """The part of a served leaderboard that the scenes need."""

    standings: list[_Standing]
    games: int
    even: bool
    placings: list[Placing] = []
    stages: list[StageResult] = []


class ShownMatch(NamedTuple):
    match: BracketMatch
    known: tuple[bool, bool]
    """Whether each of its bots has been seen to get this far."""
    is_decided: bool

    @property
    def tie_break(self) -> str:
        return _tie_break(self.match)


class Scene(NamedTuple):
    kind: Literal["places", "matches", "bracket", "game", "winner"]
    heading: str
    places: Sequence[Placing] = ()
    new_places: int = 0
    """How many of the first `places` this scene reveals."""
    rounds: Sequence[Sequence[ShownMatch]] = ()
    game: dict[str, Any] | None = None


class Show:
    def __init__(self, final: Path) -> None:
        files = Served(final)
        self._games = GameList(files.games, final)
        self._board = board = msgspec.json.decode(files.leaderboard.read_bytes(), type=_Board)
        self.games, self.places = board.games, self._placings()
        last = len(board.stages) - 1
        rounds = read_journal(final).rounds if last > 0 else []
        # Two bots may have met in an earlier stage too.
        self._first_id = min((one[0].first_id for one in rounds if one[0].stage == last), default=0)

    def scenes(self) -> Iterator[Scene]:
        groups = self._board.stages[-1].groups if self._board.stages else ()
        tree, others = rounds_of(groups[0].bracket) if len(groups) == 1 else ([], [])
        if tree:
            in_bracket = len(groups[0].placings)
            yield from self._reveal(in_bracket, "Out before the knockout", with_games=False)
            yield from self._knockout(tree, others)
        else:
            yield from self._reveal(len(self._winners), "The places", with_games=True)
        yield Scene("winner", "The winner" + "s" * (len(self._winners) > 1), self._winners)
        beyond = {one.place for one in self.places[_MATCHES:]}
        if top := [one for one in self.places if one.place not in beyond]:
            yield Scene("places", "The result", top)

    @property
    def _winners(self) -> list[Placing]:
        return [one for one in self.places if one.place == 1]

    def _placings(self) -> list[Placing]:
        board = self._board
        if not board.placings:
            return [
                Placing(row.rank, row.name, {"rating": _rating_text(row, board.even)})
                for row in board.standings
            ]
        # A later stage's figures replace an earlier one's.
        figures = {
            one.name: dict(islice(one.figures.items(), _FIGURES))
            for stage in board.stages
            for group in stage.groups
            for one in group.placings
        }
        return [Placing(one.place, one.name, figures[one.name]) for one in board.placings]

    def _reveal(self, held_back: int, heading: str, with_games: bool) -> Iterator[Scene]:
        """Reveal the places from the last up, but for the first `held_back`."""
        places, end = self.places, len(self.places)
        while True:
            if with_games and end in (2, 4) and self._stand_apart(end - 2):
                title = "For first place" if end == 2 else "For third place"
                yield from self._game(title, places[end - 2].name, places[end - 1].name)
            if end <= held_back:
                return
            tied = [one.place for one in places].index(places[end - 1].place)
            start = max(held_back, end - _ROWS, min(tied, _ONE_BY_ONE))
            yield Scene("places", heading, places[start : start + _ROWS], end - start)
            end = start

    def _stand_apart(self, at: int) -> bool:
        """Tell whether two neighbours share their places with no third bot."""
        own = {one.place for one in self.places[at : at + 2]}
        return sum(one.place in own for one in self.places) == 2

    def _knockout(
        self, tree: Sequence[Sequence[BracketMatch]], others: Sequence[BracketMatch]
    ) -> Iterator[Scene]:
        for matches in tree[:-_TREE_ROUNDS]:
            played = [match for match in matches if match.players[1] is not None]
            pages = [played[at : at + _MATCHES] for at in range(0, len(played), _MATCHES)]
            for number, page in enumerate(pages, 1):
                part = f", {number} of {len(pages)}" * (len(pages) > 1)
                yield _matches(page, is_decided=False, part=part)
                yield _matches(page, is_decided=True, part=part)
        tree = tree[-_TREE_ROUNDS:]
        decided = [match for match in tree[0] if match.players[1] is None]
        yield _bracket(tree, tree[0][0].round, decided)
        for matches in tree[:-1]:
            waiting = [match for match in matches if match not in decided]
            if len(matches) > 2:
                yield _bracket(tree, matches[0].round, decided := decided + waiting)
                continue
            for match in waiting:
                yield from self._game_of(match)
                yield _bracket(tree, match.round, decided := [*decided, match])
        for match in others:
            yield from self._game_of(match)
            yield _matches([match], is_decided=True)
        yield from self._game_of(tree[-1][0])

    def _game_of(self, match: BracketMatch) -> Iterator[Scene]:
        first, second = match.players
        assert second
        return self._game(match.round, first, second, match)

    def _game(
        self, heading: str, first: str, second: str, match: BracketMatch | None = None
    ) -> Iterator[Scene]:
        """Yield the scene of the game that decided the match of two bots, if they have met."""
        found = self._games.find(GameFilter(first, second), limit=-1)
        games = [game for game in reversed(found) if game.id >= self._first_id]
        if not games:
            return
        wins = {name: sum(_winner_of(one) == name for one in games) for name in (first, second)}
        leader, (won, lost) = max(wins, key=wins.__getitem__), sorted(wins.values(), reverse=True)
        number = deciding_game([_winner_of(game) for game in games], leader)
        if (record := self._games.game(games[number].id)) is None:
            return
        score = f"{won:,}–{lost:,}"
        if match:
            result = f"{match.winner} wins the match {score} {_tie_break(match)}".strip() + "."
        else:
            result = f"{leader} won their match {score}." if won > lost else f"They tied {score}."
            result += " Other matches count too." * (len(self.places) > 2)
        yield Scene(
            "game",
            f"{heading}: game {number + 1:,} of {len(games):,}",
            game={
                # Nothing that a bot wrote or said goes on the wall.
                "game": games[number].seen_by(lambda label: False),
                **pack_game(record)._asdict(),
                "result": result,
            },
        )


def deciding_game(winners: Sequence[str | None], winner: str) -> int:
    """Return the index of the win that put a match beyond reach, given each game's winner.

    Of a level match it is that of the last game.

    >>> deciding_game(["a", "b", "a", "a", "b"], "a"), deciding_game(["b", "a", None], "b")
    (3, 2)
    """
    lead = last_win = 0
    for at, name in enumerate(winners):
        if name:
            lead += 1 if name == winner else -1
        last_win = at if name == winner else last_win
        if lead > len(winners) - 1 - at:
            return last_win
    return len(winners) - 1


def _tie_break(match: BracketMatch) -> str:
    return _TIE_BREAKS.get(match.tie_break, match.tie_break and f"by {match.tie_break}")


def _rating_text(row: _Standing, is_even: bool) -> str:
    return f"{row.rating if is_even else row.mu:.1f}" + " ≈" * (row.separated is False)


def _winner_of(game: ListedGame) -> str | None:
    return None if game.winner is None else game.players[game.winner]


def _matches(matches: Sequence[BracketMatch], is_decided: bool, part: str = "") -> Scene:
    shown = [ShownMatch(match, (True, True), is_decided) for match in matches]
    return Scene("matches", matches[0].round + part, rounds=[shown])


def _bracket(
    tree: Sequence[Sequence[BracketMatch]], heading: str, decided: Collection[BracketMatch]
) -> Scene:
    rounds = [[ShownMatch(match, (True, True), match in decided) for match in tree[0]]]
    for matches in tree[1:]:
        before = [one.is_decided for one in rounds[-1]]
        rounds.append(
            [
                ShownMatch(match, (before[2 * at], before[2 * at + 1]), match in decided)
                for at, match in enumerate(matches)
            ]
        )
    return Scene("bracket", heading, rounds=rounds)
