"""The games of one or more runs, reduced to the columns that ranking needs."""

import logging
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.game import Rules
from arena.log.journal import Journal, Replay, SetAside, read_journal
from arena.log.reading import GameLog, read_run
from arena.log.records import GameRecord, RunRecord
from arena.ranking.identities import row_names
from arena.text import count

logger = logging.getLogger(__name__)

_COLUMNS = {
    "cluster": "q",
    **dict.fromkeys(("variant", "bot0", "bot1", "score0", "score1"), "i"),
    **dict.fromkeys(("winner", "fault", "per_pile", "conceded"), "b"),
    "target": "h",
    **dict.fromkeys(("cpu0", "cpu1"), "f"),
}
_pack_row = struct.Struct("=" + "".join(_COLUMNS.values())).pack
NOBODY = -1


@dataclass
class Results:
    names: list[str]
    variants: list[str]
    games: NDArray[Any]
    """A row a game. `cluster` is the same for games on the same cards. Seats may be `NOBODY`.
    `conceded` is the tricks left in the deal where a game was forfeited."""
    runs: list[RunRecord] = field(default_factory=list)
    replays: list[Replay] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)


class Collector:
    def __init__(self) -> None:
        self._rows = bytearray()
        self._bots: dict[str, int] = {}
        self._variants: dict[tuple[str, Rules], int] = {}
        self._earlier: set[tuple[int, ...]] = set()
        self.repeats = 0

    def add(self, games: Iterable[GameRecord], aliases: dict[str, str], last: bool = True) -> None:
        """Add one run's games, but not those that an earlier run has played."""
        bots, variants = self._bots, self._variants
        keys = set()
        for game in games:
            variant = variants.setdefault((game.variant, game.rules), len(variants))
            cluster = hash((game.pair, variant, game.deals[0].piles))
            first, second = game.players
            bot0 = bots.setdefault(aliases.get(first, first), len(bots))
            bot1 = bots.setdefault(aliases.get(second, second), len(bots))
            if (cluster, bot0, bot1) in self._earlier:
                self.repeats += 1
                continue
            if not last:
                keys.add((cluster, bot0, bot1))
            winner = NOBODY if game.winner is None else game.winner
            fault = game.fault.seat if game.fault else NOBODY
            rules = game.rules
            ending = (
                *game.score,
                winner,
                fault,
                rules.tricks_per_pile,
                _conceded(game),
                rules.target,
            )
            self._rows += _pack_row(cluster, variant, bot0, bot1, *ending, *game.cpu_ms)
        self._earlier |= keys

    def results(self) -> Results:
        games = np.frombuffer(self._rows, list(_COLUMNS.items()))
        return Results(list(self._bots), _variant_names(list(self._variants)), games)


def _conceded(game: GameRecord) -> int:
    if game.fault is None:
        return 0
    rules, (first, second) = game.rules, game.score
    played = (first + second) % rules.tricks_per_deal
    at_an_end = rules.finish == "trick" or (
        played == 0 and (first != second or rules.tie == "draw")
    )
    return 0 if at_an_end and max(first, second) >= rules.target else rules.tricks_per_deal - played


def read_results(folders: Sequence[Path]) -> Results:
    runs = [read_run(folder) for folder in folders]
    collector = Collector()
    replays: list[Replay] = []
    set_aside: list[SetAside] = []
    for number, (folder, run, names) in enumerate(zip(folders, runs, row_names(runs), strict=True)):
        journal, log = _journal(folder), GameLog(folder)
        collector.add(log, names, last=number == len(folders) - 1)
        replays += journal.replays
        set_aside += journal.set_aside.values()
        if run is None and len(folders) > 1:
            logger.warning("%s has no run.json, so its bots are matched by name alone.", folder)
        if log.torn:
            logger.warning("%s, line %d, is cut short and was skipped.", log.path, log.line)
        planned = journal.games if journal.rounds else run.games if run else 0
        if log.games < planned and not (run and run.comparison):
            logger.warning(
                "%s has %s of its %s so far.", folder, f"{log.games:,}", count(planned, "game")
            )
    if collector.repeats:
        logger.warning("%s in more than one run, counted once.", count(collector.repeats, "game"))
    results = collector.results()
    results.runs = [run for run in runs if run]
    results.replays, results.set_aside = replays, set_aside
    return results


def _journal(folder: Path) -> Journal:
    try:
        return read_journal(folder)
    except ArenaError as error:  # the games can be ranked without it
        logger.warning("%s", error)
        return Journal()


def _variant_names(variants: list[tuple[str, Rules]]) -> list[str]:
    names = [name for name, _ in variants]
    for name in dict.fromkeys(name for name in names if names.count(name) > 1):
        logger.warning("'%s' has different rules in these runs, and they are shown apart.", name)
    return [
        f"{name}#{names[:at].count(name) + 1}" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]
