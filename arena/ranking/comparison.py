"""Tests whether one bot is stronger than another. The test may be looked at after every pair."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self, get_args

import msgspec
from msgspec import Struct

from arena.errors import ArenaError, UsageError
from arena.log.records import GameRecord
from arena.log.run_record import RunRecord
from arena.ranking.forfeits import tested_deals, tested_margin
from arena.ranking.likelihood import (
    BOLD_STAKES,
    STAKES,
    BoundedEvidence,
    EloModel,
    log_sum,
    margin_llr,
    pentanomial_llr,
)
from arena.ranking.matched_deals import unmatched_tricks

Metric = Literal["margin", "wins"]
Verdict = Literal["stronger", "weaker", "equal", "undecided"]

_MULTIPLES = {1: 0.7, 2: 0.1, 4: 0.06, 8: 0.06, 16: 0.04, 32: 0.04}
"""Weights on true margins, as multiples of the one asked for: a large gap shows sooner."""
# Release 1.1 asked `BoundedEvidence` of a difference only with a larger share of level pairs.
_MOSTLY_LEVEL = 0.75


class Question(Struct, frozen=True):
    """What `compare` is asked: how `bot` stands to `opponent`, and how surely."""

    bot: str
    opponent: str
    metric: Metric = "margin"
    margin: float = 0.1
    """The gap, in tricks a deal, below which two bots may be called equal."""
    bounds: tuple[float, float] = (0.0, 20.0)
    """The Elo gaps for `wins`: the one that is none, and the one that must not be missed."""
    elo_model: EloModel = "logistic"
    error_rate: float = 0.05
    games: int = 0
    """How many games are played before any verdict is given."""

    def __post_init__(self) -> None:
        if not 0.001 <= self.margin <= 24:
            raise UsageError("The margin is in tricks a deal. Give one from 0.001 to 24.")
        if not 0 < self.error_rate < 0.5:
            raise UsageError("The error rate must lie between 0 and 0.5, such as 0.05.")
        if not 0 <= self.bounds[0] < self.bounds[1] <= 200:
            raise UsageError("The Elo bounds must rise and lie from 0 to 200, such as 0 20.")
        if self.metric not in get_args(Metric) or self.elo_model not in get_args(EloModel):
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
    """The bot's lead in tricks a deal, as on the leaderboard of the same games."""
    pairs: tuple[int, ...]
    """How many pairs ended in each way, from two losses to two wins."""
    llr: float
    """The log-likelihood ratio for `stronger`."""
    question: Question
    folder: str = ""
    margin_low: float | None = None
    margin_high: float | None = None
    """The ends of the margin's 95% interval. None until there are two pairs."""
    tested_margin: float = 0.0
    """The margin that the verdict is about, in which a forfeit loses every trick of a game."""
    decided_by_forfeits: bool = False
    """Whether the pairs without a forfeit fail to bear the verdict out."""


class Outcome(NamedTuple):
    points: float
    margin: float
    fault: int | None = None
    """Who forfeited: 0 for the bot, 1 for its opponent."""
    deals: float = 1.0
    most: float = 12.0
    """The largest lead, which is `margin` times `deals`, that these rules allow."""


