"""`sandbox: none`: a trusted Python bot, called directly."""

import io
import signal
import sys
from collections.abc import Callable
from time import monotonic, perf_counter_ns, thread_time_ns
from types import FrameType
from typing import Any, TextIO

from arena.game import View
from arena.plugins.loading import BotFactory
from arena.plugins.program import Program
from arena.sandbox.faults import Forfeit, as_card, as_position, forfeit_for
from arena.sandbox.limits import Limits
from arena.sandbox.player import Player
from arena.sandbox.watchdog import MS, out_of_cpu

_TICK_SECONDS = 0.1
_BRIEF_NS = 50_000
"""A shorter move is timed by the wall clock: reading the CPU clock would cost as much as it."""


class _OutOfTime(BaseException):
    """Not an `Exception`, so that a bot's own handlers let it through."""


class _Printer(io.TextIOBase):
    def __init__(self, stage: "Stage", stream: TextIO) -> None:
        self._stage, self._stream = stage, stream

    def write(self, text: str) -> int:
        if (player := self._stage.player) is None:
            return self._stream.write(text)
        player.output.add(text.encode(errors="replace"))
        return len(text)

    def flush(self) -> None:
        self._stream.flush()


class Stage:
    """Knows whose code is running, to give it its own output and to interrupt its endless loop.

    It takes over the streams and the alarm signal for good, so only a worker makes one.
    """

    def __init__(self) -> None:
        self.player: LocalPlayer | None = None
        self.call = 0
        self.allowed_ms = 0
        self._watched = (0, 0.0)
        self._clocks = perf_counter_ns(), thread_time_ns()
        self._factories: dict[Program, BotFactory] = {}
        sys.stdout, sys.stderr = _Printer(self, sys.stdout), _Printer(self, sys.stderr)
        signal.signal(signal.SIGALRM, self._tick)
        signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS, _TICK_SECONDS)

    def factory(self, program: Program) -> BotFactory:
        if program not in self._factories:
            self._factories[program] = BotFactory(program)
        return self._factories[program]

    def cpu_since(self, started: int) -> int:
        """This thread's CPU time since a moment on the wall clock. It was busy until then."""
        wall_before, cpu_before = self._clocks
        self._clocks = _, cpu = perf_counter_ns(), thread_time_ns()
        return max(0, cpu - cpu_before - (started - wall_before))

    def _tick(self, number: int, frame: FrameType | None) -> None:
        call, since = self._watched
        if self.player is None or call != self.call:
            self._watched = self.call, monotonic()
        elif 1000 * (monotonic() - since) > self.allowed_ms:
            self._watched = self.call, monotonic()
            raise _OutOfTime


class LocalPlayer(Player):
    def __init__(
        self, program: Program, options: dict[str, Any], limits: Limits, stage: Stage
    ) -> None:
        super().__init__(program, options, limits)
        self._stage = stage
        self._wall_ms = limits.move_wall_ms

    def load(self) -> None:
        if self.program.command:
            raise Forfeit("crash", "a command needs a process: set `sandbox` to strict or process")
        self._factory = self._call(lambda: self._stage.factory(self.program))

    def begin(self, seed: int) -> None:
        self._bot = self._call(lambda: self._factory.create(self.options, seed))

    def move(self, view: View, choosing: bool) -> Any:
        stage = self._stage
        stage.call = started = perf_counter_ns()
        stage.allowed_ms = self._wall_ms
        stage.player = self
        try:
            bot = self._bot
            move = as_position(bot.choose_pile(view)) if choosing else as_card(bot.play_card(view))
        except BaseException as error:
            raise self._blame(error) from None
        stage.player = None
        if (used := perf_counter_ns() - started) > _BRIEF_NS:
            used = stage.cpu_since(started)
        self.cpu_ns += used
        if used > self.slowest_move_ns:
            if used > self.limits.move_ms * MS:
                raise out_of_cpu(used, "on one move", "move_ms", self.limits.move_ms)
            self.slowest_move_ns = used
        return move

    def end(self, view: View) -> None:
        self._call(lambda: self._bot.game_over(view))

    def _call(self, action: Callable[[], Any]) -> Any:
        stage = self._stage
        stage.call, stage.allowed_ms, stage.player = perf_counter_ns(), self.limits.start_ms, self
        try:
            result = action()
        except BaseException as error:
            raise self._blame(error) from None
        stage.player = None
        stage.cpu_since(stage.call)
        return result

    def _blame(self, error: BaseException) -> Forfeit:
        self._stage.player = None
        if isinstance(error, _OutOfTime):
            return Forfeit("timeout", f"gave no answer in {self._stage.allowed_ms:,} ms")
        return forfeit_for(error, self.program.root)
