"""Checks that every game of a log can have been played, and that the games fit together."""

import time
from pathlib import Path

from arena.game import (
    Rules,
)
from arena.log.reading import GameLog
from arena.log.records import BadGame, GameRecord, replay


def verify_run(folder: Path) -> int:
    """Check every game and return their number. Raises `DamagedLog` at the first bad line."""
    log = GameLog(folder)
    variants: dict[str, Rules] = {}
    cards: dict[tuple[str, int], list[int]] = {}
    seatings: set[int] = set()
    for game in log:
        sound(game, log)
        if variants.setdefault(game.variant, game.rules) != game.rules:
            raise log.damage(f"game {game.id} has other rules than earlier '{game.variant}' games")
        dealt = [hash((deal.dealer, deal.trumps, deal.piles)) for deal in game.deals]
        known = cards.setdefault((game.variant, game.pair), dealt)
        if known[: len(dealt)] != dealt[: len(known)]:
            raise log.damage(f"game {game.id} has other cards than earlier games of its pair")
        known += dealt[len(known) :]
        if (seating := hash((game.variant, game.pair, game.players))) in seatings:
            raise log.damage(f"game {game.id} repeats an earlier game's cards and seats")
        seatings.add(seating)
    if log.torn and not _is_being_written(log):
        raise log.damage("the last line is cut short")
    return len(seatings)


def _is_being_written(log: GameLog) -> bool:
    time.sleep(0.1)
    return any(True for _ in GameLog(log.path, log.bookmark).read_on())


def sound(game: GameRecord, log: GameLog) -> GameRecord:
    """Return the game just read from `log`. Raises unless the rules can have produced it."""
    try:
        for _ in replay(game):
            pass
    except BadGame as error:
        raise log.damage(f"game {game.id}: {error}") from None
    return game
