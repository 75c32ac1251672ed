"""A game in progress, secrets included."""

import secrets

from msgspec import Struct

from arena.game.cards import Card, Cards, Suit, beats, format_cards, in_order
from arena.game.dealing import PILES, Deal, Deals, ShuffledDeals
from arena.game.rounds import Round, rounds_of
from arena.game.rules import Rules, rules_or_classic
from arena.game.view import Piles, Trick, View

Move = int | Card
"""The position of a pile, or a card."""


class IllegalMove(ValueError):
    """A move that the rules refuse. The message gives the `reason`, and the moves allowed."""

    def __init__(self, reason: str = "", allowed: str = "") -> None:
        super().__init__(f"{reason}; {allowed}" if allowed else reason)
        self.reason = reason


class PlayedDeal(Struct, frozen=True, gc=False):
    """A deal and the moves made in it."""

    deal: Deal
    picks: tuple[tuple[int, ...], ...]
    """The positions of the piles that each seat has taken."""
    tricks: tuple[Trick, ...]
    led: Card | None

    @property
    def cards(self) -> list[Card]:
        cards = [card for trick in self.tricks for card in (trick.led, trick.followed)]
        return [*cards, self.led] if self.led else cards

    def rounds(self, rules: Rules) -> list[Round]:
        """Return the rounds for which a pile has been taken."""
        rounds = rounds_of(rules, self.deal.dealer, self.deal.trumps, self.cards)
        return list(rounds)[: max(map(len, self.picks))]


