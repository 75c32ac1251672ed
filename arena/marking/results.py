"""The marks that a run has decided, and the words in which a student is told them."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from arena.log.marking import Attempt
from arena.log.reading import GameLog, read_run
from arena.plugins.manager import Plugins
from arena.ranking.beating import MOST_PAIRS
from arena.text import count
from arena.tournament.mark_planner import MarkPlanner
from arena.tournament.stored_run import RunState, StoredRun

EXPLANATION = (
    "For each mark, a bot plays until the games show that it wins more than half of the time, or "
    "that it wins less than 55%. A bot that truly wins 55% or more passes 99 times in 100, or more "
    "often. Between 50% and 55% it can go either way. A draw counts half, and a forfeit is a loss."
)


class MarkResult(Struct, frozen=True, kw_only=True):
    """How one bot did against one mark's opponent."""

    beat: str
    points: float
    """What the mark is worth."""
    passed: bool | None
    """None if it is not decided yet."""
    games: int
    wins: int
    draws: int
    forfeits: int
    score: float
    """The share of the games that it won. A draw counts half."""
    attempt: int
    """Which of its author's versions, counted by how they play, this is the result of."""

    @property
    def story(self) -> str:
        """The figures and what follows from them, in sentences."""
        if not self.games:
            return "It played no games." if self.passed is False else "It has not played yet."
        drew = f" and drew {self.draws:,}" * bool(self.draws)
        text = f"It won {self.wins:,}{drew} of {count(self.games, 'game')}, or {self.score:.1%}."
        if self.passed is None:
            text += " That is too few games to decide."
        elif self.passed:
            text += " So many wins are not luck."
        elif self.games >= 2 * MOST_PAIRS:
            text += " Even so many games do not show that it wins more than half."
        else:
            text += " That is too few wins for a bot that is clearly the better one."
        cause = "a crash, an illegal move or a broken limit"
        return text + f" It lost {count(self.forfeits, 'game')} by {cause}." * bool(self.forfeits)


class BotMarks(Struct, frozen=True, kw_only=True):
    name: str
    version: str | None
    """Its label, such as `mine@2`, if it is a submission."""
    results: tuple[MarkResult, ...]
    left_out: str = ""
    """Why it could not start, if it could not. It then passes nothing."""

    @property
    def mark(self) -> float:
        """The points of the marks that it has passed."""
        return round(sum(one.points for one in self.results if one.passed), 4)

    @property
    def out_of(self) -> float:
        return round(sum(one.points for one in self.results), 4)


class Marks(Struct, frozen=True):
    """What `mark` has decided."""

    bots: tuple[BotMarks, ...]
    folder: str

    @property
    def is_decided(self) -> bool:
        return all(one.passed is not None for bot in self.bots for one in bot.results)


def holds_marks(folder: Path) -> bool:
    run = read_run(folder)
    return bool(run and run.config.marking)


def marks_in(folder: Path, plugins: Plugins) -> Marks:
    return marks_of(StoredRun(folder, plugins).load(GameLog(folder)), folder)


def marks_of(state: RunState, folder: Path) -> Marks:
    marking, left_out = state.config.marking, state.season.current.left_out
    assert marking and isinstance(state.planner, MarkPlanner)  # noqa: PT018
    attempts = state.planner.attempts

    def results(bot: str) -> Iterator[MarkResult]:
        for mark in marking.marks:
            one = attempts.get((bot, mark.opponent), Attempt(passed=False))
            figures = ("passed", "games", "wins", "draws", "forfeits", "score")
            yield MarkResult(
                beat=mark.name,
                points=mark.points,
                attempt=one.number,
                **{key: getattr(one, key) for key in figures},
            )

    bots = (
        BotMarks(
            name=bot,
            version=state.season.labels.get(bot),
            results=tuple(results(bot)),
            left_out=left_out.get(bot, ""),
        )
        for bot in marking.bots
    )
    return Marks(tuple(bots), str(folder))
