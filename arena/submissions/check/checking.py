"""`arena check`: does a bot load, play by the rules, repeat itself and keep to the limits?"""

import math
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arena.building.work_area import without_work_paths
from arena.catalog.code import Code
from arena.catalog.entrants import Entrant
from arena.game import Rules
from arena.limits import Level, Limits
from arena.players.clock import MS
from arena.players.comparisons import NeverEqual
from arena.players.factory import PlayerFactory, lone_player
from arena.players.player import BotPlayer
from arena.players.referee import start_forfeit
from arena.report.terminal import rules_text, view_text
from arena.sandbox.limits import FOLDER_BYTES, MB
from arena.submissions.check.advice import CheckFailure, innermost_place, reason_for
from arena.submissions.check.games import CheckGames, Decision, RecordedGame
from arena.submissions.check.mistakes import misspelt_method, windows_habit
from arena.submissions.hand_in import HandIn
from arena.text import gist

INSTALLS, REPEATS, MEANS_IT, ON_LINUX = (
    "installs",
    "repeats itself",
    "has no silent mistake",
    "runs on Linux",
)
BUDGET_SECONDS = 60
"""The bot's time over all its games, on the CPU and asleep. A slow bot's games are cut short."""

_DOUBTFUL_SHARE = 0.8
"""A game whose pace would take this share of `game_ms` is played out, however long it takes."""
_REPEATED = (3, 1, 0)
_UNREPEATABLE = "unrepeatable"
_TRAPPED_GAMES, _TRAPPED_SECONDS = 2, 2
_NOT_CHECKED = (
    "This machine has no strict sandbox, so the check only imitated it. Not checked: what compiled "
    "code opens or starts, the number of threads, whether the libraries install on Linux, and the "
    "speed on the contest's machine."
)
_NOT_CHECKED_IN_A_COMMAND = (
    "This machine has no strict sandbox. Not checked: that the bot keeps to its own files, opens "
    "no socket, starts no process and builds on Linux, and its speed on the contest's machine."
)
_WORKING_FOLDER = r"[/\\]padan-scratch-[^/\\]+[/\\][0-9a-f]{32}[/\\]?"


class CheckStep(Struct, frozen=True):
    title: str
    note: str = ""
    failure: str = ""
    """What went wrong, with the bot's traceback and the position. Empty if it passed."""
    decision: str = ""
    """Where it went wrong, as `arena check --debug` takes it."""
    output: str = ""
    """The end of what the bot printed before it failed."""

    @property
    def detail(self) -> str:
        """The `failure`, and the `output` unless that quotes it."""
        if not self.output or f"\n{self.output}\n" in f"{self.failure}\n":
            return self.failure
        return f"{self.failure}\n\nThe last that it printed:\n{self.output}"


class CheckResult(Struct, frozen=True):
    """The steps of a check, up to the first that failed."""

    name: str
    code: Code
    steps: tuple[CheckStep, ...]
    reason: str = ""
    """Why it failed, in one line: the file, the line and what to do."""
    file: str = ""
    class_name: str = ""
    """The file and class that were used, for a Python bot that loaded."""
    notes: tuple[str, ...] = ()
    """What else its author should know, such as another bot among its files."""

    @property
    def passed(self) -> bool:
        return not self.steps[-1].failure


