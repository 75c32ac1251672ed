"""The arena's end of a bot's process."""

import io
import os
import select
import signal
from contextlib import suppress
from time import monotonic, sleep
from typing import Any

from arena.game import PACK, View
from arena.plugins.program import Program
from arena.sandbox import protocol
from arena.sandbox.faults import Forfeit
from arena.sandbox.launcher import Child, Launcher
from arena.sandbox.launches import bot_launch, resolve_command
from arena.sandbox.limits import REPLY_BYTES, Limits
from arena.sandbox.player import Player
from arena.sandbox.protocol import ChoosePile, GameOver, Hello, NewGame, PlayCard, Reply, Request
from arena.sandbox.scratch import Scratch
from arena.sandbox.updates import Update, update_for
from arena.sandbox.watchdog import MS, Stopwatch, Watchdog, out_of_cpu

PATROL_MS = 20
_USUAL_REPLY_BYTES = 256
_ALLOCATION_FAILURES = ("out of memory", "std::bad_alloc", "allocation failed", "MemoryError")
"""What runtimes print as they die when the kernel refuses them memory."""
_CARDS: dict[Any, Any] = {str(card): card for card in PACK}


class Patrol:
    """Looks in on every running bot, since a bot's threads can misbehave out of turn."""

    def __init__(self) -> None:
        self.players: list[RemotePlayer] = []
        self.due = 0.0

    def walk(self) -> None:
        for player in list(self.players):
            player.inspect()
        self.postpone()

    def postpone(self) -> None:
        self.due = monotonic() + PATROL_MS / 1000


