from arena import Bot


class Mine(Bot):
    def play_card(self, view):
        print("here")
        return view.legal[0]