class Check:
    """The check of one bot. `show` is called with what the bot is doing."""

    def __init__(
        self,
        entrant: Entrant,
        level: Level,
        limits: Limits,
        plan: CheckGames,
        show: Callable[[str], None],
        lacks_strict: bool,
    ) -> None:
        self._show, self._file, self._class_name = show, "", ""
        self._lacks_strict = lacks_strict
        entrant = replace(entrant, traps="strict" if lacks_strict else "")
        self._failure: tuple[CheckFailure, Decision] | None = None
        self.entrant, self.limits, self.plan, self._level = entrant, limits, plan, level
        self._played_out: set[Rules] = set()
        self._time_left_ns = BUDGET_SECONDS * 1e9
        self._moves_left = sum(map(plan.usual_moves, [*range(plan.games), *_REPEATED]))

    def run(self, hand_in: HandIn, on_step: Callable[[CheckStep], object]) -> CheckResult:
        steps, notes = [], hand_in.notes
        hand_in = hand_in._replace(code=self.entrant.code)
        for step in self._steps(hand_in):
            steps.append(step)
            on_step(step)
        reason = step.failure
        if self._failure:
            reason = self._reason(step.title, *self._failure, hand_in)
        if self._lacks_strict and not self.entrant.code.is_reference:
            notes += (_NOT_CHECKED_IN_A_COMMAND if self.entrant.code.command else _NOT_CHECKED,)
        name, code, used = self.entrant.name, self.entrant.code, (self._file, self._class_name)
        return CheckResult(name, code, tuple(steps), reason, *used, notes)

    def _reason(
        self, title: str, failure: CheckFailure, decision: Decision, hand_in: HandIn
    ) -> str:
        if failure.kind == _UNREPEATABLE:
            return (
                "It does not repeat itself under one seed. Draw randomness from the seed, and "
                "count work in steps and not in time; or submit with --allow-unrepeatable."
            )
        reason = reason_for(title, failure, hand_in, self._file)
        if not self.plan.chosen and decision.game >= self.plan.games_each:
            reason += " It plays the classic rules; for a contest on those, add --variant classic."
        return reason

    def _steps(self, hand_in: HandIn) -> Iterator[CheckStep]:
        """Run the steps, up to the first that fails."""
        plan = self.plan
        with (
            closing(PlayerFactory(self._level)) as factory,
            closing(factory.player(self.entrant, self.limits)) as player,
        ):
            self._show(f"{player.name}: loading")
            if forfeit := start_forfeit(player):
                failure = CheckFailure(forfeit.kind, f"{forfeit.kind}: {forfeit.detail}")
                yield self._fail("loads", failure, Decision(0, 0), player)
                return
            self._file, _, self._class_name = player.python_class.rpartition(":")
            used = f"the class {self._class_name} in {self._file}, " if self._file else ""
            yield CheckStep("loads", f"{used}under the {self._level} sandbox")
            games: list[RecordedGame] = []
            for number in range(plan.games):
                title = f"plays {rules_text(plan.rules_of(number))}"
                if game := self._play(player, number):
                    games.append(game)
                if game and game.fault:
                    yield self._fail_game(title, game, player)
                    return
                if (number + 1) % plan.games_each == 0:
                    played = games[number + 1 - plan.games_each :]
                    yield CheckStep(title, _shortening(played, plan.games_each))
            player.close()
            title, mistake = ON_LINUX, windows_habit(hand_in) if self._lacks_strict else ""
            if not mistake:
                title = MEANS_IT
                mistake = misspelt_method(hand_in) or self._false_comparison(factory, hand_in)
        if mistake:
            yield CheckStep(title, failure=f"It fails the check '{title}' at {mistake}")
            return
        yield (repeats := self._repeat(games))
        if not repeats.failure:
            yield from _usage(player, games, plan)

    def player(self) -> AbstractContextManager[BotPlayer]:
        return lone_player(self._level, self.entrant, self.limits)

    def _false_comparison(self, factory: PlayerFactory, hand_in: HandIn) -> str:
        """Play under traps, which are too slow for a timed game. Return the first one sprung."""
        entrant = replace(self.entrant, traps="comparisons")
        if entrant.code.command or entrant.code.is_reference:
            return ""
        with closing(factory.player(entrant, self.limits)) as player:
            for number in range(_TRAPPED_GAMES):
                left_ns = _TRAPPED_SECONDS * 1e9 / _TRAPPED_GAMES
                game = RecordedGame(player, number, left_ns, lambda move: self._show(player.name))
                if (fault := game.play(self.plan.rules_of(0)).fault) is None:
                    continue
                kind, _, mend = gist(fault.message).partition(": ")
                place = innermost_place(fault.message, hand_in)
                return f"{place}: {mend}." if kind.endswith(NeverEqual.__name__) and place else ""
        return ""

    def _play(self, player: BotPlayer, number: int) -> RecordedGame | None:
        """Play a game in its share of the time, by its usual length. None if the time is spent."""
        if self._time_left_ns <= 0:
            return None
        share = min(1, 1.5 * self.plan.usual_moves(number) / self._moves_left)
        rules, moves = self.plan.rules_of(number), self.plan.usual_moves(number)
        before, on_moves = player.clock.total_ns, player.clock.all_moves_ns
        doing = f"{player.name}: plays {rules_text(rules)}, move"

        def play(time_ns: float) -> RecordedGame:
            game = RecordedGame(player, number, time_ns, lambda move: self._show(f"{doing} {move}"))
            return game.play(rules)

        game = play(share * self._time_left_ns)
        self._time_left_ns -= player.clock.total_ns - before
        self._moves_left -= moves
        is_cut = game.final is None and not game.fault
        if is_cut and self.limits.game_ms and rules not in self._played_out:
            # The pace alone would wrong a bot that thinks longest at the start.
            pace_ms = (player.clock.all_moves_ns - on_moves) / MS / len(game.answers)
            if pace_ms * moves > _DOUBTFUL_SHARE * self.limits.game_ms:
                self._played_out.add(rules)
                return play(math.inf)
        return game

    def _repeat(self, games: list[RecordedGame]) -> CheckStep:
        """Play some games again in a new interpreter and another order, as a worker would."""
        if self._time_left_ns <= 0:
            return CheckStep(REPEATS, _shortening([], 1))
        with self.player() as player:
            for number in _REPEATED:
                if (again := self._play(player, number)) is None:
                    break
                if again.fault:
                    return self._fail_game("plays again", again, player)
                answers = zip(games[number].answers, again.answers, strict=False)
                for move, (first, second) in enumerate(answers):
                    if first != second:
                        text = (
                            f"chose {first} the first time and {second} the second. Draw every "
                            "random choice from self.rng (a command: from the game's seed), "
                            "count work in steps and not in time, and keep nothing between games."
                            f"\n\n{view_text(again.views[move])}"
                        )
                        failure = CheckFailure(_UNREPEATABLE, text)
                        return self._fail(REPEATS, failure, Decision(number, move + 1), player)
        return CheckStep(REPEATS, "the same moves from the same seed")

    def _fail_game(self, title: str, game: RecordedGame, player: BotPlayer) -> CheckStep:
        assert game.fault
        text, method = f"{game.fault.kind}: {game.fault.message}", ""
        if game.views:
            text, method = f"{text}\n\n{view_text(game.views[-1])}", game.method_for(game.views[-1])
        failure = CheckFailure(game.fault.kind, text, method)
        return self._fail(title, failure, Decision(game.number, len(game.views)), player)

    def _fail(
        self, title: str, failure: CheckFailure, decision: Decision, player: BotPlayer
    ) -> CheckStep:
        """Keep a failure for the `reason`, and return its step."""
        text = self._without_paths(failure.text)
        self._failure = failure._replace(text=text), decision
        printed = self._without_paths(player.output.tail.decode(errors="replace")).strip()
        return CheckStep(title, "", text, str(decision), printed)

    def _without_paths(self, text: str) -> str:
        root, temp = Path(self.entrant.code.root), os.path.realpath(tempfile.gettempdir())
        # An error quotes a path of Windows with each backslash doubled.
        text = re.sub(r"'[A-Z]:\\\\[^'\n]*'", lambda path: path[0].replace("\\\\", "\\"), text)
        text = without_work_paths(text, root).replace(str(root.parent), "..")
        return re.sub(re.escape(temp) + _WORKING_FOLDER, "", text)


