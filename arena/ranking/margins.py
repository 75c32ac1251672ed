"""What each game adds to a bot's margin, so that no way of forfeiting pays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.game import PILES
from arena.ranking.intervals import Estimate, ratios


def margin_terms(
    games: NDArray[Any], seat: NDArray[Any], opponent: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return a bot's lead in tricks and the deals, for each game. The margin is their ratio.

    Only the deals that both games of a pair reached count.

    The rest of a forfeited deal goes to the other bot. That settles the margin of one match. But
    a bot could still shrink the matches that it loses by ending their games early, so each match
    keeps the weight that it would have had with every game played out.
    """
    per_deal = PILES * games["per_pile"]
    conceded = np.where(games["fault"] == seat, -games["conceded"], games["conceded"])
    first, second = (games[f"score{at}"] - games[f"unmatched{at}"] for at in (0, 1))
    lead = (first - second) * (1 - 2 * seat.astype(np.int8)) + conceded
    deals = (first + second + games["conceded"]) / per_deal
    if not conceded.any():
        return lead, deals
    match = opponent * (games["variant"].max() + 1) + games["variant"]

    def match_total(values: NDArray[Any]) -> Any:
        return np.bincount(match, values)[match]

    counted = match_total(deals)
    winners_pace = (per_deal + abs(match_total(lead) / counted)) / 2
    usual_deals = np.ceil(games["target"] / winners_pace)
    weight = match_total(np.where(conceded, np.maximum(deals, usual_deals), deals)) / counted
    return lead * weight, deals * weight


def match_margin(games: NDArray[Any], bot: int) -> Estimate | None:
    """Return a bot's margin as a leaderboard would, where all the games are against one other."""
    if not len(games):
        return None
    opponent = np.zeros(len(games), np.int32)
    terms = margin_terms(games, games["bot1"] == bot, opponent)
    return ratios(opponent, games["cluster"], *terms, 1)[0].interval()
