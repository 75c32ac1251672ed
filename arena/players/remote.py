"""A bot that plays from a process of its own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic, thread_time
from typing import Any

from arena.catalog.entrants import Entrant
from arena.game import PACK, View
from arena.limits import Limits
from arena.log.output import END
from arena.players import protocol
from arena.players.diagnosis import end_and_diagnose, may_run_out_of_memory
from arena.players.faults import Forfeit
from arena.players.player import BotPlayer
from arena.players.protocol import (
    ChoosePile,
    GameOver,
    Hello,
    NewGame,
    PlayCard,
    Reply,
    Request,
    encode,
)
from arena.players.updates import HAS_PRINTED, MOVES_BY_ANSWER, update_for
from arena.sandbox.backend import Launcher, SleepMeter
from arena.sandbox.child import FIRST_SAMPLE_MS
from arena.sandbox.process import ConfinedProcess
from arena.sandbox.toolchains import resolve_command

_USUAL_GAP, _LONGEST_GAP = 0.02, 0.1
"""Seconds between two inspections."""
_STOPPING_NS = 5_000_000
"""The CPU time that a process may still use between the signal to stop and stopping."""
_CARDS: dict[Any, Any] = {str(card): card for card in PACK}


class Inspector:
    """Looks at every running bot now and then, since a bot's threads can act out of turn."""

    def __init__(self) -> None:
        self.players: list[RemotePlayer] = []
        self.due = 0.0
        self.on_inspection: Callable[[], object] = lambda: None

    def inspect_all(self) -> None:
        started = thread_time()
        for player in list(self.players):
            player.inspect()
        self.on_inspection()
        # A bot that is costly to inspect must not be able to hold its worker by that.
        self.due = monotonic() + min(max(2 * (thread_time() - started), _USUAL_GAP), _LONGEST_GAP)