class RemotePlayer(Player):
    def __init__(
        self,
        program: Program,
        options: dict[str, Any],
        limits: Limits,
        launcher: Launcher,
        patrol: Patrol,
        strict: bool,
    ) -> None:
        super().__init__(program, options, limits)
        self._launcher, self._patrol, self._strict = launcher, patrol, strict
        self._move_ns = limits.move_ms * MS
        self._child: Child | None = None
        self._last_view: View | None = None
        self._frozen = False
        self._mark: int | None = None
        """The bot's CPU clock at the end of its last move; None while it rests."""
        self._forfeit: Forfeit | None = None
        """Found out of turn, and raised when the bot is next addressed."""

    def load(self) -> None:
        if self._child:
            return
        self._forfeit = None
        self._start_process()
        greeting = self._ask(Hello(0, protocol.VERSION), starting=True)
        self._takes_updates = greeting.updates
        if (spoken := greeting.protocol) not in (None, protocol.VERSION):
            detail = f"speaks protocol {spoken}; this arena speaks {protocol.VERSION}"
            raise self._fail(Forfeit("protocol", detail))

    def begin(self, seed: int) -> None:
        self._last_view = None
        self._ask(NewGame(self._next_id, seed, self.options), starting=True)

    def move(self, view: View, choosing: bool) -> Any:
        if self._takes_updates and self._last_view:
            move = self._ask(update_for(self._next_id, view, self._last_view)).move
        else:
            move = self._ask((ChoosePile if choosing else PlayCard)(self._next_id, view)).move
        self._last_view = view
        return _CARDS.get(move, move)

    def end(self, view: View) -> None:
        self._ask(GameOver(self._next_id, view))
        self.inspect()
        self._patrol.postpone()  # the other seat is inspected now too
        if self._forfeit:
            raise self._forfeit

    def rest(self, freeze: bool = False) -> None:
        self._mark = None
        if freeze and self._child:
            os.kill(self._child.pid, signal.SIGSTOP)
            self._frozen = True

    def inspect(self) -> None:
        if self._child is None:
            return
        try:
            if self._poll(0):
                self._read_output()
            self._watchdog.check_space()
            if self._mark is not None and not self._asked:
                used = self._watchdog.cpu() - self._mark
                if used > self._move_ns and not self._watchdog.may_be_hoarding():
                    raise out_of_cpu(used, "out of turn", "move_ms", self.limits.move_ms)
        except Forfeit as forfeit:
            self._fail(forfeit)

    def close(self) -> None:
        self._stop()

    def _ask(self, request: Request | Update, starting: bool = False) -> Reply:
        """The path of every move: a write, a read, and one look at the bot's clock."""
        child = self._child
        if child is None:
            assert self._forfeit, "the bot is not loaded"
            raise self._forfeit
        self._next_id += 1
        self._asked = True
        if (mark := self._mark) is None or starting:
            if self._frozen:
                os.kill(child.pid, signal.SIGCONT)
                self._frozen = False
            mark = self._watchdog.cpu()
        line = protocol.encode(request) + b"\n"
        try:
            try:
                sent = os.write(child.requests, line)
            except OSError:
                sent = 0
            # On a shared core the bot has usually answered by the time that `write` returns.
            data = self._read(_USUAL_REPLY_BYTES)
            if data is None and sent == len(line) and self._poll(PATROL_MS) == self._reply_only:
                data = self._read(_USUAL_REPLY_BYTES)
            if not data or data[-1] != protocol.NEWLINE:
                data = self._wait(child, line[sent:], data or b"", mark, starting)
            self._mark = self._cpu()
            reply = protocol.read_reply(data, request.id)
            used = self._mark - mark
            if starting:
                self._check_cpu(used, starting)
            else:
                self.cpu_ns += used
                if used > self.slowest_move_ns:
                    self._check_cpu(used, starting)
                    self.slowest_move_ns = used
        except Forfeit as forfeit:
            raise self._fail(forfeit) from None
        self._asked = False
        if monotonic() > self._patrol.due:
            self._patrol.walk()
        return reply

    def _wait(self, child: Child, unsent: bytes, data: bytes, mark: int, starting: bool) -> bytes:
        """The slow path: the bot is thinking, printing, or at fault."""
        limits = self.limits
        cpu_ms = limits.start_ms if starting else limits.move_ms
        wall_ms = limits.start_ms if starting else limits.move_wall_ms
        stopwatch = Stopwatch(child.pid, monotonic())
        while b"\n" not in data:
            if len(data) >= REPLY_BYTES:
                raise Forfeit("protocol", f"sent a line of over {REPLY_BYTES // 1024} KB")
            if unsent:
                unsent = self._send(child, unsent)
            for fd, _ in self._poll(1 if unsent else PATROL_MS):
                if fd == child.output:
                    self._read_output()
                elif more := os.read(fd, REPLY_BYTES - len(data)):
                    data += more
                else:
                    raise self._explain_end(data)
            if (now := monotonic()) < self._patrol.due or b"\n" in data:
                continue
            self._patrol.walk()
            if self._forfeit:
                raise self._forfeit
            used = self._watchdog.cpu() - mark
            overrun = used > cpu_ms * MS
            if overrun and not self._watchdog.may_be_hoarding():
                self._check_cpu(used, starting)
            if stopwatch.elapsed_ms(now) > wall_ms * (4 if overrun else 1):
                self._check_cpu(used, starting)
                raise _silence(data, wall_ms, "start_ms" if starting else "the backstop")
        return data

    def _send(self, child: Child, unsent: bytes) -> bytes:
        try:
            return unsent[os.write(child.requests, unsent) :]
        except BlockingIOError:
            return unsent
        except BrokenPipeError:
            raise self._explain_end(b"") from None

    def _check_cpu(self, used: int, starting: bool) -> None:
        name = "start_ms" if starting else "move_ms"
        if used > (limit := getattr(self.limits, name)) * MS:
            raise out_of_cpu(used, "to start" if starting else "on one move", name, limit)

    def _read_output(self) -> None:
        assert self._child
        with suppress(BlockingIOError):
            if data := os.read(self._child.output, 2**20):
                self.output.add(data)
            else:
                with suppress(KeyError):
                    self._poller.unregister(self._child.output)

    def _explain_end(self, partial: bytes) -> Forfeit:
        """The bot hung up. A dying process does so a moment before its status is final."""
        sleep(0.02)
        code = self._stop()
        if code == -signal.SIGKILL:
            reason = "closed its pipes, or was killed"
        elif code < 0:
            reason = f"was ended by signal {-code} ({signal.strsignal(-code)})"
        else:
            reason = f"exited with status {code}"
        if partial:
            reason += f" in the middle of the line {partial[:200].decode(errors='replace')!r}"
        tail = self.output.tail.decode(errors="replace").replace(self.program.root + os.sep, "")
        detail = f"{reason}. Its last output:\n{tail.strip()}" if tail.strip() else reason
        if any(sign in tail for sign in _ALLOCATION_FAILURES):
            return Forfeit("memory", detail)
        return Forfeit("protocol" if partial else "crash", detail)

    def _fail(self, forfeit: Forfeit) -> Forfeit:
        """End the process. Running out of memory is the cause of whatever else went wrong."""
        self._stop()
        if forfeit.kind != "memory":
            try:
                self._watchdog.check_memory(self._last_peak)
            except Forfeit as out_of_memory:
                forfeit = out_of_memory
        self._forfeit = forfeit
        return forfeit

    def _stop(self) -> int:
        if self._child is None:
            return 0
        self._patrol.players.remove(self)
        try:
            ending = self._launcher.end(self._child, self._read_output)
        finally:
            self._child = None
            self._scratch.remove()
        self._last_peak = ending.peak_memory
        self.peak_memory = max(self.peak_memory, ending.peak_memory)
        return ending.exit_code

    def _start_process(self) -> None:
        command = resolve_command(self.program)
        self._scratch = Scratch(self._launcher.scratch_base, self.program.root)
        child = self._launcher.start(
            lambda pid: bot_launch(
                pid, self.program, command, self._scratch.path, self.limits, self._strict
            )
        )
        self._child = child
        self._watchdog = Watchdog(child.pid, self.limits, self._scratch)
        self._poller = select.poll()
        self._poller.register(child.replies, select.POLLIN)
        self._poller.register(child.output, select.POLLIN)
        self._poll, self._cpu = self._poller.poll, self._watchdog.cpu
        self._read = io.FileIO(child.replies, closefd=False).read
        self._reply_only = [(child.replies, select.POLLIN)]
        self._next_id = 0
        self._asked = False
        self._mark = None
        self.output.tail = b""
        self._patrol.players.append(self)


def _silence(partial: bytes, wall_ms: int, name: str) -> Forfeit:
    if partial:
        text = partial[:200].decode(errors="replace")
        return Forfeit("protocol", f"sent {text!r} and did not end the line")
    return Forfeit("timeout", f"gave no answer in {wall_ms:,} ms ({name})")
