"""Choosing the games that get room on a page of bounded size. They are rows of `Results.games`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.ranking.results import FAULT_KINDS, NOBODY
from arena.report.packing import DEAL_BYTES

Rows = NDArray[Any]

_BYTES_AROUND_A_REPLAY = 20


def mirrors_of(games: Rows) -> Rows:
    """Return the row of each game's mirror (same cards, swapped seats), or `NOBODY`."""
    low, high = np.minimum(games["bot0"], games["bot1"]), np.maximum(games["bot0"], games["bot1"])
    order = np.lexsort((games["bot0"], high, low, games["cluster"]))
    one, other = order[:-1], order[1:]
    paired = games["cluster"][one] == games["cluster"][other]
    paired &= (games["bot0"][one] == games["bot1"][other]) & (
        games["bot1"][one] == games["bot0"][other]
    )
    mirrors = np.full(len(games), NOBODY)
    mirrors[one[paired]], mirrors[other[paired]] = other[paired], one[paired]
    return mirrors


def losers_of(games: Rows) -> Rows:
    """Return the bot that lost each game. In a draw it is the bot in seat 0."""
    return np.where(games["winner"] == 0, games["bot1"], games["bot0"]).astype(np.int64)


def fair_order(games: Rows, mirrors: Rows) -> Rows:
    """Return the rows in the order in which they get room on a page.

    First come one loss of each bot to each opponent, and one forfeit of each kind. Then the mirrors
    of those, then a second of each, and so on. Variants take turns, and the pairs lost most heavily
    come first.
    """
    loser = losers_of(games)
    winner = games["bot0"] + games["bot1"] - loser
    ending = np.where(games["winner"] == NOBODY, len(FAULT_KINDS), games["kind"]) + 1
    lead = (games["score0"] - games["score1"]).astype(np.int64)
    pair_lead = lead - np.where(mirrors == NOBODY, 0, lead[mirrors])
    losers_lead = np.where(games["winner"] == 0, -pair_lead, pair_lead)
    of_variant = _numbered([loser, winner, ending, games["variant"]], [losers_lead])
    turn = 2 * _numbered([loser, winner, ending], [of_variant, losers_lead])
    turn = np.where(mirrors == NOBODY, turn, np.minimum(turn, turn[mirrors] + 1))
    # Room may run out in the middle of a turn, so the bots take turns within it too.
    return np.lexsort((_numbered([turn, loser], [games["kind"] == NOBODY, losers_lead]), turn))


def _replay_bytes(games: Rows) -> Rows:
    """Return an upper bound on each packed game's size. The first on some cards pays for them."""
    tricks, per_pile = games["score0"] + games["score1"], games["per_pile"].astype(np.int64)
    deals = -(-tricks // (4 * per_pile)) + (games["fault"] != NOBODY)
    steps = 2 * (deals + tricks + tricks // per_pile) + 3
    _, firsts, clusters = np.unique(games["cluster"], return_index=True, return_inverse=True)
    most_deals = np.zeros(len(firsts), np.int64)
    np.maximum.at(most_deals, clusters, deals)
    sizes: Rows = steps + _BYTES_AROUND_A_REPLAY
    sizes[firsts] += DEAL_BYTES * most_deals
    return sizes


def first_that_fit(games: Rows, order: Rows, room: float) -> Rows:
    order = order[: max(int(room), 0) // _BYTES_AROUND_A_REPLAY]
    fitting: Rows = order[np.cumsum(_replay_bytes(games[order])) <= room]
    return fitting


def _numbered(groups: list[Rows], by: list[Rows]) -> Rows:
    """Number the rows from 0, in the order of `by`, among those that have the same `groups`."""
    order = np.lexsort([*groups, *by][::-1])
    starts = np.zeros(len(order), bool)
    for column in groups:
        starts[1:] |= column[order[1:]] != column[order[:-1]]
    places = np.arange(len(order))
    numbers = np.empty_like(places)
    numbers[order] = places - np.maximum.accumulate(places * starts)
    return numbers
