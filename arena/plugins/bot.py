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
    """Draw every random choice from this, and games repeat. It is ready before `__init__`."""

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
        """Takes no options; a subclass that has some declares them as keyword arguments."""

    def choose_pile(self, view: View) -> int:
        """The position of the pile to play next: a key of `view.piles`."""
        return min(view.piles)

    def play_card(self, view: View) -> Card:
        """One of `view.legal`."""
        raise NotImplementedError(f"{type(self).__name__} must define play_card(self, view)")

    def game_over(self, view: View) -> None:
        """Called with the final position, unless the game was forfeited."""