class RemotePlayer(BotPlayer):
    """A bot in its own process. What its threads use between two answers counts for the second."""

    def __init__(
        self,
        entrant: Entrant,
        limits: Limits,
        launcher: Launcher,
        inspector: Inspector,
        strict: bool,
    ) -> None:
        super().__init__(entrant, limits)
        self._launcher, self._inspector, self._strict = launcher, inspector, strict
        self._process: ConfinedProcess | None = None
        self._last_view: View | None = None
        """The view of a Python bot's last move in this game. It is sent what has changed since."""
        self._next_id = 0
        self._frozen_at = 0
        self._cpu_mark = 0
        """The bot's CPU time at its last answer."""
        self._asked = False
        self._forfeit: Forfeit | None = None
        """Why the process was ended in this game. Raised whenever the bot is addressed."""

    @property
    def loaded(self) -> bool:
        return self._process is not None

    def load(self) -> None:
        self.clock.start("loading")
        self._start_process()
        greeting = self._ask(Hello(0, protocol.VERSION), self.clock.add_start)
        if (spoken := greeting.protocol) not in (None, protocol.VERSION):
            detail = f"speaks protocol {spoken}; this arena speaks {protocol.VERSION}"
            raise self._fail(Forfeit("protocol", detail))

    def begin(self, seed: int) -> None:
        self._last_view = None
        request = NewGame(self._next_id, seed, self.entrant.options, self.limits)
        reply = self._ask(request, self.clock.add_start)
        self.python_class = reply.python_class or self.python_class

    def move(self, view: View, choosing: bool) -> Any:
        last, process, output = self._last_view, self._process, self.output
        output.at = view
        if last is None or process is None:
            self._last_view = None if self.entrant.code.command or self.takes_whole_views else view
            request = (ChoosePile if choosing else PlayCard)(self._next_id, view)
            return _as_move(self._ask(request, self.clock.add_move))
        # The path of nearly every move: a write, a read, and one look at the bot's CPU time.
        self._last_view = view
        try:
            line = encode(update_for(self._next_id, view, last)) + b"\n"
            data = self._child.exchange(line) or self._wait(process)
            before, self._cpu_mark = self._cpu_mark, process.cpu()
            if (move := MOVES_BY_ANSWER.get(data)) is None or output.tail:
                self._child.read_output()  # now, so that it is known which move printed it
                if (move := MOVES_BY_ANSWER.get(data.removeprefix(HAS_PRINTED))) is None:
                    move = _as_move(protocol.read_reply(data, self._next_id))
            self.clock.add_move(self._cpu_mark - before)
        except Exception as error:
            raise self._fail(error) from None
        if monotonic() > self._inspector.due:
            self._inspector.inspect_all()
        return move

    def end(self, view: View) -> None:
        self.output.at = END
        self._ask(GameOver(self._next_id, view), self.clock.add_move)
        if forfeit := self.broken_limit():
            raise forfeit

    def leave_game(self) -> None:
        self._forfeit = None
        super().leave_game()

    @contextmanager
    def paused(self) -> Iterator[None]:
        if self._process:
            self._child.pause()
        try:
            yield
        finally:
            if self._process:
                self._child.resume()

    def freeze(self) -> bool:
        """Stop its process between two matches. Return False if it has none that is fit to keep."""
        if self._process:
            self._child.pause()
            self.inspect()
        if process := self._process:
            self._inspector.players.remove(self)
            self._frozen_at = process.cpu()
            self._note_usage(process)
        return process is not None

    @property
    def is_frozen(self) -> bool:
        with suppress(OSError):  # the fork server has ended, and its processes with it
            return bool(self._process and self._process.cpu() - self._frozen_at < _STOPPING_NS)
        return False

    def thaw(self) -> bool:
        """Resume its process. Return False if it has run or ended meanwhile, which is no fault."""
        if not (self._process and self.is_frozen) or self._child.has_ended():
            return False
        self._inspector.players.append(self)
        self._child.resume()
        return True

    def broken_limit(self) -> Forfeit | None:
        self.inspect()
        return self._forfeit

    def disqualify(self, forfeit: Forfeit) -> Forfeit:
        return self._fail(forfeit)

    def inspect(self) -> None:
        if (process := self._process) is None:
            return
        try:
            self._child.read_output()
            process.check_space()
            if not self._asked:
                self.clock.check(process.cpu() - self._cpu_mark, "out of turn")
        except Exception as error:  # whatever a bot can cause must cost that bot, and no other
            self._fail(error)

    def close(self) -> None:
        if process := self._release():
            process.end()
            self._note_usage(process)

    def _ask(self, request: Request, charge: Callable[[int], None]) -> Reply:
        if (process := self._process) is None:
            assert self._forfeit, "the bot is not loaded"
            raise self._forfeit
        self._next_id += 1
        try:
            data = self._child.exchange(encode(request) + b"\n") or self._wait(process)
            before, self._cpu_mark = self._cpu_mark, process.cpu()
            self._child.read_output()
            reply = protocol.read_reply(data, request.id)
            charge(self._cpu_mark - before)
        except Exception as error:
            raise self._fail(error) from None
        if monotonic() > self._inspector.due:
            self._inspector.inspect_all()
        return reply

    def _wait(self, process: ConfinedProcess) -> bytes:
        """Wait for the reply of a bot that is thinking, printing, asleep or at fault."""
        child, meter = self._child, self._sleep_meter
        meter.restart(process.cpu(), FIRST_SAMPLE_MS / 1000)
        self._asked, memory_before = True, process.peak_memory
        while (reply := child.receive(meter.due - monotonic())) is None:
            if monotonic() < meter.due:
                continue
            slept = meter.sample()
            if reply := child.receive(0):  # so it slept only because it had answered
                break
            self.clock.add_sleep(slept)
            if monotonic() > self._inspector.due:
                self._inspector.inspect_all()
            if self._forfeit:
                raise self._forfeit
            used, allowed = process.cpu() - self._cpu_mark, self.clock.allowed_ns()
            if used > allowed and not may_run_out_of_memory(process, memory_before, used, allowed):
                self.clock.check(used)
        self._asked = False
        return reply

    def _fail(self, error: Exception) -> Forfeit:
        if process := self._release():
            root = self.entrant.code.root
            self._forfeit = end_and_diagnose(error, process, self.output, root)
            self._note_usage(process)
        if forfeit := self._forfeit or (error if isinstance(error, Forfeit) else None):
            return forfeit
        raise error  # the arena failed while it was ending this process

    def _note_usage(self, process: ConfinedProcess) -> None:
        self.peak_memory = max(self.peak_memory, process.peak_memory)
        self.peak_written = max(self.peak_written, process.written)

    def _release(self) -> ConfinedProcess | None:
        process, self._process = self._process, None
        if self in self._inspector.players:
            self._inspector.players.remove(self)
        return process

    def _start_process(self) -> None:
        code = self.entrant.code
        command = resolve_command(code.command, code.root) if code.command else ()
        if command is None:
            missing = f"'{code.command[0]}' is neither in the bot's folder nor on the PATH"
            raise Forfeit("crash", missing)
        argument = encode([code, self.entrant.traps])
        settings = argument, self.limits.memory_mb, self._strict, code.hides_reference_bots
        self._process = process = ConfinedProcess(
            self._launcher, code.root, command, *settings, self.output.add
        )
        self._child = process.child
        self._sleep_meter = SleepMeter(process.child.pid, process.cpu)
        self._next_id = self._cpu_mark = 0
        self._asked, self._forfeit, self.output.tail = False, None, b""
        self._inspector.players.append(self)


def _as_move(reply: Reply) -> Any:
    return _CARDS.get(reply.move, reply.move)
