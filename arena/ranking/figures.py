"""A table's figures and their intervals, from its games. Bots go by number."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.game import PILES
from arena.log.config import Evidence
from arena.ranking.evidence import by_tricks
from arena.ranking.field import Field, Scores
from arena.ranking.graph import Floats, Graph, of_gaps
from arena.ranking.intervals import Estimate, Ratio, ratios, t_quantile
from arena.ranking.margins import margin_terms
from arena.ranking.observations import Observations
from arena.ranking.ratings import Rating
from arena.ranking.results import NOBODY
from arena.ranking.skill import on_trueskill_scale
from arena.ranking.strength import MARGINS, TRUESKILL, fit_elo

# How far styles bend two bots' gap, as measured in classes, in the units of each model.
_STYLE_IN_WINS, _STYLE_IN_MARGINS = 0.12, 0.018
_CURVE_ERROR = 0.004
"""How far the normal curve misjudges a share from tricks. It does so alike for neighbours."""
_UNSEEN_GAMES = 2
"""No count of wins is given a smaller variance, since a rare result may not have come yet."""


class Figures:
    """Works out the figures of the `games`, whose `seats` hold the bots' numbers."""

    def __init__(self, games: NDArray[Any], seats: Graph, evidence: Evidence) -> None:
        seen = self._seen = Observations(seats, games["cluster"], games["variant"])
        self._games = seen.meetings.total(played := seen.by_meeting(seen.games))
        self._groups = seen.meetings.components()
        winner = games["winner"]
        self._points = seen.sums(np.where(winner == NOBODY, 0.5, winner == seen.seat))
        self._lead, self._deals = map(
            seen.sums, margin_terms(games, seen.seat, seen.meeting_of_game)
        )
        self._most = PILES * int(games["per_pile"].max())
        self._margins = Field(seen, MARGINS, self._lead, self._most * self._deals)
        self._chances = Field(seen, TRUESKILL, self._points, seen.games)
        luck = self._luck_in_wins = seen.luck(self._points, self._chances.unexpected)
        self._curve_errors = np.zeros(seats.size)
        if evidence == "tricks":
            credit = seen.sums(abs(seen.seat - games["credit"].astype(float)))
            won, mean_credit = self._chances.figures, seen.by_meeting(credit) / played
            self._scored, trust, stretch = by_tricks(seen.meetings, played, won, mean_credit)
            self._chances = Field(seen, TRUESKILL, self._points, seen.games, self._scored)
            lone = Field(seen, TRUESKILL, credit, seen.games).unexpected
            in_tricks = stretch[seen.meeting] * seen.luck(credit, lone)
            # More of the wins' luck than they have weight, since a style's tricks may flatter it.
            luck = in_tricks + np.sqrt(1 - trust[seen.meeting] ** 4) * (luck - in_tricks)
            self._curve_errors = _CURVE_ERROR * seen.meetings.total(trust * played) / self._games
        self._field: Scores = self._chances.scores(luck, _STYLE_IN_WINS)

    def ratings_by_tricks(self, system: str) -> list[Rating]:
        meetings, fitted = self._seen.meetings, self._chances
        if system == "elo":
            return fit_elo(meetings, fitted.weights, self._scored)
        strengths = fitted.strengths - fitted.strengths.mean()
        # Between equals, the lead in tricks shows the whole of a game's performance.
        told = meetings.total(fitted.weights * fitted.slopes) * math.sqrt(2 * math.pi)
        return on_trueskill_scale(strengths, told)

    def win_rates(self) -> list[Estimate]:
        seen, luck = self._seen, self._luck_in_wins
        ahead = seen.meetings.net(seen.by_meeting(self._points - seen.games / 2))
        return self._shares(0.5 + ahead / self._games, seen.variances(luck, -luck) / self._games**2)

    def field_scores(self) -> list[Estimate]:
        variances = np.diag(self._field.covariance) + self._curve_errors**2
        return self._shares(np.clip(self._field.values, 0, 1), variances)

    def margins(self, against_field: bool) -> list[Estimate | None]:
        seen, fitted = self._seen, self._margins
        lead_luck, deals_luck = seen.luck(self._lead, fitted.unexpected), seen.luck(self._deals)
        if against_field:
            luck = lead_luck - self._most * fitted.figures[seen.meeting] * deals_luck
            shares, covariance = fitted.scores(luck, _STYLE_IN_MARGINS)
            values = self._most * np.clip(shares + self._for_length_of_games(), -1, 1)
            variances = self._most**2 * np.maximum(np.diag(covariance), 0)
        else:
            deals = seen.meetings.total(seen.by_meeting(self._deals))
            values = seen.meetings.net(seen.by_meeting(self._lead)) / deals
            first, second = (values[bots[seen.meeting]] * deals_luck for bots in seen.meetings[:2])
            variances = seen.variances(lead_luck - first, -lead_luck - second) / deals**2
        # The same cards against another opponent are another chance for a rare lead to show.
        shares = seen.deals_seen / seen.meetings.total(seen.by_meeting(np.ones(len(seen.games))))
        return list(map(Ratio.interval, self._ratios(values, variances), shares.tolist()))

    def separated(self, order: Sequence[int]) -> Iterator[bool]:
        """Tell of each bot but the last whether the games show it to be ahead of the next."""
        for upper, lower in pairwise(order):
            yield bool(
                self._field.values[upper] - self._field.values[lower] > self.doubt(upper, lower)
            )

    def doubt(self, one: int, other: int) -> float:
        """Return half the width of the interval for the gap between two bots' field scores."""
        seen = min(self._seen.deals_seen[one], self._seen.deals_seen[other])
        if seen < 2 or self._groups[one] != self._groups[other]:
            return math.inf
        least = _UNSEEN_GAMES * (self._games[[one, other]] ** -2.0).sum()
        return t_quantile(seen - 1) * math.sqrt(max(self._gap_variances[one, other], least))

    def matches(self) -> Iterator[tuple[int, int, Ratio, Ratio]]:
        """Yield each two bots that have met, with the first one's share of games and margin."""
        seen = self._seen
        first, second, _ = seen.meetings
        scores = ratios(seen.meeting, seen.cards, self._points, seen.games, len(first))
        margins = ratios(seen.meeting, seen.cards, self._lead, self._deals, len(first))
        return zip(first.tolist(), second.tolist(), scores, margins, strict=True)

    @cached_property
    def _gap_variances(self) -> Floats:
        return of_gaps(self._field.covariance)

    def _for_length_of_games(self) -> Floats:
        """Return what turns a mean over opponents into one over deals, as a round-robin has it."""
        seen, fitted, size = self._seen, self._margins, self._seen.meetings.size
        margins = MARGINS.score(fitted.strengths[:, None] - fitted.strengths)[0]
        # The more one-sided a match, the sooner its games reach the target.
        paces = seen.by_meeting(seen.games) / seen.by_meeting(self._deals)
        terms = np.stack([np.ones(len(paces)), abs(margins[seen.meetings[:2]])], axis=1)
        root = np.sqrt(fitted.weights)
        level, slope = np.linalg.lstsq(terms * root[:, None], paces * root, rcond=1e-6)[0]
        deals = (1 - np.eye(size)) / np.clip(level + slope * abs(margins), paces.min(), paces.max())
        change: Floats = (margins * (deals / deals.sum(axis=1)[:, None] - 1 / (size - 1))).sum(
            axis=1
        )
        return change

    def _shares(self, shares: Floats, variances: Floats) -> list[Estimate]:
        least = np.minimum(_UNSEEN_GAMES / self._games, shares * (1 - shares)) / self._games
        is_sweep = least < 1e-12
        floored = np.where(is_sweep, 0, np.maximum(variances, least))
        return [one.proportion() for one in self._ratios(shares, floored)]

    def _ratios(self, values: Floats, variances: Floats) -> Iterator[Ratio]:
        return map(Ratio, values.tolist(), variances.tolist(), self._seen.deals_seen)
