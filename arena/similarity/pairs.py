"""Scores pairs of bots that may be copies, and gathers the evidence for each."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

from msgspec import Struct

from arena.catalog.code import Code
from arena.similarity.code_shapes import Place, Shape, passages
from arena.similarity.sample_play import Moves

_TELLING_RUNS = 60
"""So many matching runs, about six lines, count half as much as any larger number."""
_SAME_FILES, _SAME_PLAY = 0.8, 0.5
"""What each is worth on its own: two short bots, or two simple ones, can be alike by chance."""
_LEAST_CODE, _LEAST_PLAY, _LEAST_DEALS = 0.1, 0.25, 5


class Passage(Struct, frozen=True):
    """Where two bots' code matches. Each is a file and its lines, such as `bot.py:10-42`."""

    first: str
    second: str


class SimilarPair(Struct, frozen=True, kw_only=True):
    """Two bots that may be copies, with the evidence. docs/classes.md explains each field."""

    first: str
    second: str
    score: float
    """A number from 0 to 1 that orders the pairs. It is no probability."""
    same_files: bool
    shared_code: float
    """The share of the shorter bot's code, starter code aside, that the other has too."""
    starters: tuple[str, ...] = ()
    """Which of the two bots have no code but a starter's, and so none to share."""
    passages: tuple[Passage, ...]
    deals: int
    """How many deals both played to the end."""
    same_deals: int
    """In how many of those both made the same moves throughout."""
    others_alike: int
    """How many other bots play as much like either of them."""

    @property
    def code_evidence(self) -> str:
        """What their code shows, as a clause."""
        if len(self.starters) == 2:
            return "both have only a starter bot's code"
        if self.starters:
            return f"{self.starters[0]} has only a starter bot's code"
        if self.same_files:
            return "the files are the same"
        return f"{self.shared_code:.0%} of the shorter bot's own code matches"


def similar_pairs(
    codes: Sequence[Code],
    shapes: Mapping[str, Shape],
    starter: set[int],
    plays: Mapping[str, Mapping[int, Moves]],
) -> list[SimilarPair]:
    """Return the pairs that are alike, the likeliest first. `shapes` and `plays` are by name."""
    runs = {name: set(shape.runs) - starter for name, shape in shapes.items()}
    holders = Counter(run for own in runs.values() for run in own)
    alike = {
        name: {other: _alike(own, plays[other]) for other in plays} for name, own in plays.items()
    }
    pairs = []
    for one, other in combinations(sorted(codes, key=lambda code: code.is_reference), 2):
        if one.is_reference:
            continue
        first, second = one.name, other.name
        shared = runs[first] & runs[second]
        share = len(shared) / max(1, min(len(runs[first]), len(runs[second])))
        # What many students wrote is an idiom; but many may have pasted a reference bot.
        weight = (
            len(shared) if other.is_reference else sum((holders[run] - 1) ** -0.5 for run in shared)
        )
        by_code = share * weight / (weight + _TELLING_RUNS)
        starters = tuple(name for name in (first, second) if shapes[name].runs and not runs[name])
        same_files = _files_of(one) == _files_of(other) and not starters
        by_code = max(by_code, _SAME_FILES * same_files)
        by_play = alike[first][second]
        if by_code < _LEAST_CODE and by_play < _LEAST_PLAY:
            continue
        others = sum(
            max(alike[first][name], alike[second][name]) >= max(by_play, _LEAST_PLAY)
            for name in plays.keys() - {first, second}
        )
        same_deals, deals = _same_deals(plays[first], plays[second])
        found = passages(shapes[first], shapes[second], shared)
        pair = SimilarPair(
            first=first,
            second=second,
            score=round(1 - (1 - by_code) * (1 - _SAME_PLAY * by_play / math.sqrt(1 + others)), 3),
            same_files=same_files,
            shared_code=round(share, 3),
            starters=starters,
            passages=tuple(Passage(*map(_place_text, places)) for places in found),
            deals=deals,
            same_deals=same_deals,
            others_alike=others,
        )
        pairs.append(pair)
    return sorted(pairs, key=lambda pair: -pair.score)


def _files_of(code: Code) -> str:
    return code.provenance.fingerprint or code.digest or code.label


def _same_deals(own: Mapping[int, Moves], other: Mapping[int, Moves]) -> tuple[int, int]:
    both = own.keys() & other.keys()
    return sum(own[deal] == other[deal] for deal in both), len(both)


def _alike(own: Mapping[int, Moves], other: Mapping[int, Moves]) -> float:
    same, deals = _same_deals(own, other)
    return same / max(deals, _LEAST_DEALS)


def _place_text(place: Place) -> str:
    return f"{place.file}:{place.first_line}-{place.last_line}"
