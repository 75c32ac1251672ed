"""Is one bot stronger than another? A test that may be looked at after every pair."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple, Self

import msgspec
from msgspec import Struct

from arena.errors import ArenaError, UsageError
from arena.log.records import GameRecord, RunRecord
from arena.ranking.likelihood import EloModel, margin_llr, pentanomial_llr

Metric = Literal["margin", "wins"]
Verdict = Literal["stronger", "weaker", "equal", "undecided"]

_MULTIPLES = {1: 0.7, 2: 0.1, 4: 0.06, 8: 0.06, 16: 0.04, 32: 0.04}
"""Weights on true margins, as multiples of the one asked for: a large gap shows sooner."""


class Question(Struct, frozen=True):
    """What `compare` is asked: how `bot` stands to `opponent`, and how surely."""

    bot: str
    opponent: str
    metric: Metric = "margin"
    margin: float = 0.1
    """Tricks a deal. Closer bots may be called equal."""
    bounds: tuple[float, float] = (0.0, 20.0)
    """Elo, for `wins`: the difference that is none, and the one that must not be missed."""
    elo_model: EloModel = "logistic"
    error_rate: float = 0.05

    def __post_init__(self) -> None:
        if not 0.001 <= self.margin <= 24:
            raise UsageError("The margin is in tricks a deal. Give one from 0.001 to 24.")
        if not 0 < self.error_rate < 0.5:
            raise UsageError("The error rate must lie between 0 and 0.5, such as 0.05.")
        if not 0 <= self.bounds[0] < self.bounds[1] <= 200:
            raise UsageError("The Elo bounds must rise and lie from 0 to 200, such as 0 20.")
        if self.metric not in ("margin", "wins") or self.elo_model not in (
            "logistic",
            "normalized",
        ):
            raise UsageError("The metric is margin or wins; the Elo model, logistic or normalized.")


class Comparison(Struct, frozen=True):
    """The answer of `compare`. Figures are from the side of `question.bot`."""

    verdict: Verdict
    games: int
    wins: int
    losses: int
    draws: int
    faults: tuple[int, int]
    margin: float
    """The mean over pairs, with a forfeited game as the loss of every trick."""
    pairs: tuple[int, ...]
    """How many pairs ended in each way, from two losses to two wins."""
    llr: float
    """The log-likelihood ratio for `stronger`."""
    question: Question
    folder: str = ""


class Outcome(NamedTuple):
    points: float
    margin: float
    fault: int | None = None
    """0 for the bot, 1 for its opponent."""


class Judge:
    """Hears games in any order, and weighs them in the schedule's."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.verdict: Verdict | None = None
        self.next_game = 0
        self._heard: dict[int, Outcome] = {}
        self._counts = [0] * 5
        self._points = {1.0: 0, 0.0: 0, 0.5: 0}
        self._faults = [0, 0]
        self._pairs, self._mean, self._squares = 0, 0.0, 0.0
        self._for = {1: 0.0, -1: 0.0}
        """By direction, the log evidence that the bot differs that way."""
        self._against = {1: 0.0, -1: 0.0}
        """The strongest log evidence so far that it does not."""
        self._to_differ = math.log(2 / question.error_rate)
        self._to_equal = math.log(1 / question.error_rate)

    @classmethod
    def of(cls, run: RunRecord, games: Iterable[GameRecord]) -> Self:
        try:
            judge = cls(msgspec.convert(run.comparison, Question))
        except msgspec.ValidationError as error:
            raise ArenaError(
                f"The comparison in run.json is damaged: {error}. Restore it."
            ) from None
        for game in games:
            judge.hear(game)
        return judge

    def hear(self, game: GameRecord) -> None:
        self._heard[game.id] = outcome_of(game, self.question.bot)
        while self.next_game in self._heard and not self.verdict:
            self.next_game += 1
            if self.next_game % 2 == 0:
                self.weigh(self._heard.pop(self.next_game - 2), self._heard.pop(self.next_game - 1))

    def weigh(self, first: Outcome, second: Outcome) -> None:
        """Take one pair into account."""
        for outcome in (first, second):
            self._points[outcome.points] += 1
            if outcome.fault is not None:
                self._faults[outcome.fault] += 1
        self._counts[round(2 * (first.points + second.points))] += 1
        self._pairs += 1
        margin = (first.margin + second.margin) / 2
        step = margin - self._mean
        self._mean += step / self._pairs
        self._squares += step * (margin - self._mean)
        for direction in (1, -1):
            self._for[direction], at_bound = self._evidence(direction)
            self._against[direction] = max(self._against[direction], -at_bound)
        if max(self._for.values()) >= self._to_differ:
            self.verdict = "stronger" if self._for[1] > self._for[-1] else "weaker"
        elif min(self._against.values()) >= self._to_equal:
            self.verdict = "equal"

    def summary(self) -> str:
        """The figures so far, and how far the evidence has come towards each verdict."""
        ways = {
            "stronger": self._for[1] / self._to_differ,
            "weaker": self._for[-1] / self._to_differ,
            "equal": min(self._against.values()) / self._to_equal,
        }
        shares = ", ".join(f"{way} {min(max(share, 0), 1):.0%}" for way, share in ways.items())
        won, lost = self._points[1], self._points[0]
        return f"{won}-{lost}, margin {self._mean:+.2f}; evidence for {shares}"

    def comparison(self, folder: str = "") -> Comparison:
        wins, losses, draws = self._points.values()
        return Comparison(
            verdict=self.verdict or "undecided",
            games=2 * self._pairs,
            wins=wins,
            losses=losses,
            draws=draws,
            faults=(self._faults[0], self._faults[1]),
            margin=round(self._mean, 6),
            pairs=tuple(self._counts),
            llr=round(self._for[1], 6),
            question=self.question,
            folder=folder,
        )

    def _evidence(self, direction: int) -> tuple[float, float]:
        """Log evidence against no difference: for any in `direction`, and for the one asked."""
        question = self.question
        if question.metric == "wins":
            llr = pentanomial_llr(self._counts[::direction], *question.bounds, question.elo_model)
            return llr, llr
        llrs = [
            margin_llr(self._pairs, direction * self._mean, self._squares, k * question.margin)
            for k in _MULTIPLES
        ]
        most = max(llrs)
        weighted = zip(_MULTIPLES.values(), llrs, strict=True)
        return most + math.log(sum(w * math.exp(llr - most) for w, llr in weighted)), llrs[0]


def outcome_of(game: GameRecord, bot: str) -> Outcome:
    seat = int(game.players[1] == bot)
    points = 0.5 if game.winner is None else float(game.winner == seat)
    per_deal = game.rules.tricks_per_deal
    if game.fault:  # the worst margin there is, so that giving up a bad game never pays
        return Outcome(points, per_deal * (2 * points - 1), int(game.fault.seat != seat))
    lead = game.score[seat] - game.score[1 - seat]
    return Outcome(points, per_deal * lead / max(sum(game.score), 1))
