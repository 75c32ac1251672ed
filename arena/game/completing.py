"""Completes a few facts about a decision into a whole view that the rules can have produced."""

import random
from collections import Counter

from msgspec import Struct

from arena.game.cards import PACK, Card, Cards, Suit, in_order
from arena.game.dealing import PILE_SIZE, PILES
from arena.game.rounds import rounds_of
from arena.game.rules import Rules
from arena.game.sampling import sample_state
from arena.game.state import IllegalMove
from arena.game.view import Piles, Trick, View

_ATTEMPTS = 400


class Facts(Struct, frozen=True, kw_only=True):
    """What a position's text states, under its keys. None is for what it leaves out."""

    rules: Rules
    trump: tuple[Suit, ...] = ()
    hand: Cards | None = None
    led: Card | None = None
    piles: dict[int, Cards] | None = None
    tricks: Cards | None = None
    back: Cards = ()
    unseen: Cards = ()
    round: int | None = None
    seat: int = 0
    dealer: int | None = None
    score: tuple[int, int] | None = None

    @property
    def is_choosing(self) -> bool:
        return self.hand is None and self.led is None

    @property
    def cards(self) -> list[Card]:
        groups = (self.hand, self.tricks, self.back, self.unseen, *(self.piles or {}).values())
        return [card for group in groups for card in group or ()] + [*filter(None, [self.led])]


def complete(facts: Facts) -> View:
    """Return a view that fits the facts. Raises `ValueError` if no game can reach one."""
    for card, times in Counter(facts.cards).items():
        if times > 1:
            raise ValueError(f"{card} is named twice. Remove one.")
    for cards in (facts.hand or (), *(facts.piles or {}).values()):
        if len(cards) > PILE_SIZE:
            raise ValueError(f"A hand or a pile has at most {PILE_SIZE} cards.")
    if len(facts.trump) == 2 and not facts.rules.trump_change:
        raise ValueError("There is a second trump only with trump_change=true.")
    tricks, objections = _tricks_played(facts), Counter[str]()
    for attempt in range(_ATTEMPTS):
        try:
            return _Attempt(facts, tricks, random.Random(attempt)).view()
        except _Impossible as error:
            objections[str(error)] += 1
    raise ValueError(f"That position cannot arise: {objections.most_common(1)[0][0]}.")


