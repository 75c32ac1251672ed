"""One round of a Swiss system, as a matching of least cost."""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations

import networkx

Edge = tuple[int, int]
"""Two places in the order, the earlier first. With an odd number of bots, the last is the bye."""

# Opponents are first looked for this near in the order, which is far faster in a large field.
_NEIGHBOURS = 24
_ATTEMPTS = 30


def best_pairs(
    order: Sequence[str],
    scores: Mapping[str, int],
    met: Mapping[str, Collection[str]],
    may_rest: Collection[str],
    rounds_left: int,
) -> list[tuple[str, str]]:
    """Pair bots of close scores, then neighbours in `order`.

    It is empty if that needs a rematch.
    """
    bye, lowest = len(order), min(scores.values())
    size = bye + bye % 2
    gaps = {
        (a, b): scores[order[a]] - scores[order[b]]
        for a, b in combinations(range(bye), 2)
        if order[b] not in met[order[a]]
    }
    for at, name in enumerate(order if size > bye else ()):
        if name in may_rest:  # it goes to the lowest score that can have it, whatever that costs
            gaps[at, bye] = (scores[name] - lowest) * size * (max(scores.values()) + 1)
    costs = {(a, b): gap**2 * size**3 + (b - a) ** 2 for (a, b), gap in gaps.items()}
    pairs = _leaving_room(costs, size, rounds_left)
    return [(order[a], order[b]) for a, b in pairs if b < bye]


def _leaving_room(costs: dict[Edge, int], size: int, rounds_left: int) -> list[Edge]:
    """Return the cheapest pairs that still let the later rounds be paired without a rematch."""
    near = {(a, b): cost for (a, b), cost in costs.items() if b - a <= _NEIGHBOURS or b == size - 1}
    best = _cheapest(near, size) or _cheapest(costs, size)
    unmet = 2 * len(costs) // size
    if not best or rounds_left == 1 or unmet - (rounds_left - 1) >= size // 2:
        return best

    def choices() -> Iterator[list[Edge]]:
        yield best
        for unwanted in reversed(best):
            yield _cheapest({edge: one for edge, one in costs.items() if edge != unwanted}, size)

    for pairs in filter(None, choices()):
        if _further_rounds(costs.keys() - pairs, size, rounds_left - 1):
            return pairs
    # The round before was chosen because this very search succeeded.
    rounds = _further_rounds(set(costs), size, rounds_left)
    return min(rounds, key=lambda pairs: sum(map(costs.__getitem__, pairs)), default=best)


def _further_rounds(edges: set[Edge], size: int, wanted: int) -> list[list[Edge]]:
    """Return that many rounds with no rematch, if a short search finds them."""
    rng = random.Random(0)
    for _ in range(_ATTEMPTS):
        left, rounds = set(edges), []
        while pairs := _cheapest({edge: rng.randrange(1000) for edge in sorted(left)}, size):
            left -= set(pairs)
            rounds.append(pairs)
            if len(rounds) == wanted:
                return rounds
    return []


def _cheapest(costs: Mapping[Edge, int], size: int) -> list[Edge]:
    """Return the pairs of least cost, or none if they cannot pair everyone."""
    graph = networkx.Graph()
    graph.add_weighted_edges_from((*edge, -cost) for edge, cost in costs.items())
    pairs = networkx.max_weight_matching(graph, maxcardinality=True)
    return sorted((min(pair), max(pair)) for pair in pairs) if 2 * len(pairs) == size else []
