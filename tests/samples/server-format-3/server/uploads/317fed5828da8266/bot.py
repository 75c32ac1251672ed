from arena import Bot, beats


class Mine(Bot):
    def play_card(self, view):
        cards = sorted(view.legal, key=lambda card: (card.suit == view.trump, card.rank))
        winning = [card for card in cards if view.led and beats(card, view.led, view.trump)]
        return (winning or cards)[0] if view.led else cards[-1]
