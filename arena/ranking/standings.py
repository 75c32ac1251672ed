"""A leaderboard, computed from logged games alone."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from arena.errors import UsageError
from arena.log.journal import Replay, SetAside
from arena.log.placings import Placing, StageResult, final_placings
from arena.ranking.graph import components
from arena.ranking.intervals import Estimate, Ratio, ratios
from arena.ranking.margins import margin_terms
from arena.ranking.ratings import CheckedSystem, Rating, RatingSystem, Tally
from arena.ranking.results import NOBODY, Results
from arena.ranking.strength import Strengths, elo_difference
from arena.text import find, suggest

logger = logging.getLogger(__name__)

PROVISIONAL_GAMES = 50
_SAME_RATING = 1e-5
# A whole draw for each bot would credit a group that always loses with several wins.
_LIGHT_ANCHOR = 0.3


class Standing(Struct, frozen=True):
    """One bot's row of a leaderboard. docs/ranking.md explains each figure."""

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
    """The share of its games that it won. A draw counts half."""
    margin: Estimate | None
    """Own tricks less the other's, per deal. The rest of a forfeited deal is the opponent's."""
    cpu_ms_per_move: float | None
    separated: bool | None
    """Whether the games show it to be stronger than the next bot. None for the last."""
    version: str | None = None
    """The version of a submission, such as `mine@2`."""
    provisional: bool = False
    """Whether it has too few games to be ranked beside bots that have more."""
    field_score: Estimate | None = None
    """Its expected win rate against all the others. Only where the games are uneven."""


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

    def __init__(
        self,
        names: list[str],
        games: NDArray[Any],
        system: RatingSystem,
        labels: Mapping[str, str] | None = None,
        even_by_design: bool = False,
        is_of_a_ladder: bool = False,
    ) -> None:
        self.games, self._labels = len(games), labels or {}
        self._rows, self._system = games, system
        # Bots go by name, so that nothing depends on the order of the log.
        present = sorted(np.union1d(games["bot0"], games["bot1"]), key=names.__getitem__)
        self._names = [names[bot] for bot in present]
        renumber = np.zeros(len(names), np.int32)
        renumber[present] = range(len(present))
        self._first, self._second = renumber[games["bot0"]], renumber[games["bot1"]]
        size = len(present)
        cells = (self._first * size + self._second) * 3 + games["winner"] % 3
        by_seats = np.bincount(cells, minlength=size * size * 3).reshape(size, size, 3)
        self._counts = by_seats + by_seats.transpose(1, 0, 2)[:, :, [1, 0, 2]]
        """The wins, losses and draws of each bot against each opponent."""
        self._is_balanced = len(np.unique(self._counts.sum(axis=2)[np.triu_indices(size, 1)])) <= 1
        self.even = even_by_design or self._is_balanced
        """Whether all play each other equally often, so that win rates and margins compare."""
        self._marks_provisional = is_of_a_ladder or not self.even

    @cached_property
    def standings(self) -> list[Standing]:
        if not self.games:
            return []
        names, counts = self._names, self._counts
        tallies = [
            Tally(names[a], names[b], *counts[a, b].tolist())
            for a, b in np.argwhere(np.triu(counts.sum(axis=2)))
        ]
        rated = self._system(tallies)
        ratings = [Rating(*rated[name]) for name in names]
        ranks = self._ranks(ratings)
        order = list(ranks)
        points = _points(self._rows["winner"], seat=0)
        by_game = self._first, self._second, points, self._rows["cluster"]
        gaps = [*Strengths(*by_game).separated(order), None]
        strengths = None if self.even else Strengths(*by_game, draws=_LIGHT_ANCHOR)
        return [
            self._standing(ranks[bot], bot, ratings[bot], apart, strengths)
            for bot, apart in zip(order, gaps, strict=True)
        ]

    def _ranks(self, ratings: list[Rating]) -> dict[int, int]:
        """Rank the bots, from the best.

        On uneven games it goes by mu, which does not reward more play.
        """
        keys = [_cautious(rating) if self.even else rating.mu for rating in ratings]
        records = list(map(tuple, self._counts.sum(axis=1).tolist()))
        equals: dict[tuple[int, ...], list[int]] = {}
        tiers: list[list[int]] = []
        for bot in sorted(range(len(keys)), key=lambda bot: -keys[bot]):
            tier = equals.get(records[bot])
            # The same record against other opponents is another record.
            if not tier or not (self._is_balanced or keys[tier[0]] - keys[bot] < _SAME_RATING):
                tiers.append(tier := [])
            equals[records[bot]] = tier
            tier.append(bot)
        ranks: dict[int, int] = {}
        for tier in tiers:
            ranks |= dict.fromkeys(
                sorted(tier, key=lambda bot: (-round(keys[bot], 3), bot)), len(ranks) + 1
            )
        return ranks

    @property
    def match_count(self) -> int:
        return int(np.count_nonzero(self._counts.sum(axis=2))) // 2

    @cached_property
    def matches(self) -> list[Match]:
        index = {name: bot for bot, name in enumerate(self._names)}
        order = [index[standing.name] for standing in self.standings]
        matches = []
        for place, bot in enumerate(order[:-1]):
            side = self._side(bot)
            scores, margins = side.estimates(side.opponent, len(order))
            for opponent in order[place + 1 :]:
                wins, losses, draws = self._counts[bot, opponent].tolist()
                if wins + losses + draws:
                    score, margin = scores[opponent].proportion(), margins[opponent].interval()
                    elo, low, high = map(elo_difference, (score.value, score.low, score.high))
                    names = self._names[bot], self._names[opponent]
                    matches.append(
                        Match(*names, wins, losses, draws, score, elo, low, high, margin)
                    )
        return matches

    @property
    def connected(self) -> bool:
        """Whether a chain of games links every bot to every other."""
        return len(self.linked_groups) < 2

    @cached_property
    def linked_groups(self) -> list[list[str]]:
        """The bots, in groups that no game links to each other."""
        first, second = np.nonzero(self._counts.sum(axis=2))
        groups: dict[int, list[str]] = {}
        for name, group in zip(
            self._names, components(first, second, len(self._names)), strict=True
        ):
            groups.setdefault(group, []).append(name)
        return list(groups.values())

    def _standing(
        self, rank: int, bot: int, rating: Rating, apart: bool | None, strengths: Strengths | None
    ) -> Standing:
        side = self._side(bot)
        (score,), (margin,) = side.estimates(np.zeros_like(side.opponent), 1)
        wins, losses, draws = self._counts[bot].sum(axis=0).tolist()
        return Standing(
            rank=rank,
            name=self._names[bot],
            rating=_cautious(rating),
            mu=round(float(rating.mu), 6),
            sigma=round(float(rating.sigma), 6),
            games=wins + losses + draws,
            wins=wins,
            losses=losses,
            draws=draws,
            faults=int(np.count_nonzero(side.games["fault"] == side.seat)),
            win_rate=score.proportion(),
            margin=margin.interval(),
            cpu_ms_per_move=side.cpu_ms_per_move(),
            separated=apart,
            version=self._labels.get(self._names[bot]),
            provisional=self._marks_provisional and wins + losses + draws < PROVISIONAL_GAMES,
            field_score=strengths.field_score(bot) if strengths else None,
        )

    def _side(self, bot: int) -> "_Side":
        own = (self._first == bot) | (self._second == bot)
        first, second = self._first[own], self._second[own]
        return _Side(
            self._rows if own.all() else self._rows[own], second == bot, first + second - bot
        )


