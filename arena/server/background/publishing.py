"""Writing the files that a run's pages and its part of the API are served from."""

import dataclasses
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec
from django.utils import timezone

from arena.files import write_private
from arena.ranking.following import FollowedRun
from arena.ranking.standings import Leaderboard
from arena.report.board_data import fault_counts, names_data, tables_data
from arena.report.faults import everyone, start_failure_text
from arena.report.tables import leaderboard_data
from arena.server.game_list import GameListWriter
from arena.server.history import rows_by_variant
from arena.server.home import Served
from arena.server.setup import current
from arena.server.templates import render


class Publisher:
    """Follows a run's log and writes its `Served` files. The leaderboard's hold no bot's text."""

    def __init__(self, folder: Path) -> None:
        self._files, self._run = Served(folder), FollowedRun(folder)
        self._files.folder.mkdir(exist_ok=True)
        self._list = GameListWriter(self._files.games, folder)

    def read_on(self) -> bool:
        """List some more of the log's games, and return whether there may be more."""
        has_more = self._run.read_on(lambda game: self._list.add(game, self._run.log.game_start))
        self._list.commit()
        return has_more

    def publish(self) -> Leaderboard:
        results, plugins = self._run.results(), current().context.plugins
        board = _without_bots_text(Leaderboard.of(results, plugins.rating_system))
        faults, is_ladder = fault_counts(board), self._files.run == current().home.ladder
        # A ladder shows a bot from its entry on, before it has any games.
        names = results.runs[0].bots if is_ladder else ()
        field = {name: results.labels.get(name, name) for name in sorted(names)}
        data: dict[str, Any] = names_data(results) | {
            "tables": tables_data(board, faults),
            "skills": {
                variant: {row.name: [row.mu, row.sigma] for row in rows}
                for variant, rows in rows_by_variant(board).items()
            },
            "field": field,
            "games": board.games,
            "log_bytes": self._run.log.whole_bytes,
            "time": timezone.now().timestamp(),
        }
        self._list.set_counted(results.games["id"])
        html = render("board.html", board=board, faults=faults, data=data, is_ladder=is_ladder)
        write_private(self._files.board, html.encode())
        # Last, so that the page is there once the API or the organiser's notice has these figures.
        write_private(self._files.leaderboard, msgspec.json.encode(leaderboard_data(board)))
        return board

    def close(self) -> None:
        self._list.close()


def publish_whole(folder: Path) -> None:
    with closing(Publisher(folder)) as publisher:
        while publisher.read_on():
            pass
        publisher.publish()


def _without_bots_text(board: Leaderboard) -> Leaderboard:
    left_out = board.left_out.items()
    return dataclasses.replace(
        board,
        left_out={name: start_failure_text(name, reason, everyone) for name, reason in left_out},
        set_aside=tuple(msgspec.structs.replace(one, reason="") for one in board.set_aside),
    )
