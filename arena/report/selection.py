"""Which games a page of bounded size lists, and which of them it can replay."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

from arena.log.records import GameRecord

_BYTES_PER_TRICK, _BYTES_PER_DEAL = 45, 390
"""Upper estimates of a replay's size."""


class Entry(NamedTuple):
    """What is kept of every game."""

    id: int
    variant: str
    pair: int
    players: tuple[str, str]
    score: tuple[int, int]
    winner: int | None
    fault: str
    replay_bytes: int

    @classmethod
    def of(cls, game: GameRecord) -> "Entry":
        size = _BYTES_PER_TRICK * sum(game.score) + _BYTES_PER_DEAL * len(game.deals)
        size += len(game.fault.detail) * 2 if game.fault else 0
        kind = game.fault.kind if game.fault else ""
        return cls(
            game.id, game.variant, game.pair, game.players, game.score, game.winner, kind, size
        )

    @property
    def culprit(self) -> str:
        """The loser, who in a forfeited game is the bot at fault."""
        return self.players[self.winner == 0]

    @property
    def match(self) -> tuple[str, ...]:
        return self.variant, *sorted(self.players)


Pair = list[Entry]


def choose_replays(entries: Iterable[Entry], budget: int) -> list[int]:
    """Ids in order of priority, in whole pairs. Forfeits, the most lopsided pairs and a sample
    of every match take turns, so that none of the three crowds out the others."""
    by_cards: defaultdict[tuple[object, ...], Pair] = defaultdict(list)
    for entry in sorted(entries):
        by_cards[entry.match, entry.pair].append(entry)
    pairs = list(by_cards.values())
    clean = [pair for pair in pairs if not any(entry.fault for entry in pair)]
    forfeits = _interleaved((_culprit(pair), pair) for pair in pairs if _culprit(pair))
    lopsided = sorted(clean, key=_lead, reverse=True)
    sample = _interleaved((pair[0].match, pair) for pair in clean)
    chosen: dict[int, None] = {}
    for pair in _in_turns([forfeits, forfeits, lopsided, sample]):
        size = sum(entry.replay_bytes for entry in pair)
        if pair[0].id not in chosen and size <= budget:
            budget -= size
            chosen |= dict.fromkeys(entry.id for entry in pair)
    return list(chosen)


def _culprit(pair: Pair) -> tuple[str, str] | None:
    return next(((entry.culprit, entry.fault) for entry in pair if entry.fault), None)


def _lead(pair: Pair) -> int:
    """The trick difference between the two bots over both games."""
    bot = pair[0].players[0]
    return abs(sum((e.score[0] - e.score[1]) * (1 if e.players[0] == bot else -1) for e in pair))


def _interleaved(keyed: Iterable[tuple[object, Pair]]) -> Iterator[Pair]:
    """The first of each key, then the second of each, and so on."""
    seen: defaultdict[object, int] = defaultdict(int)
    ranked = []
    for key, pair in keyed:
        seen[key] += 1
        ranked.append((seen[key], pair))
    return (pair for _, pair in sorted(ranked))


def _in_turns(queues: list[Iterable[Pair]]) -> Iterator[Pair]:
    return filter(None, chain.from_iterable(zip_longest(*queues)))