def _shortening(games: list[RecordedGame], planned: int) -> str:
    if not games:
        return f"not tried, since the check's {BUDGET_SECONDS} seconds were spent"
    if len(games) < planned or any(game.final is None for game in games):
        return f"only {sum(len(game.answers) for game in games)} moves, since the bot is slow"
    return ""


def _usage(player: BotPlayer, games: list[RecordedGame], plan: CheckGames) -> Iterator[CheckStep]:
    clock, limits = player.clock, player.limits
    mean_ms = clock.all_moves_ns / MS / sum(len(game.answers) for game in games)
    yield CheckStep("start", _share(clock.slowest_start_ns / MS, limits.start_ms, "ms"))
    slowest = _share(clock.slowest_move_ns / MS, limits.move_ms, "ms")
    yield CheckStep("slowest move", f"{slowest}; mean {mean_ms:.3f} ms")
    if limits.game_ms and games[0].final is None:
        estimate = _share(mean_ms * plan.usual_moves(0), limits.game_ms, "ms")
        yield CheckStep(f"a {'whole' if plan.chosen else 'classic'} game at that pace", estimate)
    elif limits.game_ms:
        yield CheckStep("longest game", _share(clock.longest_game_ns / MS, limits.game_ms, "ms"))
    yield CheckStep("memory", _share(player.peak_memory / MB, limits.memory_mb, "MB"))
    if player.peak_written:
        used = _share(player.peak_written / MB, FOLDER_BYTES // MB, "MB")
        yield CheckStep("working folder", f"{used}; its files stay for up to 250 games")


def _share(used: float, limit: int, unit: str) -> str:
    return f"{used:,.1f} of {limit:,} {unit} ({used / limit:.0%})"
