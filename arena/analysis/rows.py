"""A run as flat rows, by game, deal or trick. docs/research.md explains each column."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from arena.game import PILES, format_cards
from arena.log.records import GameRecord, replay

Row = tuple[object, ...]

_GAME = "game pair variant bot_0 bot_1 version_0 version_1"


class Layout(NamedTuple):
    columns: list[str]
    """The columns after those that name the game."""
    rows_of: Callable[[GameRecord], Iterable[Row]]
    """A function that gives one game's rows. It may raise `BadGame`."""

    @property
    def heading(self) -> list[str]:
        return [*_GAME.split(), *self.columns]

    def rows(self, game: GameRecord) -> list[Row]:
        start = game.id, game.pair, game.variant, *game.players, *(game.versions or (None, None))
        return [(*start, *row) for row in self.rows_of(game)]


def _game(game: GameRecord) -> Iterator[Row]:
    points = 0.5 if game.winner is None else 1.0 - game.winner
    fault = (game.fault.seat, game.fault.kind) if game.fault else (None, None)
    yield len(game.deals), *game.score, game.winner, points, *fault, *game.cpu_ms


def _deals(game: GameRecord) -> Iterator[Row]:
    *_, (state, _) = replay(game)
    scores = [0, 0]
    for number, played in enumerate(state.history, 1):
        deal, won = played.deal, sum(trick.winner for trick in played.tricks)
        tricks = len(played.tricks) - won, won
        scores = [before + more for before, more in zip(scores, tricks, strict=True)]
        trumps = (*map(str, deal.trumps), None)[:2]
        is_whole = len(played.tricks) == game.rules.tricks_per_deal
        piles = map(format_cards, deal.piles[0] + deal.piles[1])
        yield number, deal.dealer, *trumps, *tricks, *scores, is_whole, *piles


def _tricks(game: GameRecord) -> Iterator[Row]:
    *_, (state, _) = replay(game)
    scores = [0, 0]
    for number, played in enumerate(state.history, 1):
        trick_numbers = itertools.count(1)
        rounds = zip(played.rounds(game.rules), *played.picks, strict=False)
        for round_number, (one, *piles) in enumerate(rounds, 1):
            hands = [list(own[at]) for own, at in zip(played.deal.piles, piles, strict=True)]
            for trick in one.tricks:
                scores[trick.winner] += 1
                place = number, round_number, next(trick_numbers), str(one.trump)
                play = trick.leader, str(trick.led), str(trick.followed), trick.winner
                yield *place, *piles, *map(format_cards, hands), *play, *scores
                for seat, hand in enumerate(hands):
                    hand.remove(trick.card_of(seat))


def _columns(text: str) -> list[str]:
    """Split a list of columns, in which a name that ends in _ stands for one for each seat."""
    return [
        name + seat for name in text.split() for seat in (("0", "1") if name[-1] == "_" else [""])
    ]


_PILES = [f"pile_{seat}_{at}" for seat in (0, 1) for at in range(PILES)]
LAYOUTS = {
    "game": Layout(_columns("deals score_ winner result_0 fault_seat fault_kind cpu_ms_"), _game),
    "deal": Layout(
        _columns("deal dealer trump second_trump tricks_ score_ finished") + _PILES, _deals
    ),
    "trick": Layout(
        _columns("deal round trick trump pile_ hand_ leader led followed winner score_"), _tricks
    ),
}
