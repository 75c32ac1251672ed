"""A leaderboard, computed from logged games alone."""

import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from arena.errors import UsageError
from arena.game import PILES
from arena.ranking.graph import components
from arena.ranking.intervals import Estimate, Ratio, ratios
from arena.ranking.ratings import RatingSystem, Tally
from arena.ranking.results import NOBODY, Results
from arena.ranking.strength import elo_difference, separated
from arena.text import find, suggest

logger = logging.getLogger(__name__)


class Standing(Struct, frozen=True):
    rank: int
    name: str
    rating: float
    mu: float
    sigma: float
    games: int
    wins: int
    losses: int
    draws: int
    faults: int
    win_rate: Estimate
    """A draw counts half."""
    margin: Estimate | None
    """Own tricks less the other's, per deal. None if every game was forfeited."""
    cpu_ms_per_move: float | None
    separated: bool | None
    """Whether the games show it to be stronger than the next bot. None for the last."""


class Match(Struct, frozen=True):
    """All games between two bots, from the side of the one that ranks higher."""

    bot: str
    opponent: str
    wins: int
    losses: int
    draws: int
    score: Estimate
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    margin: Estimate | None


class Table:
    """The standings and matches over a set of games."""

    def __init__(self, names: list[str], games: NDArray[Any], system: RatingSystem) -> None:
        self.games = len(games)
        self._system = system
        # Bots go by name, so that nothing depends on the order of the log.
        present = sorted(np.unique([games["bot0"], games["bot1"]]), key=names.__getitem__)
        self._names = [names[bot] for bot in present]
        renumber = np.zeros(len(names), int)
        renumber[present] = range(len(present))
        first, second = renumber[games["bot0"]], renumber[games["bot1"]]

        # Each game twice: once from each seat.
        def both(zero: Any, one: Any) -> Any:
            return np.concatenate([zero, one])

        winner, fault = games["winner"], games["fault"]
        tricks, lead = games["score0"] + games["score1"], games["score0"] - games["score1"]
        clean = fault == NOBODY
        points = np.where(winner == NOBODY, 0.5, winner == 0)
        self._bot, self._opponent = both(first, second), both(second, first)
        self._cluster = np.tile(games["cluster"], 2)
        self._points = both(points, 1 - points)
        self._lead = both(lead, -lead).astype(float)
        self._deals = np.tile(clean * tricks / (PILES * games["per_pile"]), 2)
        self._faults = both(fault == 0, fault == 1)
        self._cpu = both(games["cpu0"] * clean, games["cpu1"] * clean)
        self._moves = np.tile(clean * (tricks + np.ceil(tricks / games["per_pile"])), 2)

    @cached_property
    def standings(self) -> list[Standing]:
        if not self.games:
            return []
        names, size, games = self._names, len(self._names), slice(self.games)
        counts = self._counts
        tallies = [
            Tally(names[a], names[b], *counts[a, b].tolist())
            for a, b in np.argwhere(np.triu(counts.sum(axis=2)))
        ]
        ratings = self._system(tallies)
        cautious = [round(ratings[name].mu - 3 * ratings[name].sigma, 6) for name in names]
        order = sorted(range(size), key=lambda bot: -cautious[bot])
        seats = self._bot[games], self._opponent[games]
        apart = [*separated(*seats, self._points[games], self._cluster[games], order), None]
        scores, margins = self._estimates(self._bot, size)
        faults, cpu, moves = (
            np.bincount(self._bot, column, size)
            for column in (self._faults, self._cpu, self._moves)
        )
        return [
            Standing(
                rank=rank,
                name=names[bot],
                rating=cautious[bot],
                mu=round(ratings[names[bot]].mu, 6),
                sigma=round(ratings[names[bot]].sigma, 6),
                games=int(counts[bot].sum()),
                wins=int(counts[bot, :, 0].sum()),
                losses=int(counts[bot, :, 1].sum()),
                draws=int(counts[bot, :, 2].sum()),
                faults=int(faults[bot]),
                win_rate=scores[bot].proportion(),
                margin=margins[bot].interval(),
                cpu_ms_per_move=round(float(cpu[bot] / moves[bot]), 6) if moves[bot] else None,
                separated=apart[rank - 1],
            )
            for rank, bot in enumerate(order, 1)
        ]

    @property
    def match_count(self) -> int:
        return int(np.count_nonzero(self._counts.sum(axis=2))) // 2

    @cached_property
    def matches(self) -> list[Match]:
        if not self.games:
            return []
        size = len(self._names)
        scores, margins = self._estimates(self._bot * size + self._opponent, size * size)
        index = {name: bot for bot, name in enumerate(self._names)}
        order = [index[standing.name] for standing in self.standings]
        matches = []
        for place, bot in enumerate(order):
            for opponent in order[place + 1 :]:
                wins, losses, draws = self._counts[bot, opponent].tolist()
                if wins + losses + draws:
                    score = scores[bot * size + opponent].proportion()
                    elo, low, high = (
                        None if share is None else elo_difference(share)
                        for share in (score.value, score.low, score.high)
                    )
                    margin = margins[bot * size + opponent].interval()
                    names = self._names[bot], self._names[opponent]
                    matches.append(
                        Match(*names, wins, losses, draws, score, elo, low, high, margin)
                    )
        return matches

    @property
    def connected(self) -> bool:
        """Whether a chain of games links every bot to every other."""
        return not components(self._bot, self._opponent, len(self._names)).any()

    @cached_property
    def _counts(self) -> NDArray[Any]:
        """By bot and opponent: wins, losses and draws."""
        size = len(self._names)
        outcome = np.select([self._points == 1, self._points == 0], [0, 1], 2)
        cells = (self._bot * size + self._opponent) * 3 + outcome
        return np.bincount(cells, minlength=size * size * 3).reshape(size, size, 3)

    def _estimates(self, group: NDArray[Any], groups: int) -> tuple[list[Ratio], list[Ratio]]:
        return (
            ratios(group, self._cluster, self._points, np.ones(len(group)), groups),
            ratios(group, self._cluster, self._lead, self._deals, groups),
        )


@dataclass(frozen=True)
class Leaderboard:
    overall: Table
    variants: dict[str, Table]
    system: str
    left_out: dict[str, str]
    """Bots that could not start, each with the reason."""
    folders: tuple[Path, ...] = ()

    @property
    def standings(self) -> list[Standing]:
        return self.overall.standings

    @property
    def matches(self) -> list[Match]:
        return self.overall.matches

    @classmethod
    def of(
        cls,
        results: Results,
        system: tuple[str, RatingSystem],
        variant: str | None = None,
        folders: tuple[Path, ...] = (),
    ) -> "Leaderboard":
        games, names = results.games, sorted(results.variants)
        if variant is not None:
            if (found := find(variant, names)) is None:
                raise UsageError(f"No game has the variant '{variant}'. {suggest(variant, names)}")
            names = [found]
        tables = {
            name: Table(
                results.names, games[games["variant"] == results.variants.index(name)], system[1]
            )
            for name in names
        }
        overall = tables[names[0]] if len(names) == 1 else Table(results.names, games, system[1])
        if not overall.connected:
            logger.warning(
                "Some bots are linked by no chain of games; their ratings do not compare."
            )
        left_out = {
            name: reason
            for run in results.runs
            for name, reason in run.left_out.items()
            if name not in results.names
        }
        return cls(overall, tables, system[0], left_out, folders)
