"""Padan as a PettingZoo AEC environment."""

import random
from typing import Any, Literal

import numpy as np

from arena.adapters.encoding import (
    ACTIONS,
    OBSERVATION_SIZE,
    Observation,
    action_of,
    check_reward,
    move_of,
    observe,
)
from arena.game import IllegalMove, Rules, format_cards, new_game
from arena.game.rules import rules_or_classic

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils import wrappers
except ImportError as error:
    raise ImportError("Install padan-arena with its `pettingzoo` extra.") from error


def env(rules: Rules | None = None, **settings: Any) -> Any:
    """Return the environment in PettingZoo's usual wrapper.

    An illegal action raises `IllegalMove`.
    """
    return wrappers.OrderEnforcingWrapper(PadanEnv(rules, **settings))


class PadanEnv(AECEnv):  # type: ignore[misc]
    """Padan with a game for each episode.

    `reward` is "win" (±1 at the end) or "tricks" (±1 each).
    """

    metadata = {"name": "padan_v0", "render_modes": ["ansi", "human"], "is_parallelizable": False}

    def __init__(
        self,
        rules: Rules | None = None,
        reward: Literal["win", "tricks"] = "win",
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        check_reward(reward)
        self.rules, self.render_mode, self._reward = rules_or_classic(rules), render_mode, reward
        self.possible_agents = ["player_0", "player_1"]
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (OBSERVATION_SIZE,), np.float32),
                action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._seeds = random.Random()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._seeds.seed(int(seed))
        self.game = new_game(self.rules, self._seeds.getrandbits(128))
        """The true state. `game.view(seat)` lets an arena bot play one side."""
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[self.game.turn]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> Observation:
        seat = self.possible_agents.index(agent)
        return observe(self.game.view(seat), self.game.moves if seat == self.game.turn else ())

    def step(self, action: int | None) -> None:
        if self.game.over:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError("the game is not over, so an action is due")
        before = self._standing()
        try:
            self.game.play(move_of(action))
        except ValueError:
            legal = list(map(action_of, self.game.moves))
            raise IllegalMove(f"the game allows the actions {legal}, and not {action}") from None
        gain = float(self._standing() - before)
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.rewards = dict(zip(self.agents, (gain, 0.0 - gain), strict=True))
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, self.game.over)
        self.agent_selection = self.agents[self.game.turn]
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        view = self.game.view(self.game.turn)
        text = (
            f"scores {view.scores}, trump {view.trump}, led {view.led or '-'}; "
            f"{self.agent_selection} holds {format_cards(view.hand) or 'no pile'}"
        )
        if self.render_mode != "human":
            return text
        print(text)
        return None

    def close(self) -> None:
        """Do nothing, since there is nothing to release."""

    def _standing(self) -> int:
        """Return all the reward that seat 0 has earned so far."""
        if self._reward == "tricks":
            return self.game.scores[0] - self.game.scores[1]
        return {None: 0, 0: 1, 1: -1}[self.game.winner]
