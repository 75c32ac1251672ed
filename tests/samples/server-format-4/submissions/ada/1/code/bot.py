from arena import Bot


class Mine(Bot):
    def __init__(self, depth):
        print("depth", depth)

    def play_card(self, view):
        return view.legal[0]
