from arena import Bot, Card, View, beats


class Greedy(Bot):
    """Leads its highest card, trumps first, and wins as cheaply as it can."""

    def play_card(self, view: View) -> Card:
        if view.led is None:
            return self.lead(view)
        winners = [card for card in view.legal if beats(card, view.led, view.trump)]
        return min(winners or view.legal, key=lambda card: worth(card, view))

    def lead(self, view: View) -> Card:
        return max(view.legal, key=lambda card: worth(card, view))


def worth(card: Card, view: View) -> tuple[bool, int]:
    return card.suit == view.trump, card.rank
