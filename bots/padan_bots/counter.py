from math import comb

from arena import Card, View
from padan_bots.greedy import Greedy, worth


class Counter(Greedy):
    """Counts cards, and leads the one least likely to be beaten."""

    def lead(self, view: View) -> Card:
        voids = view.voids()
        possible = [card for card in view.unseen if card.suit not in voids]
        held = len(view.hand)

        def safe_hands(card: Card) -> int:
            """Count the hands that the other side may hold and that cannot beat `card`."""
            suited = [other for other in possible if other.suit == card.suit]
            higher = sum(other.rank > card.rank for other in suited)
            trumps = sum(other.suit == view.trump != card.suit for other in possible)
            others = len(possible) - len(suited)
            can_ruff = comb(others, held) - comb(others - trumps, held)
            return comb(len(possible) - higher, held) - can_ruff

        return max(view.legal, key=lambda card: (safe_hands(card), worth(card, view)))