class State:
    """A game in progress. Every logged game is played and checked by it.

    The seat `turn` is to make one of `moves`. Piles are chosen at the same time; here the
    leader goes first, and no view shows the choice.

    >>> state = new_game(seed=1)
    >>> while not state.over:
    ...     state.play(state.moves[0])
    >>> max(state.scores) >= 50
    True

    Without `deals`, the state waits with no moves whenever a deal is due, until `start_deal`.
    """

    # Only the lists by seat are ever changed in place, so a copy shares all the rest.
    _BY_SEAT = ("_piles", "_picks", "_hands", "_put_back", "_unplayed")
    _SHARED = (
        *("rules", "scores", "turn", "moves", "choosing", "over", "winner", "deal_number"),
        *("deal", "leader", "trump", "trumps", "led", "tricks", "_deals", "_earlier"),
    )
    __slots__ = _BY_SEAT + _SHARED

    def __init__(
        self, rules: Rules, deals: Deals | None = None, scores: tuple[int, int] = (0, 0)
    ) -> None:
        self.rules = rules
        self.scores = scores
        self.turn = 0
        self.moves: tuple[Move, ...] = ()
        self.choosing = False
        """Whether the move due is a pile and not a card."""
        self.over = False
        self.winner: int | None = None
        self.deal_number = sum(scores) // rules.tricks_per_deal
        self._deals = deals
        self._earlier: tuple[PlayedDeal, ...] = ()
        self.deal: Deal | None = None
        if deals:
            self.start_deal(deals(self.deal_number))

    def start_deal(self, deal: Deal) -> None:
        if self.moves or self.over:
            raise IllegalMove("no deal is due")
        if self.rules.trump_change and len(deal.trumps) < 2:
            raise IllegalMove("a deal under trump_change needs two trumps")
        self._earlier = self.history
        self.deal = deal
        self.trump: Suit = deal.trumps[0]
        self.trumps = deal.trumps[:1]
        self.tricks: tuple[Trick, ...] = ()
        self.led: Card | None = None
        self._piles = [Piles(enumerate(piles)) for piles in deal.piles]
        self._picks: list[tuple[int, ...]] = [(), ()]
        self._hands: list[Cards] = [(), ()]
        self._put_back: list[Cards] = [(), ()]
        self._unplayed = [
            {card.index: card for card in in_order(sum(piles, ()))} for piles in deal.piles
        ]
        self.leader = self.rules.round_leader(0, deal.dealer, deal.dealer)
        self._ask_for_pile(self.leader)

    @property
    def history(self) -> tuple[PlayedDeal, ...]:
        """Every deal begun, with its moves so far."""
        if self.deal is None:
            return ()
        return (*self._earlier, PlayedDeal(self.deal, tuple(self._picks), self.tricks, self.led))

    def view(self, seat: int) -> View:
        assert self.deal is not None, "no cards have been dealt"
        return View(
            seat,
            self.deal.dealer,
            self.leader,
            self.rules,
            self.scores,
            self.trump,
            self._piles[seat],
            self._hands[seat],
            self.moves if seat == self.turn and not self.choosing else (),  # type: ignore[arg-type]
            self.led,
            self.tricks,
            tuple(self._unplayed[1 - seat].values()),
            self._put_back[seat],
            self.trumps,
        )

    def copy(self) -> "State":
        twin = State.__new__(State)
        for name in self._SHARED:
            setattr(twin, name, getattr(self, name, None))
        if self.deal is not None:
            for name in self._BY_SEAT:
                setattr(twin, name, getattr(self, name).copy())
            twin._unplayed = [cards.copy() for cards in self._unplayed]
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> "State":
        return self.copy()

    def play(self, move: Move) -> None:
        """Make a move for the seat `turn`, or raise `IllegalMove` and change nothing."""
        if type(move) is Card:
            for card in self.moves:
                if card is move:  # several times faster than `in`, for an ordered enum
                    self._play_card(move)
                    return
        elif type(move) is int and move in self.moves:
            self._take_pile(move)
            return
        raise self._objection(move)

    def _ask_for_pile(self, seat: int) -> None:
        self.turn = seat
        self.choosing = True
        self.moves = tuple(self._piles[seat])

    def _take_pile(self, position: int) -> None:
        seat = self.turn
        self._hands[seat] = self._piles[seat][position]
        self._piles[seat] = self._piles[seat].without(position)
        self._picks[seat] += (position,)
        if seat == self.leader:
            self._ask_for_pile(1 - seat)
        else:
            self.turn = self.leader
            self.choosing = False
            self.moves = self._hands[self.leader]

    def _play_card(self, card: Card) -> None:
        seat, hands, led = self.turn, self._hands, self.led
        # Plain loops: on six cards, a comprehension's own call costs as much as its work.
        kept = []
        for held in hands[seat]:
            if held is not card:
                kept.append(held)
        hands[seat] = tuple(kept)
        del self._unplayed[seat][card.index]
        if led is None:
            self.led = card
            self.turn = follower = 1 - seat
            suit, following = card.suit, []
            for held in hands[follower]:
                if held.suit is suit:
                    following.append(held)
            self.moves = tuple(following) if following else hands[follower]
            return
        winner = seat if beats(card, led, self.trump) else 1 - seat
        self.tricks += (Trick(1 - seat, led, card, winner),)
        self.led = None
        first, second = self.scores
        self.scores = (first, second + 1) if winner else (first + 1, second)
        self.leader = self.turn = winner
        rules = self.rules
        if rules.finish == "trick" and self.scores[winner] >= rules.target:
            self._end(winner)
        elif len(self.tricks) % rules.tricks_per_pile:
            self.moves = hands[winner]
        else:
            self._end_round()

    def _end_round(self) -> None:
        assert self.deal is not None
        for seat in (0, 1):
            self._put_back[seat] = in_order(self._put_back[seat] + self._hands[seat])
        self._hands = [(), ()]
        next_round = len(self._picks[0])
        if next_round == PILES:
            self._end_deal()
            return
        if self.rules.changes_trump_before(next_round):
            self.trumps = self.deal.trumps
            self.trump = self.trumps[1]
        self.leader = self.rules.round_leader(next_round, self.deal.dealer, self.leader)
        self._ask_for_pile(self.leader)

    def _end_deal(self) -> None:
        first, second = self.scores
        reached = max(first, second) >= self.rules.target
        if reached and first != second:
            self._end(int(second > first))
        elif reached and self.rules.tie == "draw":
            self._end(None)
        else:
            self.moves = ()
            self.deal_number += 1
            if self._deals:
                self.start_deal(self._deals(self.deal_number))

    def _end(self, winner: int | None) -> None:
        self.over = True
        self.winner = winner
        self.moves = ()

    def _objection(self, move: object) -> IllegalMove:
        if not self.moves:
            return IllegalMove("the game is over" if self.over else "a deal is due")
        if self.choosing:
            left = " ".join(map(str, self.moves))
            return IllegalMove(f"chose pile {move!r}", f"the piles left are {left}")
        if not isinstance(move, Card):
            reason = f"played {move!r}, which is not a card"
        elif move in self._hands[self.turn]:
            reason = f"played {move}, but must follow suit to {self.led}"
        else:
            reason = f"played {move}, which is not in the hand"
        legal = format_cards(self.view(self.turn).legal)
        return IllegalMove(reason, f"the legal cards are {legal}")


def new_game(rules: Rules | None = None, seed: int | None = None) -> State:
    """Start a game that deals for itself. The same seed gives the same cards."""
    rules = rules_or_classic(rules)
    return State(rules, ShuffledDeals(rules, secrets.randbits(128) if seed is None else seed))
