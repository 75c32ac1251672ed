"""Chooses which options to try next, and on how many games. It plays none itself."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from arena.game import derive_seed
from arena.tuning.parameters import Parameter

Options = dict[str, Any]

_SHARE_TO_CONFIRM, _SHARE_TO_DUEL = 0.25, 0.2
_EXPLORING_SHARE = 0.6
"""The share of the search's own games that goes to exploring."""
_FINALISTS = (8, 4, 2)
_MOST_ROUNDS, _USUAL_TRIALS = 10, 60
_FIRST_GAMES = 6, 30
"""The least and the most that a candidate is meant to get before it may be dropped."""
_FEWEST_AT_ONCE, _MOST_AT_ONCE = 4, 20


class Round(NamedTuple):
    candidates: list[Options]
    games: int


@dataclass
class _Tally:
    options: Options
    lead: float = 0.0
    deals: float = 0.0

    @property
    def margin(self) -> float:
        """The lead in tricks a deal. One that could not start is below any other."""
        return self.lead / self.deals if self.deals else -100.0


class Search:
    """A search that first explores, with few games each, and then halves the best down to one."""

    def __init__(
        self, parameters: Sequence[Parameter], budget: int, seed: int, duels: bool
    ) -> None:
        """Share out the budget. With `duels`, keep some to play the winner beside the defaults."""
        self._parameters, self._budget, self._seed = parameters, budget, seed
        self._tallies: dict[bytes, _Tally] = {}
        self._last: list[_Tally] = []
        self._played = self._rounds = 0
        self._share = 1 - _SHARE_TO_CONFIRM - _SHARE_TO_DUEL * duels
        games = round(_EXPLORING_SHARE * self._share, 6) * budget
        trials = games / min(max(games / _USUAL_TRIALS, _FIRST_GAMES[0]), _FIRST_GAMES[1])
        self._at_once = min(max(round(trials / _MOST_ROUNDS), _FEWEST_AT_ONCE), _MOST_AT_ONCE)
        self._exploring = min(max(round(trials / self._at_once), 2), _MOST_ROUNDS)
        self._games_to_explore = games
        self.rounds = self._exploring + len(_FINALISTS)

    @property
    def tried(self) -> int:
        return len(self._tallies)

    @property
    def winner(self) -> Options:
        return _best(self._last)[0].options

    def next_round(self) -> Round:
        if self._rounds < self._exploring:
            candidates = self._suggestions()
            games = self._games_to_explore / self._exploring
        else:
            stage = self._rounds - self._exploring
            field = _best(self._last if stage else list(self._tallies.values()))
            candidates = [one.options for one in field[: _FINALISTS[stage]] if one.deals]
            left = self._share * self._budget - self._played
            games = left / (self.rounds - self._rounds)
        return Round(candidates, 2 * max(1, math.floor(games / 2 / len(candidates))))

    def duel(self) -> Round:
        """Return the round of the winner and the defaults, which are no options at all."""
        left = (1 - _SHARE_TO_CONFIRM) * self._budget - self._played
        return Round([self.winner, {}], 2 * max(2, math.floor(left / 4)))

    def hear(self, results: Sequence[tuple[Options, float, float]], games: int) -> None:
        """Take in each candidate's lead and deals in a round, and the round's number of games."""
        self._last = []
        for options, lead, deals in results:
            tally = self._tallies.setdefault(_key(options), _Tally(options))
            tally.lead, tally.deals = tally.lead + lead, tally.deals + deals
            self._last.append(tally)
        self._played, self._rounds = self._played + games, self._rounds + 1

    def _suggestions(self) -> list[Options]:
        """Return Optuna's candidates, and the best so far, whose luck more games will wear off."""
        space = {one.name: _distribution(one) for one in self._parameters}
        sampler = optuna.samplers.TPESampler(
            n_startup_trials=max(2 * self._at_once, 4 * len(space)),
            multivariate=True,
            seed=derive_seed("search", self._seed, self._rounds) % 2**32,
        )
        verbosity = optuna.logging.get_verbosity()  # it would announce each study
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        try:
            study = optuna.create_study(sampler=sampler, direction="maximize")
        finally:
            optuna.logging.set_verbosity(verbosity)
        for tally in self._tallies.values():
            given = {one.name: _to_optuna(one, tally.options) for one in self._parameters}
            study.add_trial(
                optuna.trial.create_trial(params=given, distributions=space, value=tally.margin)
            )
        chosen = {_key(one.options): one.options for one in _best(list(self._tallies.values()))[:1]}
        for _ in range(5 * self._at_once):
            values = study.ask(space).params
            options = {one.name: _from_optuna(one, values[one.name]) for one in self._parameters}
            chosen[_key(options)] = options
            if len(chosen) == self._at_once:
                break
        return list(chosen.values())


def _best(tallies: list[_Tally]) -> list[_Tally]:
    return sorted(tallies, key=lambda tally: -tally.margin)


def _key(options: Options) -> bytes:
    return msgspec.json.encode(options, order="sorted")


def _distribution(parameter: Parameter) -> BaseDistribution:
    if parameter.kind == "choice":
        return CategoricalDistribution(range(len(parameter.choices)))
    if parameter.kind == "whole":
        return IntDistribution(int(parameter.low), int(parameter.high), parameter.log)
    return FloatDistribution(parameter.low, parameter.high, parameter.log)


def _to_optuna(parameter: Parameter, options: Options) -> Any:
    value = options[parameter.name]
    return parameter.choices.index(value) if parameter.kind == "choice" else value


def _from_optuna(parameter: Parameter, value: Any) -> Any:
    if parameter.kind == "choice":
        return parameter.choices[value]
    return int(value) if parameter.kind == "whole" else float(parameter.rounded(value))
