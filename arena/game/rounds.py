"""Works out each round's trump, leader and tricks from the cards that a deal's seats played."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from arena.game.cards import Card, Suit, beats
from arena.game.dealing import PILES
from arena.game.rules import Rules
from arena.game.view import Trick


class Round(Struct, frozen=True, gc=False):
    """One round of a deal, with its finished tricks."""

    trump: Suit
    leader: int
    tricks: list[Trick]

    @property
    def next_leader(self) -> int:
        """The seat that leads the round's next trick, if it has one."""
        return self.tricks[-1].winner if self.tricks else self.leader


def rounds_of(
    rules: Rules, dealer: int, trumps: Sequence[Suit], cards: Sequence[Card]
) -> Iterator[Round]:
    """Yield a deal's rounds, up to the one that is under way or due.

    `cards` are in order of play. It is many times faster than a `State`, and does not check them.
    """
    size, trump, leader = 2 * rules.tricks_per_pile, trumps[0], dealer
    for index in range(min(len(cards) // size + 1, PILES)):
        trump = trumps[1] if rules.changes_trump_before(index) else trump
        leader = rules.round_leader(index, dealer, leader)
        played = Round(trump, leader, [])
        for at in range(index * size, min(index * size + size, len(cards) - 1), 2):
            led, followed = cards[at], cards[at + 1]
            winner = leader ^ beats(followed, led, trump)
            played.tricks.append(Trick(leader, led, followed, winner))
            leader = winner
        yield played
