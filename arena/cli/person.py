"""A person's seat at the table. The person sits in seat 0."""

import re
import sys
import unicodedata

import click

from arena.cli.group import indented
from arena.game import Card, Move, State, Suit, View
from arena.log.records import Fault
from arena.players.player import Player
from arena.report.terminal import card_text, cards_text, rules_text, suit_text
from arena.text import printable

_SUITS = {suit.symbol: suit for suit in Suit} | dict(zip("♧♢♡♤", Suit, strict=True))
_ENTER_SIDE_SCREEN, _LEAVE_SIDE_SCREEN = "\x1b[?1049h\x1b[H", "\x1b[2J\x1b[?1049l"


class Quit(Exception):
    """The person has left."""


def parse_card(text: str) -> Card | None:
    """Read a card as people type it.

    >>> [str(parse_card(text)) for text in ("qh", "10h", "Q♥", "h 10", "?")]
    ['QH', 'TH', 'QH', 'TH', 'None']
    """
    plain = re.sub(r"[\s\ufe0e\ufe0f]", "", text.upper()).replace("10", "T")
    plain = "".join(_SUITS.get(character, character) for character in plain)
    return Card.__members__.get(plain) or Card.__members__.get(plain[::-1])


class Person(Player):
    def __init__(self, state: State, name: str, opponent: Player, open_piles: bool) -> None:
        self._state, self._opponent, self._open_piles = state, opponent, open_piles
        self._names = "You", printable(name)
        self._deals_seen = self._tricks_seen = 0
        self._scores = [0, 0]

    def begin(self, seed: int) -> None:
        rules = self._state.rules
        _say(f"You play {self._names[1]} to {rules.target} points ({rules_text(rules)}).")
        _say("Type a card (qh, 10h) or its number. Type quit to leave.")

    def move(self, view: View, choosing: bool) -> Move:
        with self._opponent.paused():
            self._catch_up()
            if view.deal_number >= self._deals_seen:
                self._start_deal(view)
            return self._choose_pile(view) if choosing else self._choose_card(view)

    def announce_result(self, fault: Fault | None) -> None:
        self._catch_up()
        own, other = self._state.scores
        if fault:
            _say(f"\n{self._names[1]} forfeits ({fault.kind}):\n{indented(fault.message)}")
        winner = 0 if fault else self._state.winner
        result = {0: "You win", 1: f"{self._names[1]} wins", None: "The game is drawn"}[winner]
        _say(f"\n{result}. You {own}, {self._names[1]} {other}.")

    def _catch_up(self) -> None:
        """Tell of the tricks finished since the last prompt."""
        tricks = [trick for played in self._state.history for trick in played.tricks]
        for trick in tricks[self._tricks_seen :]:
            self._scores[trick.winner] += 1
            plays = (trick.leader, trick.led), (1 - trick.leader, trick.followed)
            cards = ", ".join(f"{self._names[seat]} {card_text(card)}" for seat, card in plays)
            taker = f"{self._names[1]} takes it" if trick.winner else "you take it"
            _say(f"  {cards}: {taker}. Score {self._scores[0]}–{self._scores[1]}.")
        self._tricks_seen = len(tricks)

    def _start_deal(self, view: View) -> None:
        self._deals_seen += 1
        heading = f"Deal {self._deals_seen}. " + (
            f"{self._names[1]} deals." if view.dealer else "You deal."
        )
        if self._open_piles:
            _say(f"\n{heading}")
        elif sys.stdin.isatty() and sys.stdout.isatty():
            _ask(f"\n{heading} Press Enter to look at your piles, once. ")
            # On the terminal's second screen, so that scrolling back does not find them.
            click.echo(_ENTER_SIDE_SCREEN, nl=False)
            try:
                _say(f"Your piles:\n\n{_piles(view)}")
                _ask("\nRemember them, then press Enter to put them back. ")
            finally:
                click.echo(_LEAVE_SIDE_SCREEN, nl=False)
        else:
            _say(f"\n{heading} Your one look at your piles:\n{_piles(view)}")

    def _choose_pile(self, view: View) -> int:
        leads = f"{self._names[1]} leads" if view.leader else "You lead"
        now = " now" if view.rules.changes_trump_before(view.round_index) else ""
        _say(f"\nRound {view.round_index + 1}. Trump is{now} {suit_text(view.trump)}. {leads}.")
        if self._open_piles:
            _say(_piles(view))
        numbers = [str(position + 1) for position in view.piles]
        while (answer := _ask(f"Take which pile ({' '.join(numbers)})? ")) not in numbers:
            _say(f"  The piles left are {', '.join(numbers)}. Type one of those numbers.")
        return int(answer) - 1

    def _choose_card(self, view: View) -> Card:
        hand = "  ".join(
            f"[{number}] {card_text(card)}" for number, card in enumerate(view.hand, 1)
        )
        _say(f"\nYour hand: {hand}    (trump {view.trump.symbol})")
        prompt = (
            f"{self._names[1]} leads {card_text(view.led)}. Your card? "
            if view.led
            else "Your lead? "
        )
        numbered = {str(number): card for number, card in enumerate(view.hand, 1)}
        while True:
            answer = _ask(prompt)
            card = numbered.get(answer) or parse_card(answer)
            if card in view.legal:
                return card
            if card is None:
                _say(f"  That is no card. Type one like qh, or a number up to {len(view.hand)}.")
            elif card not in view.hand:
                _say(f"  You do not hold {card_text(card)}. Choose from your hand.")
            else:
                _say(f"  You must follow suit. Play {' or '.join(map(card_text, view.legal))}.")


def _piles(view: View) -> str:
    return "\n".join(f"  pile {at + 1}: {cards_text(cards)}" for at, cards in view.piles.items())


def _coloured(text: str) -> str:
    return re.sub(r"(10|[3-9JQKA])?[♥♦]", lambda red: click.style(red[0], fg="bright_red"), text)


def _say(text: str) -> None:
    click.echo(_coloured(text))


def _ask(prompt: str) -> str:
    click.echo(_coloured(prompt), nl=False)
    line = sys.stdin.buffer.readline().decode(errors="replace")
    answer = unicodedata.normalize("NFKC", line).strip()
    if not line or answer.lower() in ("q", "quit", "exit"):
        raise Quit
    return answer
