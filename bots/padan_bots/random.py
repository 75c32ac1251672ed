from arena import Bot, Card, View


class Random(Bot):
    """Takes any pile and plays any legal card."""

    def choose_pile(self, view: View) -> int:
        return self.rng.choice(tuple(view.piles))

    def play_card(self, view: View) -> Card:
        return self.rng.choice(view.legal)
