"""`arena check`: does a bot load, play by the rules, repeat itself and keep to the limits?"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from msgspec import Struct

from arena.catalog.code import Code
from arena.catalog.entrants import Entrant
from arena.limits import Limits
from arena.players.clock import MS
from arena.players.factory import lone_player
from arena.players.player import BotPlayer
from arena.players.referee import start_failure
from arena.report.terminal import position_text, rules_text
from arena.sandbox.limits import FOLDER_BYTES, MB, Level
from arena.submissions.check_games import GAMES, Decision, RecordedGame, rules_of, usual_moves

REPEATS = "repeats itself"
BUDGET_SECONDS = 60
"""Of the bot's own time, CPU and sleep, over all its games: a slow bot's are cut short."""

_REPEATED = (3, 1, 0)


class CheckStep(Struct, frozen=True):
    """One thing that a check tried."""

    title: str
    note: str = ""
    failure: str = ""
    """What went wrong, with the bot's traceback and the position. Empty if it passed."""
    decision: str = ""
    """Where it went wrong, as `arena check --debug` takes it."""


class CheckResult(Struct, frozen=True):
    """The steps of a check, up to the first that failed."""

    name: str
    code: Code
    steps: tuple[CheckStep, ...]

    @property
    def passed(self) -> bool:
        return not self.steps[-1].failure


class Check:
    def __init__(
        self,
        entrant: Entrant,
        level: Level,
        limits: Limits,
        show: Callable[[str], None] = lambda text: None,
    ) -> None:
        """`show` is told what the bot is doing."""
        self._show = show
        self.entrant, self.limits, self._level = entrant, limits, level
        self._time_left_ns = BUDGET_SECONDS * 1e9
        self._moves_left = sum(map(usual_moves, [*range(GAMES), *_REPEATED]))

    def steps(self) -> Iterator[CheckStep]:
        """Ends at the first failure."""
        with self.player() as player:
            self._show(f"{player.name}: loading")
            if failure := start_failure(player):
                yield CheckStep("loads", failure=failure, decision=str(Decision(0, 0)))
                return
            yield CheckStep("loads", f"under the {self._level} sandbox")
            games: list[RecordedGame] = []
            for number in range(GAMES):
                title = f"plays {rules_text(rules_of(number))}"
                if game := self._play(player, number):
                    games.append(game)
                if game and game.fault:
                    yield _failed(title, game)
                    return
                if number % 2:
                    yield CheckStep(title, _shortening(games[number - 1 :]))
        yield (repeats := self._repeat(games))
        if not repeats.failure:
            yield from _usage(player, games)

    def player(self) -> AbstractContextManager[BotPlayer]:
        return lone_player(self._level, self.entrant, self.limits)

    def _play(self, player: BotPlayer, number: int) -> RecordedGame | None:
        """None once the time is spent. Each game has a share of it, by its usual length."""
        if self._time_left_ns <= 0:
            return None
        share = min(1, 1.5 * usual_moves(number) / self._moves_left)
        before = player.clock.total_ns
        doing = f"{player.name}: plays {rules_text(rules_of(number))}, move"
        game = RecordedGame(
            player, number, share * self._time_left_ns, lambda move: self._show(f"{doing} {move}")
        ).play()
        self._time_left_ns -= player.clock.total_ns - before
        self._moves_left -= usual_moves(number)
        return game

    def _repeat(self, games: list[RecordedGame]) -> CheckStep:
        """In a new interpreter and in another order, as another worker would play them."""
        if self._time_left_ns <= 0:
            return CheckStep(REPEATS, _shortening([]))
        with self.player() as player:
            for number in _REPEATED:
                if (again := self._play(player, number)) is None:
                    break
                if again.fault:
                    return _failed("plays again", again)
                answers = zip(games[number].answers, again.answers, strict=False)
                for move, (first, second) in enumerate(answers):
                    if first != second:
                        failure = (
                            f"chose {first} the first time and {second} the second. Draw every "
                            "random choice from self.rng (a command: from the game's seed), "
                            "count work in steps and not in time, and keep nothing between games."
                            f"\n\n{position_text(again.views[move])}"
                        )
                        return CheckStep(REPEATS, "", failure, str(Decision(number, move + 1)))
        return CheckStep(REPEATS, "the same moves from the same seed")


def _failed(title: str, game: RecordedGame) -> CheckStep:
    assert game.fault
    position = f"\n\n{position_text(game.views[-1])}" if game.views else ""
    failure = f"{game.fault.kind}: {game.fault.detail}{position}"
    return CheckStep(title, "", failure, str(Decision(game.number, len(game.views))))


def _shortening(games: list[RecordedGame]) -> str:
    if not games:
        return f"not tried, since the check's {BUDGET_SECONDS} seconds were spent"
    if len(games) < 2 or any(game.final is None for game in games):
        return f"only {sum(len(game.answers) for game in games)} moves, since the bot is slow"
    return ""


def _usage(player: BotPlayer, games: list[RecordedGame]) -> Iterator[CheckStep]:
    clock, limits = player.clock, player.limits
    mean_ms = clock.all_moves_ns / MS / sum(len(game.answers) for game in games)
    yield CheckStep("start", _share(clock.slowest_start_ns / MS, limits.start_ms, "ms"))
    slowest = _share(clock.slowest_move_ns / MS, limits.move_ms, "ms")
    yield CheckStep("slowest move", f"{slowest}; mean {mean_ms:.3f} ms")
    if limits.game_ms and games[0].final is None:
        estimate = _share(mean_ms * usual_moves(0), limits.game_ms, "ms")
        yield CheckStep("a classic game at that pace", estimate)
    elif limits.game_ms:
        yield CheckStep("longest game", _share(clock.longest_game_ns / MS, limits.game_ms, "ms"))
    yield CheckStep("memory", _share(player.peak_memory / MB, limits.memory_mb, "MB"))
    if player.peak_written:
        used = _share(player.peak_written / MB, FOLDER_BYTES // MB, "MB")
        yield CheckStep("working folder", f"{used}; its files stay for up to 250 games")


def _share(used: float, limit: int, unit: str) -> str:
    return f"{used:,.1f} of {limit:,} {unit} ({used / limit:.0%})"
