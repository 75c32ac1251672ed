"""The rules of Padan. No I/O, and no calls to a bot."""

from arena.game.cards import PACK, Card, Cards, Suit, beats, format_cards, parse_cards
from arena.game.dealing import PILE_SIZE, PILES, Deal, ShuffledDeals, derive_seed
from arena.game.position_text import format_position, parse_position
from arena.game.rules import Rules, Variant
from arena.game.sampling import sample_state
from arena.game.state import IllegalMove, Move, PlayedDeal, State, new_game
from arena.game.view import Piles, Trick, View

__all__ = [
    "PACK",
    "PILES",
    "PILE_SIZE",
    "Card",
    "Cards",
    "Deal",
    "IllegalMove",
    "Move",
    "Piles",
    "PlayedDeal",
    "Rules",
    "ShuffledDeals",
    "State",
    "Suit",
    "Trick",
    "Variant",
    "View",
    "beats",
    "derive_seed",
    "format_cards",
    "format_position",
    "new_game",
    "parse_cards",
    "parse_position",
    "sample_state",
]
