from arena import Bot


class Mine(Bot):
    def play_card(self, view):
        return view.legal[0]
