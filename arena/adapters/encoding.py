"""Views and moves as numbers: one encoding for training and for playing in the arena."""

from collections.abc import Iterable
from itertools import accumulate
from math import prod
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from arena.game import PACK, PILES, Card, Move, Rules, Suit, View
from arena.game.rules import PILE_LEADS, TRICKS_PER_PILE
from arena.plugins.bot import Bot

ACTIONS = len(PACK) + PILES
"""How many actions there are. An action is a card's index, or 48 plus a pile's position."""

_CARDS, _SUITS = len(PACK), list(Suit)
FEATURES = {
    "hand": (_CARDS,),
    "piles": (PILES, _CARDS),
    "put_back": (_CARDS,),
    "unseen": (_CARDS,),
    "led": (_CARDS,),
    "played": (PILES, 2, _CARDS),
    "voids": (PILES, 2, len(_SUITS)),
    "trump": (len(_SUITS),),
    "first_trump": (len(_SUITS),),
    "round": (PILES,),
    "trick": (len(TRICKS_PER_PILE),),
    "leading": (1,),
    "dealing": (1,),
    "scores": (2,),
    "rules": (4 + len(PILE_LEADS) + len(TRICKS_PER_PILE),),
}
"""An observation's parts in order, with their shapes.

Pairs are own side first, and `played` and `voids` are by round.
"""

*_STARTS, OBSERVATION_SIZE = accumulate(map(prod, FEATURES.values()), initial=0)


class Observation(TypedDict):
    observation: NDArray[np.float32]
    action_mask: NDArray[np.int8]


def features(vector: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
    """Return the named parts of an observation, or of each in a batch. They share its memory."""
    batch = vector.shape[:-1]
    return {
        name: vector[..., start : start + prod(shape)].reshape(*batch, *shape)
        for (name, shape), start in zip(FEATURES.items(), _STARTS, strict=True)
    }


def encode(view: View) -> NDArray[np.float32]:
    """Turn a view into a vector of numbers, each from 0 to 1."""
    vector = np.zeros(OBSERVATION_SIZE, np.float32)
    part, rules, sides = features(vector), view.rules, (view.seat, 1 - view.seat)
    for name in ("hand", "put_back", "unseen"):
        part[name][[card.index for card in getattr(view, name)]] = 1
    for position, cards in view.piles.items():
        part["piles"][position, [card.index for card in cards]] = 1
    if view.led:
        part["led"][view.led.index] = 1
    for number, trick in enumerate(view.tricks):
        round_index = number // rules.tricks_per_pile
        for side, seat in enumerate(sides):
            part["played"][round_index, side, trick.card_of(seat).index] = 1
        if trick.followed.suit is not trick.led.suit:
            follower = sides.index(1 - trick.leader)
            part["voids"][round_index, follower, _SUITS.index(trick.led.suit)] = 1
    part["trump"][_SUITS.index(view.trump)] = part["first_trump"][_SUITS.index(view.trumps[0])] = 1
    part["round"][min(view.round_index, PILES - 1)] = part["trick"][len(view.round_tricks())] = 1
    part["leading"][0], part["dealing"][0] = view.leader == view.seat, view.dealer == view.seat
    ceiling = rules.target + rules.tricks_per_deal
    part["scores"][:] = [min(view.scores[seat] / ceiling, 1) for seat in sides]
    part["rules"][:] = rule_features(rules)
    return vector


def rule_features(rules: Rules) -> list[float]:
    return [
        *(rules.tricks_per_deal / (rules.target + rules.tricks_per_deal), rules.trump_change),
        *(rules.finish == "trick", rules.tie == "draw"),
        *(rules.pile_lead == option for option in PILE_LEADS),
        *(rules.tricks_per_pile == option for option in TRICKS_PER_PILE),
    ]


def observe(view: View, moves: Iterable[Move]) -> Observation:
    """Return what an environment shows. `moves` are the legal ones: `view.legal or view.piles`."""
    mask = np.zeros(ACTIONS, np.int8)
    mask[list(map(action_of, moves))] = 1
    return {"observation": encode(view), "action_mask": mask}


def check_reward(reward: str) -> None:
    if reward not in ("win", "tricks"):
        raise ValueError(f'reward is "win" or "tricks", not {reward!r}')


def action_of(move: Move) -> int:
    if isinstance(move, Card):
        return move.index
    if not 0 <= move < PILES:
        raise ValueError(f"a move is a Card, or a pile's position from 0 to 3, not {move}")
    return _CARDS + move


def move_of(action: int) -> Move:
    if not 0 <= action < ACTIONS:
        raise ValueError(f"an action is from 0 to {ACTIONS - 1}, not {action}")
    return PACK[action] if action < _CARDS else int(action) - _CARDS


class PolicyBot(Bot):
    """Enters a trained agent in the arena: it sees exactly what the environment showed it."""

    def act(self, observation: Observation) -> int:
        """Return one of the actions that `observation["action_mask"]` allows."""
        raise NotImplementedError(f"{type(self).__name__} must define act(self, observation)")

    def choose_pile(self, view: View) -> int:
        return _chosen(self.act(observe(view, view.piles)))  # type: ignore[return-value]

    def play_card(self, view: View) -> Card:
        return _chosen(self.act(observe(view, view.legal)))  # type: ignore[return-value]


def _chosen(action: int) -> Move:
    try:
        return move_of(action)
    except (TypeError, ValueError):
        raise ValueError(
            f"act returned {action!r}. It must return one whole number from 0 to {ACTIONS - 1}."
        ) from None