class Judge:
    """Hears games in any order, and weighs them in the schedule's.

    A verdict by margin needs a likelihood ratio, which judges the spread by the pairs seen. A rare
    pair that is yet to be seen could overturn that, so it needs `BoundedEvidence` too.
    """

    def __init__(self, question: Question, same_program: bool = False, release: str = "") -> None:
        """Begin a test. With `same_program`, no rare pair can favour either side.

        A comparison that `release` 1.0 or 1.1 began is judged as it was, and so keeps its verdict.
        """
        from arena.ranking.results import Collector  # NumPy is slow to load

        self.question, self._same_program = question, same_program
        self.verdict: Verdict | None = None
        self.next_game = 0
        self._release = release
        self._heard: dict[int, GameRecord] = {}
        self._weighed = Collector()
        self._points = {1.0: 0, 0.0: 0, 0.5: 0}
        self._faults = [0, 0]
        self._all, self._without_forfeits, self._level_pairs = _Pairs(), _Pairs(), 0
        self._for = {1: 0.0, -1: 0.0}
        """The log evidence that the bot differs, in each direction."""
        self._against = {1: 0.0, -1: 0.0}
        """The strongest log evidence so far that it does not."""
        stakes = STAKES if release else BOLD_STAKES
        self._bounded_for = {way: BoundedEvidence(stakes) for way in (1, -1)}
        self._bounded_against = {way: BoundedEvidence(STAKES) for way in (1, -1)}

    @classmethod
    def of(cls, run: RunRecord, games: Iterable[GameRecord]) -> Self:
        try:
            question = msgspec.convert(run.comparison, Question)
        except msgspec.ValidationError as error:
            raise ArenaError(
                f"The comparison in run.json is damaged: {error}. Restore it."
            ) from None
        release = run.release if run.release in ("1.0", "1.1") else ""
        judge = cls(question, len({bot.identity for bot in run.bots.values()}) == 1, release)
        for game in games:
            judge.hear(game)
        return judge

    def hear(self, game: GameRecord) -> None:
        heard, bot = self._heard, self.question.bot
        heard[game.id] = game
        while self.next_game in heard and not self.verdict:
            self.next_game += 1
            if self.next_game % 2 == 0:
                pair = heard.pop(self.next_game - 2), heard.pop(self.next_game - 1)
                self._weighed.add(pair, {})
                if self._release == "1.0":
                    self.weigh(*(outcome_of(one, bot) for one in pair))
                else:
                    self.weigh(*outcomes_of_pair(*pair, bot))

    def weigh(self, first: Outcome, second: Outcome) -> None:
        for outcome in (first, second):
            self._points[outcome.points] += 1
            if outcome.fault is not None:
                self._faults[outcome.fault] += 1
        lead = first.margin * first.deals + second.margin * second.deals
        deals, most = first.deals + second.deals, first.most + second.most
        self._all.add(lead, deals, first.points + second.points)
        if first.fault is None and second.fault is None:
            self._without_forfeits.add(lead, deals, first.points + second.points)
        self._level_pairs += abs(lead) < 1e-6
        for direction in (1, -1):
            self._for[direction], at_bound = self._evidence(self._all, direction)
            self._against[direction] = max(self._against[direction], -at_bound)
            self._bounded_for[direction].add(direction * lead / most)
            shortfall = self.question.margin * deals - direction * lead
            self._bounded_against[direction].add(shortfall / most)
        if 2 * self._all.pairs >= self.question.games:
            self.verdict = next((way for way, got in self._progress().items() if got >= 1), None)

    def summary(self) -> str:
        """Describe the figures so far, and how far the evidence has come towards each verdict."""
        ways = self._progress().items()
        shares = ", ".join(f"{way} {min(max(share, 0), 1):.0%}" for way, share in ways)
        won, lost = self._points[1], self._points[0]
        return f"{won}-{lost}, margin {self._all.margin:+.2f}; evidence for {shares}"

    def comparison(self, folder: str = "") -> Comparison:
        from arena.ranking.margins import match_margin

        results, tested = self._weighed.results(), round(self._all.margin, 6) + 0.0
        margin = match_margin(results.games, int(results.names[:1] != [self.question.bot]))
        wins, losses, draws = self._points.values()
        return Comparison(
            verdict=self.verdict or "undecided",
            games=2 * self._all.pairs,
            wins=wins,
            losses=losses,
            draws=draws,
            faults=(self._faults[0], self._faults[1]),
            margin=margin.value if margin else tested,
            pairs=tuple(self._all.counts),
            llr=round(self._for[1], 6),
            question=self.question,
            folder=folder,
            margin_low=margin.low if margin else None,
            margin_high=margin.high if margin else None,
            tested_margin=tested,
            decided_by_forfeits=self._is_decided_by_forfeits(),
        )

    def _is_decided_by_forfeits(self) -> bool:
        played_out = self._without_forfeits
        if not self.verdict or not any(self._faults):
            return False
        if not played_out.pairs:
            return True
        needed = math.log(2 / self.question.error_rate)
        differs = {way: self._evidence(played_out, way)[0] >= needed for way in (1, -1)}
        if self.verdict == "equal":
            return any(differs.values()) and abs(played_out.margin) >= self.question.margin
        way = 1 if self.verdict == "stronger" else -1
        losers_forfeits = self._faults[way == 1]
        return bool(losers_forfeits) and not differs[way]

    def _progress(self) -> dict[Verdict, float]:
        differs, equal = dict(self._for), min(self._against.values())
        # The test by wins knows all five outcomes of a pair, seen or not.
        if self.question.metric == "margin" and not self._same_program:
            equal = min(equal, *(one.most for one in self._bounded_against.values()))
            is_mostly_level = self._level_pairs > _MOSTLY_LEVEL * self._all.pairs
            if not self._release or (self._release == "1.1" and is_mostly_level):
                differs = {way: min(differs[way], self._bounded_for[way].most) for way in differs}
        to_differ = math.log(2 / self.question.error_rate)
        return {
            "stronger": differs[1] / to_differ,
            "weaker": differs[-1] / to_differ,
            "equal": equal / math.log(1 / self.question.error_rate),
        }

    def _evidence(self, pairs: "_Pairs", direction: int) -> tuple[float, float]:
        """Return the log evidence for any difference in `direction`, and for the one asked."""
        question = self.question
        if question.metric == "wins":
            llr = pentanomial_llr(pairs.counts[::direction], *question.bounds, question.elo_model)
            return llr, llr
        seen = pairs.pairs, direction * pairs.margin, pairs.squares
        llrs = [margin_llr(*seen, multiple * question.margin) for multiple in _MULTIPLES]
        weighted = zip(_MULTIPLES.values(), llrs, strict=True)
        return log_sum([llr + math.log(weight) for weight, llr in weighted]), llrs[0]


