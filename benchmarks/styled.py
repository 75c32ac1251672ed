"""A bot with many ordinary ways to play. Each `style` is one student's ideas."""

import random

from arena import Bot, beats


class Styled(Bot):
    def __init__(self, style=0):
        rng = random.Random(f"style {style}")
        self.lead_weights = (
            rng.choice([1, 1, 1, 0.3, -1]),  # a high card
            rng.choice([15, 15, 6, 0, -15]),  # a trump
            rng.choice([0, 0, 10, 25]),  # a card that nothing unseen beats in its suit
        )
        self.pile_weights = rng.choice([(0, 0), (0, 0), (1, 0), (1, 4), (0, 1)])
        self.saves_piles = rng.random() < 0.5
        self.overtakes = rng.random() < 0.2
        self.carelessness = rng.choice([0, 0, 0, 0, 0.02, 0.08, 0.2, 0.6])

    def choose_pile(self, view):
        high, trump = self.pile_weights
        way = -1 if self.saves_piles and view.leader != view.seat else 1

        def worth(pile):
            cards = view.piles[pile]
            return way * sum(high * card.rank + trump * (card.suit == view.trump) for card in cards)

        return max(view.piles, key=worth)

    def play_card(self, view):
        if self.carelessness and self.rng.random() < self.carelessness:
            return self.rng.choice(view.legal)
        if view.led is None:
            return max(view.legal, key=lambda card: self.lead_worth(card, view))
        cheapest_first = sorted(view.legal, key=lambda card: (card.suit == view.trump, card.rank))
        winning = [card for card in cheapest_first if beats(card, view.led, view.trump)]
        return winning[-self.overtakes] if winning else cheapest_first[0]

    def lead_worth(self, card, view):
        high, trump, master = self.lead_weights
        worth = high * card.rank + trump * (card.suit == view.trump)
        if master and not any(
            one.suit == card.suit and one.rank > card.rank for one in view.unseen
        ):
            return worth + master
        return worth
