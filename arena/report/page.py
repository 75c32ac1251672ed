"""One self-contained HTML file: a whole run, or one pair of games."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from arena.errors import UsageError
from arena.game import Rules
from arena.log.reading import GameLog
from arena.log.records import GameRecord
from arena.log.verifying import sound
from arena.ranking.standings import Leaderboard, Table
from arena.ranking.stored_games import StoredGames
from arena.report import stages, tables
from arena.report.replay_steps import frames_of
from arena.report.selection import Entry, choose_replays
from arena.report.terminal import variant_text
from arena.text import count, printable, printable_lines

_PAGE_BYTES = 9_500_000
_REPLAY_BYTES = 5_000_000
_LISTED_GAMES = 120_000


def report_page(board: Leaderboard) -> str:
    (folder,) = board.folders
    games = StoredGames(folder, board.all_versions)
    log, run = games.log, games.season and games.season.current
    entries, rules = [], {}
    for game in games:
        entries.append(Entry.of(game))
        rules[game.variant] = game.rules
    entries.sort()
    wanted = choose_replays(entries, _REPLAY_BYTES)
    chosen = set(wanted)
    replays = {game.id: _frames(sound(game, log)) for game in games if game.id in chosen}
    listed = [entry for at, entry in enumerate(entries) if at < _LISTED_GAMES or entry.id in chosen]

    index = _Index(entries)
    data = index.data(listed, rules) | {
        "total": len(entries),
        "tables": [index.table(table, board) for _, table in board.tables],
    }
    context = {
        "title": run.name if run else folder.name,
        "run": run,
        "board": board,
        "planned": games.season.planned_games() if games.season else 0,
        "views": board.tables,
        "faults": _fault_summaries(entries, board),
        "data": _script_json(data),
    }
    room = _PAGE_BYTES - len(_render("report.html", **context, replays={}).encode())
    kept = {}
    for game_id in wanted:
        if (room := room - len(replays[game_id]) - 60) < 0:
            break
        kept[game_id] = replays[game_id]
    return _render("report.html", **context, replays=kept)


def game_page(game: GameRecord, log: GameLog) -> str:
    """With the mirrored game, if it has been played."""
    games = [game, *_mirror_of(game, log)]
    entries = list(map(Entry.of, games))
    data = _Index(entries).data(entries, {game.variant: game.rules})
    return _render(
        "page.html",
        title=f"{game.players[0]} against {game.players[1]}",
        data=_script_json(data | {"only": game.id}),
        replays={one.id: _frames(one) for one in games},
    )


def _mirror_of(game: GameRecord, log: GameLog) -> list[GameRecord]:
    def mirrors(one: GameRecord) -> bool:
        return (one.variant, one.pair, one.players) == (game.variant, game.pair, game.players[::-1])

    try:
        if mirrors(neighbour := log.game(game.id ^ 1)):  # as in every log that the arena writes
            return [sound(neighbour, log)]
    except UsageError:
        pass
    return [sound(one, log) for one in log if mirrors(one)]


def write_page(path: Path, page: str) -> None:
    if path.is_file() and path.suffix.lower() not in (".html", ".htm") and path.stat().st_size:
        raise UsageError(f"{path} exists and is not a page. Choose a name that ends in .html.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, "utf-8")


class _Index:
    """Numbers for names, to keep the page small."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        names = sorted({name for entry in entries for name in entry.players})
        self._bots = {name: at for at, name in enumerate(names)}
        self._variants = {name: at for at, name in enumerate(sorted({e.variant for e in entries}))}

    def data(self, entries: Sequence[Entry], rules: dict[str, Rules]) -> dict[str, Any]:
        return {
            "bots": list(map(printable, self._bots)),
            "variants": [
                [printable(name), variant_text(name, rules[name])] for name in self._variants
            ],
            "games": [
                [
                    *(entry.id, self._variants[entry.variant], entry.pair),
                    *(self._bots[name] for name in entry.players),
                    *entry.score,
                    -1 if entry.winner is None else entry.winner,
                    *filter(None, [entry.fault]),
                ]
                for entry in entries
            ],
        }

    def table(self, table: Table, board: Leaderboard) -> dict[str, Any]:
        bots = self._bots
        variant = next((name for name, own in board.variants.items() if own is table), "")
        return {
            "variant": self._variants.get(variant, -1),
            "order": [bots[row.name] for row in table.standings if row.name in bots],
            "matches": [
                [bots[m.bot], bots[m.opponent], m.wins, m.losses, m.draws]
                + ([round(m.margin.value, 2)] if m.margin else [])
                for m in table.matches
                if m.bot in bots and m.opponent in bots
            ],
        }


def _fault_summaries(entries: Sequence[Entry], board: Leaderboard) -> dict[tuple[Table, str], str]:
    """By table and bot, such as "3 timeout, 1 crash"."""
    kinds: defaultdict[tuple[Table, str], Counter[str]] = defaultdict(Counter)
    for entry in entries:
        if entry.fault:
            for table in {board.overall, board.variants.get(entry.variant, board.overall)}:
                kinds[table, entry.culprit][entry.fault] += 1
    return {
        key: ", ".join(f"{number:,} {kind}" for kind, number in counts.most_common())
        for key, counts in kinds.items()
    }


def _frames(game: GameRecord) -> Markup:
    frames = frames_of(game)
    return _script_json(frames | {"detail": printable_lines(frames["detail"])})


def _script_json(data: object) -> Markup:
    """JSON that nothing in it can break out of a script element."""
    return Markup(json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"))


def _scale(table: Table) -> tuple[float, float]:
    """The ends of an axis that holds every bot's mu ± 3 sigma."""
    ends = [row.mu + k * row.sigma for row in table.standings for k in (-3, 3)] or [0]
    return math.floor(min(ends)), math.ceil(max(ends) + 1e-9)


def _render(template: str, **context: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("arena.report", "web"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(tables=tables, stages=stages, scale=_scale, count=count)
    environment.filters.update(printable=printable, printable_lines=printable_lines)
    return environment.get_template(template).render(context)
