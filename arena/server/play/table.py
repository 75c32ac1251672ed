"""One game of a person against a bot. The referee plays it on a thread of its own."""

import secrets
import threading
from collections.abc import Callable
from time import monotonic
from typing import Any, Literal

from arena.game import Move, Variant, View
from arena.game.position_text import rule_words
from arena.log.config import BotSpec
from arena.log.output import Prints, as_text
from arena.log.records import GameRecord
from arena.players.player import BotPlayer, Player
from arena.players.referee import deal_game, game_record, referee
from arena.report.faults import MEANINGS, locate_fault
from arena.server.errors import Refusal
from arena.server.play.seen import BOT, PERSON, deals_in_play, deals_to_replay

IDLE_SECONDS, LONGEST_SECONDS = 600, 7200
_WATCH_SECONDS = 0.25
_SLOW_MOVE_NS = 20_000_000
_slow_thinking = threading.Lock()
"""Slow bots take turns to hold this, so that together they use one core at most."""

Due = Literal["look", "pile", "card", "wait", "over"]


class Ended(Exception):
    """Ends a game before its result."""


class Table(Player):
    """The person's seat. Requests read `shown` and call `answer`, and the referee calls `move`."""

    name = "You"

    def __init__(self, opponent: BotSpec, variant: Variant, account: int | None) -> None:
        self.opponent, self.variant, self.account = opponent, variant, account
        self.id, self._seed = secrets.token_hex(8), secrets.randbits(128)
        self.began = self.last_move = monotonic()
        self.shown: dict[str, Any] = {"turn": 0}
        """All that the person may know now. It is replaced whole, and never changed."""
        self._state = deal_game(self._seed, variant, 0)
        self._changed = threading.Condition()
        self._answer: str | None = None
        self._ending = ""
        self._deals_looked_at = self._moves = 0
        self._holds_slow_thinking = False
        self._record: GameRecord | None = None
        self._prints: Prints = {}
        self._show("wait")

    @property
    def is_over(self) -> bool:
        return bool(self._ending) or self.shown["due"] == "over"

    def answer(self, turn: str, move: str, patience: float) -> None:
        """Make the person's move, and wait a little for the bot's. A stale one is ignored."""
        with self._changed:
            if turn != f"{self.id}-{self.shown['turn']}" or self._answer is not None:
                return
            if move not in self.shown["moves"]:
                raise Refusal(400, "The rules do not allow that move now.")
            before, self._answer, self.last_move = self.shown["turn"], move, monotonic()
            self._changed.notify_all()
            self._changed.wait_for(
                lambda: self.shown["turn"] > before and self.shown["due"] != "wait", patience
            )

    def close(self, reason: str) -> None:
        """End the game, if it is still going on, and tell the person why."""
        with self._changed:
            self._ending = self._ending or reason
            self._changed.notify_all()

    def play(self, bot: BotPlayer) -> None:
        """Play the game, until it ends or is closed."""
        self._bot = bot
        try:
            fault = referee(self._state, [self, bot], self._seed, 0)
        except Ended:
            return
        finally:
            self._end_slow_thinking()
        self._prints = {place: as_text(data) for place, data in bot.output.take().items()}
        self._record = game_record(self._state, fault, self.variant, (self.name, bot.name))

    def show_ending(self) -> None:
        if (record := self._record) is None:
            self._show("over", ending=self._ending)
        else:
            self._show("over", winner=record.winner, fault=self._fault(record))

    def move(self, view: View, choosing: bool) -> Move:
        self._end_slow_thinking()
        with self._bot.paused():
            if view.deal_number >= self._deals_looked_at:
                self._ask("look", ["done"])
                self._deals_looked_at += 1
            moves = {str(move): move for move in self._state.moves}
            move = moves[self._ask("pile" if choosing else "card", list(moves))]
            self._show("wait", after=move)
            self._moves += 1
            if self._bot.clock.moves_ns > _SLOW_MOVE_NS * self._moves:
                self._watch_until(lambda seconds: _slow_thinking.acquire(timeout=seconds))
                self._holds_slow_thinking = True
        return move

    def replay(self, shows_bots_text: bool) -> dict[str, Any] | None:
        """Return the game for parts/replay.js, once it has been played to its end."""
        if (record := self._record) is None:
            return None
        deals, fault = deals_to_replay(self._state), self._fault(record)
        if fault:
            last = deals[-1]["steps"][-1]
            place = {key: last[key] for key in ("round", "trump", "score")}
            deals[-1]["steps"].append(place | {"seat": BOT, "fault": fault})
        return {
            "players": record.players,
            "you": PERSON,
            "score": record.score,
            "winner": record.winner,
            "ruleWords": rule_words(record.rules),
            "fault": fault,
            "deals": deals,
            "detail": record.fault.message if record.fault and shows_bots_text else None,
            "prints": [{}, self._prints if shows_bots_text else {}],
        }

    @staticmethod
    def _fault(record: GameRecord) -> dict[str, Any] | None:
        if (fault := record.fault) is None:
            return None
        place, on_own_turn = locate_fault(record)
        summary = MEANINGS[fault.kind]
        return {"kind": fault.kind, "place": place, "onOwnTurn": on_own_turn, "summary": summary}

    def _ask(self, due: Due, moves: list[str]) -> str:
        def is_answered(seconds: float) -> bool:
            with self._changed:
                self._changed.wait_for(lambda: self._answer or self._ending, seconds)
                return self._answer is not None

        self.last_move = monotonic()
        self._show(due, moves=moves)
        self._watch_until(is_answered)
        assert self._answer
        return self._answer

    def _watch_until(self, wait: Callable[[float], bool]) -> None:
        """Call `wait` until it succeeds. A paused bot is watched, since a timer can wake it."""
        while not self._ending:
            if monotonic() - self.began > LONGEST_SECONDS:
                self.close(f"A game may last {LONGEST_SECONDS // 3600} hours.")
            elif wait(_WATCH_SECONDS):
                return
            elif monotonic() - self.last_move > IDLE_SECONDS:
                self.close(f"No move was made for {IDLE_SECONDS // 60} minutes.")
            self._bot.broken_limit()
        raise Ended

    def _show(self, due: Due, after: Move | None = None, **more: object) -> None:
        state = self._state
        if after is not None:
            (state := state.copy()).play(after)
        deals = deals_in_play(state, self._deals_looked_at, due == "look")
        shown = {"id": self.id, "due": due, "moves": [], "deals": deals, **more}
        with self._changed:
            self.shown, self._answer = shown | {"turn": self.shown["turn"] + 1}, None
            self._changed.notify_all()

    def _end_slow_thinking(self) -> None:
        if self._holds_slow_thinking:
            self._holds_slow_thinking = False
            _slow_thinking.release()