class _Side(NamedTuple):
    """One bot's games, with its seat and its opponent in each."""

    games: NDArray[Any]
    seat: NDArray[Any]
    opponent: NDArray[Any]

    def estimates(self, group: NDArray[Any], groups: int) -> tuple[list[Ratio], list[Ratio]]:
        games, cluster = self.games, self.games["cluster"]
        points = _points(games["winner"], self.seat)
        lead, deals = margin_terms(games, self.seat, self.opponent)
        return (
            ratios(group, cluster, points, np.ones(len(games), np.int8), groups),
            ratios(group, cluster, lead, deals, groups),
        )

    def cpu_ms_per_move(self) -> float | None:
        games, clean = self.games, self.games["fault"] == NOBODY
        tricks = (games["score0"] + games["score1"]) * clean
        moves = tricks.sum() + np.ceil(tricks / games["per_pile"]).sum()
        cpu_ms = np.where(self.seat, games["cpu1"], games["cpu0"])[clean].sum(dtype=float)
        return round(float(cpu_ms / moves), 6) if moves else None


def _points(winner: NDArray[Any], seat: Any) -> NDArray[Any]:
    return np.where(winner == NOBODY, np.float32(0.5), winner == seat)


def _cautious(rating: Rating) -> float:
    return round(float(rating.mu - 3 * rating.sigma), 6)


@dataclass(frozen=True)
class Leaderboard:
    """The ranking of one or more runs: `overall`, and for each of `variants` by name."""

    overall: Table
    variants: dict[str, Table]
    system: str
    left_out: dict[str, str]
    """Bots that could not start, each with the reason."""
    folders: tuple[Path, ...] = ()
    replays: tuple[Replay, ...] = ()
    """Each time that the machine failed, and games were played again."""
    set_aside: tuple[SetAside, ...] = ()
    """Matches that kept failing, and so were not played to their end."""
    stages: tuple[StageResult, ...] = ()
    """The tables and brackets of a Swiss, a knockout or stages, as far as they have ended."""
    all_versions: bool = False
    hidden_games: int = 0
    """How many games are of earlier versions, which count only with `all_versions`."""
    results: Results | None = field(default=None, repr=False, compare=False)
    """The games that it was worked out from, for pages that list them."""

    @property
    def placings(self) -> list[Placing]:
        """The final places. It is empty until the last of the `stages` has ended."""
        return final_placings(self.stages)

    @property
    def games(self) -> int:
        return self.overall.games

    @property
    def standings(self) -> list[Standing]:
        return self.overall.standings

    @property
    def matches(self) -> list[Match]:
        return self.overall.matches

    @property
    def tables(self) -> list[tuple[str, Table]]:
        """Each table with its title. The overall one comes first, if there are several variants."""
        overall = [] if len(self.variants) == 1 else [("All variants", self.overall)]
        return [*overall, *self.variants.items()]

    @classmethod
    def of(
        cls,
        results: Results,
        system: tuple[str, RatingSystem],
        variant: str | None = None,
        folders: tuple[Path, ...] = (),
        all_versions: bool = False,
    ) -> "Leaderboard":
        games, names = results.games, sorted(results.variants)
        if variant is not None:
            if (found := find(variant, names)) is None:
                raise UsageError(f"No game has the variant '{variant}'. {suggest(variant, names)}")
            names = [found]
        design = results.even_by_design, results.is_of_a_ladder
        tables, given = {}, (CheckedSystem(*system), results.labels, *design)
        for name in names:
            own = games["variant"] == results.variants.index(name)
            tables[name] = Table(results.names, games if own.all() else games[own], *given)
        overall = tables[names[0]] if len(names) == 1 else Table(results.names, games, *given)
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
        incidents = tuple(results.replays), tuple(results.set_aside)
        return cls(
            overall,
            tables,
            system[0],
            left_out,
            folders,
            *incidents,
            tuple(results.stages),
            all_versions,
            results.hidden_games,
            results,
        )
