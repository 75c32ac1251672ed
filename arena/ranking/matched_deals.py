"""Finds the deals that both games of a pair reached.

A margin counts only those: their luck cancels.
"""

from collections.abc import Iterable, Iterator, Sequence

from arena.game import Rules, parse_cards
from arena.game.rounds import rounds_of
from arena.log.records import DealRecord, GameRecord

Tricks = tuple[int, int]


def pairs_of(games: Iterable[GameRecord]) -> Iterator[tuple[GameRecord, GameRecord]]:
    """Yield the games in mirrored pairs. One whose mirror is not there is passed over."""
    waiting: dict[tuple[str, int, tuple[str, ...]], GameRecord] = {}
    for game in games:
        if mirror := waiting.pop((game.variant, game.pair, game.players[::-1]), None):
            yield mirror, game
        else:
            waiting[game.variant, game.pair, game.players] = game


def unmatched_tricks(deals: Sequence[DealRecord], mirrors_deals: int, rules: Rules) -> Tricks:
    """Count each seat's tricks in the deals of a game that its mirror did not begin."""
    taken = [0, 0]
    try:
        for deal in deals[mirrors_deals:]:
            cards = parse_cards(" ".join([played.cards for played in deal.rounds]))
            for played in rounds_of(rules, deal.dealer, deal.trumps, cards):
                for trick in played.tricks:
                    taken[trick.winner] += 1
    except (ValueError, IndexError):  # `arena verify` names it
        return 0, 0
    return taken[0], taken[1]
