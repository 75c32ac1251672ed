"""What a forfeit costs in tricks. It is a lost game everywhere, and giving up never pays.

A leaderboard's margin describes play, so it charges only the rest of the deal. A tie-break and a
verdict decide something, so they charge at least as much as playing on could have cost.
"""

import math

from arena.game import Rules
from arena.log.records import GameRecord


def conceded_tricks(game: GameRecord) -> int:
    """Return the tricks that a margin gives the other bot: those left in a forfeited deal."""
    if game.fault is None:
        return 0
    rules, (first, second) = game.rules, game.score
    played = (first + second) % rules.tricks_per_deal
    at_an_end = rules.finish == "trick" or (
        played == 0 and (first != second or rules.tie == "draw")
    )
    return 0 if at_an_end and max(first, second) >= rules.target else rules.tricks_per_deal - played


def tie_break_lead(game: GameRecord, seat: int) -> int:
    """Return a seat's lead in tricks, in which a forfeit is worse than any game can end."""
    if game.fault is None:
        return game.score[seat] - game.score[1 - seat]
    worst = game.rules.target + game.rules.tricks_per_deal
    return -worst if game.fault.seat == seat else worst


def tested_margin(game: GameRecord, seat: int) -> float:
    """Return a seat's lead a deal for a verdict, in which a forfeit loses every trick."""
    per_deal = game.rules.tricks_per_deal
    if game.fault:
        return -per_deal if game.fault.seat == seat else per_deal
    return per_deal * (game.score[seat] - game.score[1 - seat]) / max(sum(game.score), 1)


def tested_deals(rules: Rules) -> int:
    """Return for how many deals a verdict counts a forfeit: those of a close game."""
    return math.ceil(2 * rules.target / rules.tricks_per_deal)
