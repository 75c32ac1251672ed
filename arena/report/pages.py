"""The report of some runs, and the page of one game. Neither loads anything from a network."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from arena.errors import UsageError
from arena.log.output import Prints, read_prints
from arena.log.reading import GameLog
from arena.log.records import GameRecord
from arena.ranking.results import Collector
from arena.ranking.standings import Leaderboard
from arena.report.board_data import fault_counts, names_data, tables_data
from arena.report.faults import Audience, start_failure_text
from arena.report.game_data import GAMES_A_FILE, GameData, script_json
from arena.report.shown_games import ShownGames
from arena.report.templates import render
from arena.text import listed, printable

PAGE_BYTES = 9_900_000
"""A page's most bytes: under 10 MB, with room for the figures that are filled in last."""


class Page(NamedTuple):
    html: str
    games: int
    replays: int


class Report:
    def __init__(self, board: Leaderboard, audience: Audience) -> None:
        assert board.results
        self._games = ShownGames(board.results, board.folders)
        self._game_data = GameData(self._games, audience)
        runs = board.results.runs
        holds_bots_text = self._game_data.holds_bots_text or any(
            map(audience, [*board.left_out, *(one.players[0] for one in board.set_aside)])
        )
        titles = [run.name for run in runs] or [folder.name for folder in board.folders]
        faults = fault_counts(board)
        self._data = base_data(self._games) | {"tables": tables_data(board, faults)}
        self._context = {
            "title": listed(dict.fromkeys(titles), 3),
            "board": board,
            "runs": runs,
            "faults": faults,
            "audience": audience,
            "holds_bots_text": holds_bots_text,
            "left_out": {
                name: start_failure_text(name, reason, audience)
                for name, reason in board.left_out.items()
            },
        }

    def page(self) -> Page:
        room = PAGE_BYTES - len(self._html({}).encode())
        held = self._game_data.embedded(self._games.fair_order, room)
        html = self._html(held.parts, listed=held.listed, replays=held.replays)
        return Page(html, len(self._games.rows), held.replays)

    def index(self, folder: str) -> Page:
        """Return the page that loads every game from the `files`, in `folder` beside it."""
        games = len(self._games.rows)
        html = self._html({}, folder=folder, gamesAFile=GAMES_A_FILE)
        return Page(html, games, games)

    def files(self) -> Iterator[tuple[str, str]]:
        """Yield each data file's name and text. They are scripts: a page on a disk cannot fetch."""
        for name, part in self._game_data.files():
            yield f"{name}.js", f"partLoaded({script_json(name)},{script_json(part)});\n"

    def _html(self, parts: dict[str, Any], **data: object) -> str:
        return render("report.html", **self._context, data=self._data | data, parts=parts)


def base_data(games: ShownGames) -> dict[str, Any]:
    total = len(games.rows)
    return names_data(games.results) | {
        "runs": [printable(Path(folder).resolve().name) for folder in games.folders],
        "hidden": games.results.hidden_games,
        **dict.fromkeys(("total", "listed", "replays"), total),
    }


def game_page(game: GameRecord, log: GameLog, audience: Audience) -> str:
    """Return the page that replays a game, and its mirrored game if that has been played."""
    games, title = [game, *_mirror_of(game, log)], " against ".join(game.players)
    run = log.path.parent
    prints = {
        one.id: [read_prints(run, bot, one.id) if audience(bot) else {} for bot in one.players]
        for one in games
    }
    return games_page("game.html", games, log, audience, prints, title=title, only=game.id)


def games_page(
    template: str,
    games: list[GameRecord],
    log: GameLog,
    audience: Audience,
    prints: Mapping[int, Sequence[Prints]] = {},
    **context: Any,
) -> str:
    """Return a page that holds the replays of these few games of `log`, and each seat's prints."""
    collector = Collector()
    collector.add(games, {})
    shown = ShownGames(collector.results(), [log.path])
    game_data = GameData(shown, audience)
    return render(
        template,
        holds_bots_text=game_data.holds_bots_text or any(map(any, prints.values())),
        data=base_data(shown) | {"prints": prints},
        parts=game_data.embedded(shown.fair_order, 20 * PAGE_BYTES).parts,
        **context,
    )


def _mirror_of(game: GameRecord, log: GameLog) -> list[GameRecord]:
    def mirrors(one: GameRecord) -> bool:
        return (one.variant, one.pair, one.players) == (game.variant, game.pair, game.players[::-1])

    try:
        if mirrors(neighbour := log.game(game.id ^ 1)):  # as in every log that the arena writes
            return [neighbour]
    except UsageError:
        pass
    return [one for one in log if mirrors(one)][:1]
