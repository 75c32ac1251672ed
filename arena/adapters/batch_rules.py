"""The rules again, on arrays, for many games at once. tests/adapters holds them to `State`.

A set of cards is a 64-bit number, in which a card's bit is its index.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.game import PACK, PILE_SIZE, PILES, Deal, Rules, Suit
from arena.game.cards import RANKS

Array = NDArray[Any]

CARDS, SUITS = len(PACK), len(Suit)
NO_CARD = -1

BIT: Array = np.append(1 << np.arange(CARDS + PILES), 0)
"""The bit of each action. `NO_CARD` has none."""
_SUIT = np.append(np.arange(CARDS) // len(RANKS), SUITS)
_OF_ITS_SUIT = np.append(((1 << len(RANKS)) - 1) << len(RANKS) * _SUIT[:CARDS], 0)


class Games:
    """Many games in progress. An array has a row a game, or a row a seat at 2 * game + seat."""

    def __init__(self, count: int, rules: Rules, rng: np.random.Generator) -> None:
        self.count, self.rules, self._rng = count, rules, rng

        def zeros(*shape: int) -> Array:
            return np.zeros(shape, np.int64)

        self.dealer, self.leader, self.turn, self.led, self.trump, self.tricks = zeros(6, count)
        self.choosing, self.trumps = np.zeros(count, bool), zeros(count, 2)
        self.scores, self.hand, self.put_back, self.unplayed = zeros(4, 2 * count)
        # `played` is by round, and holds only finished tricks.
        self._dealt, self.piles, self.played = zeros(3, 2 * count, PILES)
        self.voids = zeros(2 * count)
        """The suits that each seat failed to follow, at bit 8 * round + suit."""
        self.everyone = np.arange(count)
        self.restart(self.everyone)

    def legal(self) -> Array:
        own = 2 * self.everyone + self.turn
        hand = self.hand[own]
        following = hand & _OF_ITS_SUIT[self.led]
        cards: Array = np.where(following, following, hand)
        if not self.choosing.any():
            return cards
        return np.where(self.choosing, (self.piles[own] != 0) @ BIT[CARDS:NO_CARD], cards)

    def play(self, actions: Array) -> Array:
        """Make a legal move in every game. Returns whether each is over; `restart` those."""
        over, is_reply = np.zeros(self.count, bool), self.led != NO_CARD
        taking, playing = np.flatnonzero(self.choosing), np.flatnonzero(~self.choosing)
        if len(taking):
            self._take_piles(taking, actions[taking] - CARDS)
        if len(playing):
            own, bits = 2 * playing + self.turn[playing], BIT[actions[playing]]
            self.hand[own] ^= bits
            self.unplayed[own] ^= bits
        if len(leading := playing[~is_reply[playing]]):
            self.led[leading] = actions[leading]
            self.turn[leading] ^= 1
        if len(replying := np.flatnonzero(is_reply)):
            self._end_tricks(replying, actions[replying], over)
        return over

    def restart(self, games: Array) -> None:
        self.scores.reshape(-1, 2)[games] = 0
        self._deal(games, self._rng.integers(2, size=len(games)))

    def deal_of(self, game: int) -> Deal:
        piles = tuple(
            tuple(tuple(card for card in PACK if pile >> card.index & 1) for pile in own)
            for own in self._dealt[2 * game : 2 * game + 2].tolist()
        )
        trumps = [list(Suit)[suit] for suit in self.trumps[game, : 1 + self.rules.trump_change]]
        return Deal(int(self.dealer[game]), tuple(trumps), piles)

    def _deal(self, games: Array, dealer: Array) -> None:
        rng, count, seats = self._rng, len(games), _both_seats(games)
        packs = rng.permuted(np.broadcast_to(BIT[:CARDS], (count, CARDS)), axis=1)
        piles = packs.reshape(2 * count, PILES, PILE_SIZE).sum(axis=2)
        self._dealt[seats] = self.piles[seats] = piles
        self.unplayed[seats] = piles.sum(axis=1)
        self.hand[seats] = self.put_back[seats] = self.played[seats] = self.voids[seats] = 0
        self.trump[games] = self.trumps[games, 0] = first = rng.integers(SUITS, size=count)
        self.trumps[games, 1] = (first + rng.integers(1, SUITS, size=count)) % SUITS
        self.dealer[games], self.tricks[games], self.led[games] = dealer, 0, NO_CARD
        self.leader[games] = self.turn[games] = 1 - dealer
        self.choosing[games] = True

    def _take_piles(self, games: Array, positions: Array) -> None:
        # The leader chooses first, and so the turn passes on either way.
        seat = self.turn[games]
        own = 2 * games + seat
        self.hand[own] = self.piles[own, positions]
        self.piles[own, positions] = 0
        self.choosing[games], self.turn[games] = seat == self.leader[games], 1 - seat

    def _end_tricks(self, games: Array, cards: Array, over: Array) -> None:
        rules, led, leader = self.rules, self.led[games], self.leader[games]
        round_index, in_round = np.divmod(self.tricks[games], rules.tricks_per_pile)
        leading, replying = 2 * games + leader, 2 * games + 1 - leader
        self.played[leading, round_index] |= BIT[led]
        self.played[replying, round_index] |= BIT[cards]
        follows = _SUIT[cards] == _SUIT[led]
        self.voids[replying] |= BIT[2 * SUITS * round_index + _SUIT[led]] * ~follows
        winner = leader ^ np.where(follows, cards > led, _SUIT[cards] == self.trump[games])
        self.scores[2 * games + winner] += 1
        self.leader[games] = self.turn[games] = winner
        self.led[games] = NO_CARD
        self.tricks[games] += 1
        if rules.finish == "trick":
            over[games] = self.scores[2 * games + winner] >= rules.target
        if len(ended := games[(in_round == rules.tricks_per_pile - 1) & ~over[games]]):
            self._end_rounds(ended, over)

    def _end_rounds(self, games: Array, over: Array) -> None:
        rules, seats = self.rules, _both_seats(games)
        self.put_back[seats] |= self.hand[seats]
        self.hand[seats], self.choosing[games] = 0, True
        next_round = self.tricks[games] // rules.tricks_per_pile
        if rules.trump_change:
            self.trump[games] = self.trumps[games, next_round // 2 % 2]
        if rules.pile_lead != "last_trick":
            dealer_leads = next_round % 2 * (rules.pile_lead == "alternate")
            self.leader[games] = self.turn[games] = self.dealer[games] ^ 1 ^ dealer_leads
        if len(ended := games[next_round == PILES]):
            first, second = self.scores.reshape(-1, 2)[ended].T
            is_decided = (first != second) | (rules.tie == "draw")
            over[ended] = is_decided & (np.maximum(first, second) >= rules.target)
            if len(going_on := ended[~over[ended]]):
                self._deal(going_on, 1 - self.dealer[going_on])


def _both_seats(games: Array) -> Array:
    return np.ravel(2 * games[:, None] + (0, 1))
