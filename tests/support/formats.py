"""Playing a format against made-up results."""

import math
import random

from arena import MatchResult, Pairing


def bots(count):
    return [f"b{number:03}" for number in range(1, count + 1)]


def played(format, result):
    """Its rounds, where `result(first, second, games)` gives the rest of each `MatchResult`."""
    rounds = []
    while pairings := [Pairing(*pairing) for pairing in format.next_round(rounds)]:
        sized = [(first, second, games or format.stage.games) for first, second, games in pairings]
        rounds.append([MatchResult(*one[:2], *result(*one)) for one in sized])
    return rounds


def higher_seed_wins(first, second, games):
    return (games, 0) if first < second else (0, games)


def by_chance(skills, seed=0):
    """`skills` are in logits."""
    rng = random.Random(seed)

    def result(first, second, games):
        chance = 1 / (1 + math.exp(skills[second] - skills[first]))
        wins = sum(rng.random() < chance for _ in range(games))
        return wins, games - wins

    return result
