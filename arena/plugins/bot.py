"""The class that a Python bot extends."""

import random
from typing import Self

from arena.game import Card, View
from arena.limits import Limits


class Bot:
    """A player. Each game gets a new instance, built with the config's `options`.

    >>> class Lowball(Bot):
    ...     def play_card(self, view):
    ...         return min(view.legal, key=lambda card: card.rank)
    """

    rng: random.Random
    """The bot's random generator, ready before `__init__`. Use only this, and games repeat."""

    limits: Limits = Limits()
    """The limits that the bot plays under. They are ready before `__init__`."""

    def __new__(cls, *args: object, **kwargs: object) -> Self:
        bot = super().__new__(cls)
        # A helper bot that is built in mid-game draws on the global generator, which is seeded too.
        seed = Bot._next_seed
        bot.rng = random.Random(random.getrandbits(64) if seed is None else seed)
        return bot

    # Set by the arena before it builds a bot, so that a subclass need not call super().__init__.
    _next_seed: int | None = None

    def __init__(self) -> None:
        """Take no options. A subclass that has some declares them as keyword arguments."""

    def choose_pile(self, view: View) -> int:
        """Return the position of the pile to play next: a key of `view.piles`."""
        return min(view.piles)

    def play_card(self, view: View) -> Card:
        """Return the card to play: one of `view.legal`."""
        raise NotImplementedError(f"{type(self).__name__} must define play_card(self, view)")

    def game_over(self, view: View) -> None:
        """Look at the final position. It is not called if the game was forfeited."""
