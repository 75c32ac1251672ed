"""What a game's tricks say of a bot's chance of winning: its credit, from 0 to 1."""

import math

from arena.log.records import GameRecord
from arena.ranking.forfeits import tested_deals

SOFTNESS = 1.5
"""The lead that earns a credit of 84%, as a multiple of the lead's usual spread."""


def credit(game: GameRecord, seat: int) -> float:
    """Return a seat's credit, which rises with its lead on a normal curve. A forfeit gets none."""
    if game.fault:
        return float(game.fault.seat != seat)
    rules = game.rules
    # Each trick adds about 1 to the variance of the lead.
    tricks = 2 * rules.target
    if rules.finish == "deal":
        tricks = rules.tricks_per_deal * (tested_deals(rules) + 1)
    lead = game.score[seat] - game.score[1 - seat]
    return math.erfc(-lead / SOFTNESS / math.sqrt(2 * tricks)) / 2
