"""A margin counts only the deals that both games of a pair reached: their card luck cancels."""

from collections.abc import Iterable, Iterator, Sequence

from arena.game import Rules, beats, parse_cards
from arena.log.records import DealRecord, GameRecord

Tricks = tuple[int, int]
"""By seat."""


def pairs_of(games: Iterable[GameRecord]) -> Iterator[tuple[GameRecord, GameRecord]]:
    """A game whose mirror is not there is passed over."""
    waiting: dict[tuple[str, int, tuple[str, ...]], GameRecord] = {}
    for game in games:
        if mirror := waiting.pop((game.variant, game.pair, game.players[::-1]), None):
            yield mirror, game
        else:
            waiting[game.variant, game.pair, game.players] = game


def unmatched_tricks(deals: Sequence[DealRecord], mirrors_deals: int, rules: Rules) -> Tricks:
    """Those of a game's deals that its mirror did not begin.

    A log has no score for a deal, and replaying these through a `State` would be most of the work
    of a leaderboard.
    """
    taken = [0, 0]
    try:
        for deal in deals[mirrors_deals:]:
            leader, trump = int(deal.dealer), deal.trumps[0]
            for index, played in enumerate(deal.rounds):
                trump = deal.trumps[1] if rules.changes_trump_before(index) else trump
                leader = rules.round_leader(index, deal.dealer, leader)
                cards = parse_cards(played.cards)
                # A forfeit may leave a lead with no reply.
                for led, followed in zip(cards[::2], cards[1::2], strict=False):
                    leader ^= beats(followed, led, trump)
                    taken[leader] += 1
    except (ValueError, IndexError):  # `arena verify` names it
        return 0, 0
    return taken[0], taken[1]