@dataclass
class _Pairs:
    """Running sums over some pairs of games."""

    counts: list[int] = field(default_factory=lambda: [0] * 5)
    """How many pairs ended in each way, from two losses to two wins."""
    pairs: int = 0
    lead: float = 0.0
    deals: float = 0.0
    lead_squares: float = 0.0
    products: float = 0.0
    deal_squares: float = 0.0

    def add(self, lead: float, deals: float, points: float) -> None:
        self.counts[round(2 * points)] += 1
        self.pairs += 1
        self.lead += lead
        self.deals += deals
        self.lead_squares += lead * lead
        self.products += lead * deals
        self.deal_squares += deals * deals

    @property
    def margin(self) -> float:
        return self.lead / self.deals if self.deals else 0.0

    @property
    def squares(self) -> float:
        """The sum of the pairs' squared deviations, in tricks a deal."""
        value = self.margin
        total = self.lead_squares - 2 * value * self.products + value**2 * self.deal_squares
        return max(total, 0) * (self.pairs / self.deals) ** 2


def outcomes_of_pair(first: GameRecord, second: GameRecord, bot: str) -> tuple[Outcome, Outcome]:
    """Return the bot's outcome in each game of a pair, over the deals that both reached."""
    rules = first.rules
    per_deal, usual_deals = rules.tricks_per_deal, tested_deals(rules)

    def outcome(game: GameRecord, mirror: GameRecord) -> Outcome:
        whole = outcome_of(game, bot)._replace(deals=usual_deals, most=usual_deals * per_deal)
        if game.fault:
            return whole
        matched = len(game.deals if mirror.fault else mirror.deals)
        unmatched, seat = unmatched_tricks(game.deals, matched, rules), int(game.players[1] == bot)
        own, other = (game.score[at] - unmatched[at] for at in (seat, 1 - seat))
        deals = max(own + other, 1) / per_deal
        return whole._replace(margin=(own - other) / deals, deals=deals)

    return outcome(first, second), outcome(second, first)


def outcome_of(game: GameRecord, bot: str) -> Outcome:
    """Return the bot's outcome in one game alone, with the weight of one deal."""
    seat = int(game.players[1] == bot)
    points = 0.5 if game.winner is None else float(game.winner == seat)
    fault = int(game.fault.seat != seat) if game.fault else None
    return Outcome(points, tested_margin(game, seat), fault, 1, game.rules.tricks_per_deal)
