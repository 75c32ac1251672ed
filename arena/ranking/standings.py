"""A leaderboard, computed from logged games alone."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from arena.errors import UsageError
from arena.log.config import Evidence
from arena.log.journal import Replay, SetAside
from arena.log.placings import Placing, StageResult, final_placings
from arena.ranking.figures import Figures
from arena.ranking.graph import Graph
from arena.ranking.intervals import Estimate
from arena.ranking.ratings import CheckedSystem, Rating, RatingSystem, Tally
from arena.ranking.results import NOBODY, Results
from arena.ranking.strength import elo_difference
from arena.ranking.systems import DEFAULT_SYSTEM, evidence_for
from arena.text import find, suggest

logger = logging.getLogger(__name__)

PROVISIONAL_GAMES = 50
_SAME_RATING = 1e-5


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
    """Own tricks less the other's, per deal. The rest of a forfeited deal is the opponent's.
    Where the games are uneven, it is the margin against the field."""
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
        system: CheckedSystem,
        evidence: Evidence,
        labels: Mapping[str, str] | None = None,
        even_by_design: bool = False,
        is_of_a_ladder: bool = False,
    ) -> None:
        self.games, self._labels = len(games), labels or {}
        self._rows, self._system, self._evidence = games, system, evidence
        # Bots go by name, so that nothing depends on the order of the log.
        present = sorted(np.union1d(games["bot0"], games["bot1"]), key=names.__getitem__)
        self._names = [names[bot] for bot in present]
        renumber = np.zeros(len(names), np.int32)
        renumber[present] = range(len(present))
        size = len(present)
        self._seats = Graph(renumber[games["bot0"]], renumber[games["bot1"]], size)
        cells = (self._seats.first * size + self._seats.second) * 3 + games["winner"] % 3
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
        ratings = self._ratings(figures := self.figures)
        ranks = self._ranks(ratings)
        win_rates, margins = figures.win_rates(), figures.margins(self.is_against_field)
        field_scores = figures.field_scores() if self.is_against_field else None
        faults, times = self._faults(), self._cpu_ms_per_move()
        standings = []
        for bot, apart in zip(ranks, [*figures.separated(list(ranks)), None], strict=True):
            wins, losses, draws = self._counts[bot].sum(axis=0).tolist()
            games = wins + losses + draws
            standings.append(
                Standing(
                    rank=ranks[bot],
                    name=self._names[bot],
                    rating=_cautious(ratings[bot]),
                    mu=round(ratings[bot].mu, 6),
                    sigma=round(ratings[bot].sigma, 6),
                    games=games,
                    wins=wins,
                    losses=losses,
                    draws=draws,
                    faults=faults[bot],
                    win_rate=win_rates[bot],
                    margin=margins[bot],
                    cpu_ms_per_move=times[bot],
                    separated=apart,
                    version=self._labels.get(self._names[bot]),
                    provisional=self._marks_provisional and games < PROVISIONAL_GAMES,
                    field_score=field_scores[bot] if field_scores else None,
                )
            )
        return standings

    @property
    def figures(self) -> Figures:
        """Its intervals, by the bots' places in the order of their names. It is too big to keep."""
        return Figures(self._rows, self._seats, self._evidence)

    def _ratings(self, figures: Figures) -> list[Rating]:
        if self._evidence == "tricks":
            return figures.ratings_by_tricks(self._system.name)
        names, counts = self._names, self._counts
        rated = self._system(
            [
                Tally(names[a], names[b], *counts[a, b].tolist())
                for a, b in np.argwhere(np.triu(counts.sum(axis=2)))
            ]
        )
        return [rated[name] for name in names]

    def _ranks(self, ratings: list[Rating]) -> dict[int, int]:
        """Rank the bots, from the best.

        On uneven games it goes by mu, which does not reward more play.
        """
        keys = [_cautious(rating) if self.even else rating.mu for rating in ratings]
        records = list(map(tuple, self._counts.sum(axis=1).tolist()))
        record_decides = self._is_balanced and self._evidence == "wins"
        equals: dict[tuple[int, ...], list[int]] = {}
        tiers: list[list[int]] = []
        for bot in sorted(range(len(keys)), key=lambda bot: -keys[bot]):
            tier = equals.get(records[bot])
            # The same record against other opponents is another record.
            if not tier or not (record_decides or keys[tier[0]] - keys[bot] < _SAME_RATING):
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
        places = {standing.name: place for place, standing in enumerate(self.standings)}
        matches = []
        for bot, other, share, margin in self.figures.matches() if self.games else ():
            if places[self._names[bot]] > places[self._names[other]]:
                bot, other = other, bot
                share, margin = (
                    share._replace(value=1 - share.value),
                    margin._replace(value=-margin.value),
                )
            score, (wins, losses, draws) = share.proportion(), self._counts[bot, other].tolist()
            elo, low, high = map(elo_difference, (score.value, score.low, score.high))
            names = self._names[bot], self._names[other]
            matches.append(
                Match(*names, wins, losses, draws, score, elo, low, high, margin.interval())
            )
        return sorted(matches, key=lambda match: (places[match.bot], places[match.opponent]))

    @property
    def is_against_field(self) -> bool:
        """Whether its shares and margins are estimates for a round-robin, and not as played."""
        return not self.even and self.connected

    @property
    def connected(self) -> bool:
        """Whether a chain of games links every bot to every other."""
        return len(self.linked_groups) < 2

    @cached_property
    def linked_groups(self) -> list[list[str]]:
        """The bots, in groups that no game links to each other."""
        first, second = np.nonzero(self._counts.sum(axis=2))
        groups: dict[int, list[str]] = {}
        labels = Graph(first, second, len(self._names)).components()
        for name, group in zip(self._names, labels, strict=True):
            groups.setdefault(group, []).append(name)
        return list(groups.values())

    def _faults(self) -> list[int]:
        (first, second, size), fault = self._seats, self._rows["fault"]
        faulty = np.where(fault, second, first)[fault != NOBODY]
        return list(map(int, np.bincount(faulty, minlength=size)))

    def _cpu_ms_per_move(self) -> list[float | None]:
        games, (first, second, size) = self._rows, self._seats
        clean = games["fault"] == NOBODY
        tricks = (games["score0"] + games["score1"]) * clean
        moves = self._seats.total(tricks + np.ceil(tricks / games["per_pile"])).tolist()
        cpu_ms = np.bincount(first, games["cpu0"] * clean, size)
        cpu_ms += np.bincount(second, games["cpu1"] * clean, size)
        return [round(float(ms / n), 6) if n else None for ms, n in zip(cpu_ms, moves, strict=True)]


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
    evidence: Evidence = "wins"
    """Whether the ratings have learnt from the `tricks` too, or from `wins` alone."""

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
        find_system: Callable[[str], tuple[str, RatingSystem]],
        variant: str | None = None,
        folders: tuple[Path, ...] = (),
        all_versions: bool = False,
        system: str | None = None,
        evidence: Evidence | None = None,
    ) -> "Leaderboard":
        """Rank the results, by default with the `system` and `evidence` that their runs share."""
        configs = [run.config for run in results.runs]
        systems = {config.rating for config in configs}
        rater = CheckedSystem(
            *find_system(system or (systems.pop() if len(systems) == 1 else DEFAULT_SYSTEM))
        )
        by_wins = {config.evidence for config in configs} == {"wins"}
        evidence = evidence_for(rater.name, evidence, "wins" if by_wins else "tricks")
        games, names = results.games, sorted(results.variants)
        if variant is not None:
            if (found := find(variant, names)) is None:
                raise UsageError(f"No game has the variant '{variant}'. {suggest(variant, names)}")
            names = [found]
        design = results.even_by_design, results.is_of_a_ladder
        tables, given = {}, (rater, evidence, results.labels, *design)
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
            rater.name,
            left_out,
            folders,
            *incidents,
            tuple(results.stages),
            all_versions,
            results.hidden_games,
            results,
            evidence,
        )
