"""A bot with a planted optimum, at which it is `counter`."""

PLANTED = """
from padan_bots.counter import Counter

class Planted(Counter):
    def __init__(self, weight=0.0, depth=1, fixed=None):
        self.slips = 1.5 * abs(weight - 0.7) + 0.2 * abs(depth - 3)

    def play_card(self, view):
        if self.rng.random() < self.slips:
            return self.rng.choice(view.legal)
        return super().play_card(view)
"""
PARAMS = "--param", "weight=0..1", "--param", "depth=1..4"
