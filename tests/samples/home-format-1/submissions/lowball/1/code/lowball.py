from arena import Bot, Card, View


class Lowball(Bot):
    """Plays its lowest card."""

    def play_card(self, view: View) -> Card:
        return min(view.legal, key=lambda card: card.rank)
