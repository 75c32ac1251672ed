"""Calls a trusted Python bot directly, under `sandbox: none`."""

import io
import os
import sys
import threading
from collections.abc import Callable
from time import perf_counter_ns, process_time_ns, thread_time_ns
from types import FrameType
from typing import Any, TextIO

from arena.catalog.code import Code
from arena.catalog.entrants import Entrant
from arena.game import Card, View
from arena.limits import Limits
from arena.log.output import END
from arena.players.faults import Forfeit, as_card, as_position, forfeit_for
from arena.players.loading import BotFactory, import_folder
from arena.players.own_modules import OwnModules
from arena.players.player import BotPlayer
from arena.sandbox import system
from arena.sandbox.backend import SleepMeter

_TICK_NS = 100_000_000
_BRIEF_NS = 50_000
"""The longest move that is timed by the wall clock. Reading the CPU clock costs as much."""


class _OutOfTime(BaseException):
    """Carries a `Forfeit` out of a bot's code. Not an `Exception`, so its handlers pass it on."""


class _RedirectedStream(io.TextIOBase):
    def __init__(self, interpreter: "SharedInterpreter", stream: TextIO) -> None:
        self._interpreter, self._stream = interpreter, stream

    def write(self, text: str) -> int:
        if (player := self._interpreter.player) is None:
            return self._stream.write(text)
        player.output.add(text.encode(errors="replace"))
        return len(text)

    def flush(self) -> None:
        self._stream.flush()


class SharedInterpreter:
    """Gives the bot that is running its own output and modules, and interrupts it when late.

    It takes over the streams and the alarm signal for good, so only a worker makes one.
    """

    def __init__(self) -> None:
        self.player: InProcessPlayer | None = None
        self.call_began = 0  # by the wall clock
        self.modules: OwnModules | None = None
        # By name too: two entrants from one file must not share its global variables.
        self._modules: dict[tuple[str, Code], OwnModules] = {}
        self._factories: dict[tuple[str, Code], BotFactory] = {}
        self._clocks = perf_counter_ns(), thread_time_ns()
        self._sleep_meter = SleepMeter(os.getpid(), process_time_ns, threading.get_native_id())
        self._ticked_call = self._ticked_cpu = self._call_cpu = 0
        sys.stdout, sys.stderr = (_RedirectedStream(self, one) for one in (sys.stdout, sys.stderr))
        system.call_every(_TICK_NS / 1e9, self._tick)

    def modules_of(self, entrant: Entrant) -> OwnModules | None:
        """Return an entrant's own modules; None for a reference bot, which keeps nothing in its."""
        key = _, code = entrant.name, entrant.code
        if key not in self._modules and not code.is_reference:
            self.use_modules(None)
            self._modules[key] = OwnModules(code.root, import_folder(code))
        return self._modules.get(key)

    def use_modules(self, modules: OwnModules | None) -> None:
        if self.modules:
            self.modules.leave()
        self.modules = modules
        if modules:
            modules.enter()

    def factory(self, entrant: Entrant) -> BotFactory:
        if (key := (entrant.name, entrant.code)) not in self._factories:
            self._factories[key] = BotFactory(entrant.code)
        return self._factories[key]

    def cpu_since(self, started: int) -> int:
        """Return this thread's CPU time since a wall-clock moment, until which it was busy."""
        wall_before, cpu_before = self._clocks
        self._clocks = _, cpu = perf_counter_ns(), thread_time_ns()
        return max(0, cpu - cpu_before - (started - wall_before))

    def _tick(self, number: int, frame: FrameType | None) -> None:
        cpu_before, self._ticked_cpu = self._ticked_cpu, process_time_ns()
        if self.player is None or self._ticked_call != self.call_began:
            self._ticked_call, self._call_cpu = self.call_began, self._ticked_cpu
            return
        try:
            clock = self.player.clock
            clock.add_sleep(self._sleep_meter.slept(_TICK_NS, self._ticked_cpu - cpu_before))
            clock.check(self._ticked_cpu - self._call_cpu)
        except Forfeit as forfeit:
            raise _OutOfTime(forfeit) from None


class InProcessPlayer(BotPlayer):
    def __init__(self, entrant: Entrant, limits: Limits, interpreter: SharedInterpreter) -> None:
        super().__init__(entrant, limits)
        self._interpreter = interpreter
        self._modules = interpreter.modules_of(entrant)
        self._factory: Any = None

    @property
    def loaded(self) -> bool:
        return self._factory is not None

    def load(self) -> None:
        entrant, clock = self.entrant, self.clock
        if entrant.code.command:
            raise Forfeit("crash", "a command needs a process: set `sandbox` to strict or process")
        clock.start("loading")
        self._factory = self._call(lambda: self._interpreter.factory(entrant), clock.add_start)

    def begin(self, seed: int) -> None:
        arguments = self.entrant.options, seed, self.limits
        self._bot = self._call(lambda: self._factory.create(*arguments), self.clock.add_start)

    def move(self, view: View, choosing: bool) -> Any:
        interpreter, self.output.at = self._interpreter, view
        if self._modules and interpreter.modules is not self._modules:
            interpreter.use_modules(self._modules)
        interpreter.call_began = started = perf_counter_ns()
        try:
            interpreter.player, bot = self, self._bot
            if choosing:
                move: Any = as_position(bot.choose_pile(view))
            elif type(move := bot.play_card(view)) is not Card:
                as_card(move)
            interpreter.player = None
        except BaseException as error:
            interpreter.player = None
            raise self._blame(error) from None
        if (used := perf_counter_ns() - started) > _BRIEF_NS:
            used = interpreter.cpu_since(started)
        self.clock.add_move(used)
        return move

    def end(self, view: View) -> None:
        self.output.at = END
        self._call(lambda: self._bot.game_over(view), self.clock.add_move)

    def _call(self, action: Callable[[], Any], charge: Callable[[int], None]) -> Any:
        interpreter = self._interpreter
        interpreter.use_modules(self._modules)
        interpreter.call_began = perf_counter_ns()
        try:
            interpreter.player = self
            result = action()
            interpreter.player = None
        except BaseException as error:
            interpreter.player = None
            raise self._blame(error) from None
        charge(interpreter.cpu_since(interpreter.call_began))
        return result

    def _blame(self, error: BaseException) -> Forfeit:
        cause = error.args[0] if isinstance(error, _OutOfTime) else error
        return forfeit_for(cause, self.entrant.code.root)
