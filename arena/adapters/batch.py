"""Padan as an environment that steps many games at once. It needs only NumPy."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.adapters.batch_rules import BIT, SUITS, Array, Games
from arena.adapters.encoding import ACTIONS, OBSERVATION_SIZE, check_reward, features, rule_features
from arena.game import PILES, Deal, IllegalMove, Rules
from arena.game.rules import TRICKS_PER_PILE, rules_or_classic

# An observation begins with these sets of cards. The flags from `voids` to `dealing` follow.
_SETS = 4 + 3 * PILES
_TRUMP = PILES * 2 * SUITS
_FIRST_TRUMP, _ROUND = _TRUMP + SUITS, _TRUMP + 2 * SUITS
_TRICK = _ROUND + PILES
_LEADING = _TRICK + len(TRICKS_PER_PILE)
# A set of cards fills three quarters of its number.
_USED_QUARTERS = np.array([at for at in range(4 * _SETS + 4) if at % 4 < 3 or at > 4 * _SETS])


class Step(NamedTuple):
    """What one step of all games gave. Each array has a row a game, and is the caller's to keep."""

    observation: NDArray[np.float32]
    """The view of the seat that is to move, as `encode` gives it."""
    action_mask: NDArray[np.int8]
    seat: NDArray[np.int64]
    rewards: NDArray[np.float32]
    """The last move's reward, with a column for each seat."""
    done: NDArray[np.bool_]
    """Whether that move ended a game. The first three are then of a new game."""
    scores: NDArray[np.int64]
    """Each seat's score after that move: where `done`, the final one."""


class BatchEnv:
    """An environment of that many `games` of self-play. One that ends is replaced at once.

    `reward` is "win" (±1 at a game's end) or "tricks" (±1 for each trick). The same `seed` and
    actions give the same games.

    >>> env = BatchEnv(1024, seed=1)
    >>> step = env.step(env.reset().action_mask.argmax(axis=1))
    >>> step.observation.shape, step.rewards.shape
    ((1024, 835), (1024, 2))
    """

    def __init__(
        self,
        games: int,
        rules: Rules | None = None,
        reward: Literal["win", "tricks"] = "win",
        seed: int | None = None,
    ) -> None:
        if not isinstance(games, int | np.integer) or games < 1:
            raise ValueError(f"games is a whole number from 1 up, not {games!r}")
        check_reward(reward)
        self.games, self.rules, self._reward = int(games), rules_or_classic(rules), reward
        self._rng, self._rule_features = np.random.default_rng(seed), rule_features(self.rules)
        self._state: Games | None = None

    def reset(self, seed: int | None = None) -> Step:
        """Begin all games afresh; with a `seed`, as a new environment with that seed would."""
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self._state = Games(self.games, self.rules, self._rng)
        nothing = np.zeros((self.games, 2), np.int64)
        return self._observe(self._state, nothing[:, 0], np.zeros(self.games, bool), nothing)

    def step(self, actions: ArrayLike) -> Step:
        """Make a move in each game. If any is illegal, raise `IllegalMove` and change nothing."""
        state, checked = self._begun, self._checked(np.asarray(actions))
        before = state.scores[::2] - state.scores[1::2]
        done = state.play(checked)
        scores = state.scores.reshape(-1, 2).copy()
        lead = scores[:, 0] - scores[:, 1]
        if done.any():
            state.restart(np.flatnonzero(done))
        gain = lead - before if self._reward == "tricks" else np.sign(lead) * done
        return self._observe(state, gain, done, scores)

    def deal(self, game: int) -> Deal:
        """Return the cards of the deal that is under way in that game, secrets included."""
        return self._begun.deal_of(range(self.games)[game])

    @property
    def _begun(self) -> Games:
        if self._state is None:
            raise RuntimeError("call reset() first")
        return self._state

    def _checked(self, actions: Array) -> Array:
        if actions.shape != (self.games,) or actions.dtype.kind not in "iu":
            raise ValueError(
                f"actions are {self.games} whole numbers, not {actions.dtype} "
                f"of shape {actions.shape}"
            )
        actions = actions.astype(np.int64, copy=False)
        allowed = BIT[np.clip(actions, -1, ACTIONS)] & self._legal
        if not allowed.all():
            game = int(allowed.argmin())
            legal = [action for action in range(ACTIONS) if self._legal[game] >> action & 1]
            raise IllegalMove(f"game {game} allows the actions {legal}, and not {actions[game]}")
        return actions

    def _observe(self, state: Games, gain: Array, done: Array, scores: Array) -> Step:
        own = 2 * state.everyone + state.turn
        packed = _sets(state, own).view(np.uint16).take(_USED_QUARTERS, axis=1, mode="wrap")
        observation = _bits(packed, OBSERVATION_SIZE).astype(np.float32)
        part, ceiling = features(observation), self.rules.target + self.rules.tricks_per_deal
        for side in (0, 1):
            part["scores"][:, side] = np.minimum(state.scores[own ^ side] / ceiling, 1)
        part["rules"][:] = self._rule_features
        self._legal = state.legal()
        mask = _bits(self._legal.astype("<i8")[:, None], ACTIONS).view(np.int8)
        rewards = np.stack([gain, -gain], axis=1).astype(np.float32)
        return Step(observation, mask, state.turn.copy(), rewards, done, scores)


def _sets(state: Games, own: Array) -> Array:
    """Return each game's sets of cards in the order of `FEATURES`, with all the flags last."""
    sets, other = np.empty((state.count, _SETS + 1), "<i8"), own ^ 1
    sets[:, 0], sets[:, 1:5] = state.hand[own], state.piles.take(own, axis=0)
    sets[:, 5], sets[:, 6], sets[:, 7] = state.put_back[own], state.unplayed[other], BIT[state.led]
    sets[:, 8:_SETS:2] = state.played.take(own, axis=0)
    sets[:, 9:_SETS:2] = state.played.take(other, axis=0)
    round_index, in_round = np.divmod(state.tricks, state.rules.tricks_per_pile)
    sets[:, _SETS] = (
        state.voids[own]
        | state.voids[other] << SUITS
        | BIT[_TRUMP + state.trump]
        | BIT[_FIRST_TRUMP + state.trumps[:, 0]]
        | BIT[_ROUND + round_index]
        | BIT[_TRICK + in_round]
        | BIT[_LEADING] * (state.leader == state.turn)
        | BIT[_LEADING + 1] * (state.dealer == state.turn)
    )
    return sets


def _bits(packed: Array, count: int) -> Array:
    return np.unpackbits(packed.view(np.uint8), axis=1, count=count, bitorder="little")
