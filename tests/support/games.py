"""Games made without the runner."""

import itertools
import json
import random

import msgspec

from arena import Rules, new_game
from arena.game.rules import FINISHES, PILE_LEADS, TIES, TRICKS_PER_PILE
from arena.log.records import DealRecord

EVERY_COMBINATION = [
    Rules(target, *options)
    for target in (1, 14)
    for options in itertools.product((False, True), PILE_LEADS, FINISHES, TIES, TRICKS_PER_PILE)
]


def random_walk(rules, seed, choices=None):
    """The state before each move of a game of random moves, and at its end."""
    state, rng = new_game(rules, seed), random.Random(seed if choices is None else choices)
    while not state.over:
        yield state
        state.play(rng.choice(state.moves))
    yield state


def played(seed=0, rules=None, moves=None, choices=None, **changes):
    """A log line, as a dict, of a game that follows the rules, or of its first `moves`."""
    rules = rules or Rules()
    *_, state = itertools.islice(
        random_walk(rules, seed, choices), None if moves is None else moves + 1
    )
    game = {
        "format": 1,
        "id": seed,
        "pair": seed,
        "variant": "classic",
        "rules": rules,
        "players": ["a", "b"],
        "deals": [DealRecord.of(deal, rules) for deal in state.history],
        "score": state.scores,
        "winner": state.winner,
        "fault": None,
        "cpu_ms": [1.0, 2.0],
    }
    return json.loads(msgspec.json.encode(game)) | changes


def forfeited(seed, moves, detail="it broke", kind="crash", rules=None, in_turn=True, **changes):
    """A game that ends with a fault in place of the move after `moves`."""
    *_, state = itertools.islice(random_walk(rules or Rules(), seed), moves + 1)
    seat = state.turn if in_turn else 1 - state.turn
    fault = {"seat": seat, "kind": kind, "detail": detail}
    return played(seed, rules, moves, fault=fault, winner=1 - seat) | changes


def round_robin(names, games, stock):
    """Each match has `games` of each variant, which `stock` maps to a list of games to draw on.

    Every pair has a number of its own, as on fresh cards.
    """
    ids, rng = itertools.count(), random.Random(1)
    for variant, own in stock.items():
        for players in itertools.combinations(names, 2):
            for game in rng.choices(own, k=games // 2):
                for seated in (players, players[::-1]):
                    number = next(ids)
                    place = {"id": number, "pair": number // 2, "variant": variant}
                    yield game | place | {"players": list(seated)}


_STUB = played(rules=Rules(target=1, tie="draw")) | {"rules": msgspec.to_builtins(Rules())}


def result(game_id, players, score, pair=None, **changes):
    """A line with this result. Its moves do not fit, which only `verify` would notice."""
    winner = None if score[0] == score[1] else int(score[1] > score[0])
    pair = game_id // 2 if pair is None else pair
    outcome = {"id": game_id, "pair": pair, "players": players, "score": score, "winner": winner}
    return _STUB | outcome | changes


def write_log(folder, games):
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "games.jsonl").open("wb") as log:
        log.writelines(msgspec.json.encode(game) + b"\n" for game in games)
    return folder


AWKWARD_NAMES = [
    "\x1b[2J\x07\x9b\r\nclear\u202e",
    "</script><img src=x onerror=alert(1)>",
    "=1+1",
    " @SUM(A1)",
    'a|b, "c" [x](y)',
    "007",
    "東京の" * 30,
    "../../up",
]
LONG_NAMES = [
    f"{start} {number:02}"
    for number, start in zip(
        range(30),
        itertools.cycle(
            ["Student with a very long family name", "team_minimax_final_version", "学生"]
        ),
        strict=False,
    )
]