def _tricks_played(facts: Facts) -> int:
    """Choose how many tricks this deal has had: the fewest that add least to the hand."""
    rules, hand, piles = facts.rules, facts.hand, facts.piles
    size, every = rules.tricks_per_pile, range(rules.tricks_per_deal)
    fitting = {
        "hand": [n for n in every if len(hand or ()) <= PILE_SIZE - n % size],
        "back": [n for n in every if len(facts.back) <= n // size * (PILE_SIZE - size)],
        "trump": [n for n in every if len(facts.trump) < 2 or n // size >= 2],
    }
    if facts.is_choosing:
        fitting["hand"] = list(every[::size])
    if piles is not None:
        taken = PILES - len(piles) - (not facts.is_choosing)
        fitting["piles"] = [n for n in every if n // size == taken]
    if facts.round:
        fitting["round"] = [n for n in every if n // size == facts.round - 1]
    if facts.tricks is not None:
        fitting["tricks"] = [n for n in every if 2 * n == len(facts.tricks)]
    if facts.score:
        fitting["score"] = [sum(facts.score) % len(every)]
    if not (possible := set(every).intersection(*fitting.values())):
        raise ValueError(_disagreement(fitting, len(every)))
    return min(possible, key=lambda n: (-(n % size) if hand else 0, n))


def _disagreement(fitting: dict[str, list[int]], per_deal: int) -> str:
    def said(key: str) -> str:
        numbers = fitting[key]
        return f"`{key}` needs {', '.join(map(str, numbers))}"

    for key, numbers in fitting.items():
        if not numbers:
            return f"`{key}` fits no point of a deal. Count its cards, and the piles that are left."
    telling = [key for key, numbers in fitting.items() if len(numbers) < per_deal]
    return (
        "The position disagrees on how many tricks of this deal have been played: "
        f"{'; '.join(map(said, telling))}. Change or remove one of them."
    )


class _Impossible(Exception):
    """The facts cannot be completed with these random choices."""


class _Attempt:
    def __init__(self, facts: Facts, tricks: int, rng: random.Random) -> None:
        self._facts, self._count, self._rng, self._rules = facts, tricks, rng, facts.rules
        self._round, self._in_round = divmod(tricks, facts.rules.tricks_per_pile)
        self._free = [card for card in PACK if card not in set(facts.cards)]
        rng.shuffle(self._free)
        self._dealer = rng.randrange(2) if facts.dealer is None else facts.dealer
        suits = [suit for suit in reversed(Suit) if suit not in facts.trump]
        if facts.tricks:  # they may fit only some trumps
            rng.shuffle(suits)
        self._trumps = facts.trump or (suits.pop(0),)
        if self._rules.trump_change and self._round >= 2 and len(self._trumps) == 1:
            self._trumps = (suits[0], *self._trumps)

    def view(self) -> View:
        facts, rules, seat = self._facts, self._rules, self._facts.seat
        hand = self._hand()
        tricks, leader = self._tricks()
        if not facts.is_choosing and (leader == seat) != (facts.led is None):
            raise _Impossible(
                "the other seat leads this trick, so give `led`"
                if facts.led is None
                else "this seat leads this trick, so there is no `led`"
            )
        left = range(self._round + (not facts.is_choosing), PILES)
        given = dict.fromkeys(left, ()) if facts.piles is None else facts.piles
        piles = Piles({at: self._filled(cards, PILE_SIZE) for at, cards in given.items()})
        put_back = self._put_back(tricks)
        following = tuple(card for card in hand if facts.led and card.suit is facts.led.suit)
        view = View(
            seat=seat,
            dealer=self._dealer,
            leader=leader,
            rules=rules,
            scores=self._scores(tricks),
            trump=self._trumps[-1],
            piles=piles,
            hand=hand,
            legal=following or hand,
            led=facts.led,
            tricks=tricks,
            unseen=in_order([*facts.unseen, *self._free]),
            put_back=put_back,
            trumps=self._trumps,
        )
        self._require_sound(view)
        return view

    def _hand(self) -> Cards:
        """Fill up the hand with the cards that change least: low ones, of no suit that counts."""
        facts = self._facts
        if facts.is_choosing:
            return ()
        counting = {self._trumps[-1], facts.led and facts.led.suit}
        counting |= {
            card.suit for card in (facts.tricks or ())[2 * (self._count - self._in_round) :]
        }
        order = sorted(self._free, key=lambda card: (card.suit in counting, card.rank, card))
        return self._filled(facts.hand or (), PILE_SIZE - self._in_round, facts.hand and order)

    def _tricks(self) -> tuple[tuple[Trick, ...], int]:
        """Return the deal's tricks, as given or made up, and the leader of the next."""
        cards = list(self._facts.tricks or ())
        deal = self._rules, self._dealer, self._trumps
        for winner in self._winners() if self._facts.tricks is None else ():
            *_, last = rounds_of(*deal, cards)
            cards += sorted(self._two_of_a_suit(), reverse=winner == last.next_leader)
        rounds = list(rounds_of(*deal, cards))
        return tuple(trick for one in rounds for trick in one.tricks), rounds[-1].next_leader

    def _winners(self) -> list[int]:
        """Choose who took the tricks that are made up, as evenly as the score allows."""
        count, (first, second) = self._count, self._facts.score or (self._count, self._count)
        least = count - first
        if self._facts.score and self._rules.finish == "deal":  # or the game would have ended
            least = max(least, second - self._rules.target + 1)
            second = min(second, count - first + self._rules.target - 1)
        won = min(max(count // 2 + self._rng.randrange(2), least), second, count)
        return self._rng.sample([1] * won + [0] * (count - won), count)

    def _two_of_a_suit(self) -> Cards:
        """Take two free cards, of one suit if possible, so that their trick shows no void."""
        for first in self._free:
            if others := [card for card in self._free if card.suit is first.suit][1:]:
                return self._filled((), 2, [first, others[0]])
        return self._filled((), 2)

    def _put_back(self, tricks: tuple[Trick, ...]) -> Cards:
        seat, size = self._facts.seat, self._rules.tricks_per_pile
        cards, spare = list(self._facts.back), PILE_SIZE - size
        if cards:
            return self._filled(tuple(cards), self._round * spare)
        for index in range(self._round):
            own = [one for one in tricks[index * size : (index + 1) * size] if one.leader != seat]
            voids = {one.led.suit for one in own if one.followed.suit is not one.led.suit}
            cards += self._filled((), spare, [one for one in self._free if one.suit not in voids])
        return in_order(cards)

    def _scores(self, tricks: tuple[Trick, ...]) -> tuple[int, int]:
        won = sum(trick.winner for trick in tricks)
        scores = self._facts.score or (len(tricks) - won, won)
        before = scores[0] - len(tricks) + won, scores[1] - won
        if min(before) < 0:
            raise _Impossible("`score` must include the tricks of this deal")
        rules = self._rules
        has_ended = max(before) >= rules.target and (before[0] != before[1] or rules.tie == "draw")
        if has_ended or (rules.finish == "trick" and max(scores) >= rules.target):
            raise _Impossible("the game would have ended by that score")
        return scores

    def _filled(self, cards: Cards, size: int, order: "list[Card] | Cards | None" = None) -> Cards:
        more = (order or self._free)[: size - len(cards)]
        if len(cards) + len(more) != size:
            raise _Impossible("too many cards are named")
        self._free = [card for card in self._free if card not in more]
        return in_order([*cards, *more])

    def _require_sound(self, view: View) -> None:
        """Raise unless the rules themselves can play the deal up to the view."""
        try:
            if sample_state(view, self._rng).view(view.seat) == view:
                return
        except IllegalMove as error:
            raise _Impossible(f"a seat {error.reason}") from None
        except (ValueError, IndexError):
            pass
        raise _Impossible("a seat has a suit that it failed to follow, or too many cards")
