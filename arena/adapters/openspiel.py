"""Padan as an OpenSpiel game. Importing this registers `python_padan`."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec
import numpy as np

from arena.adapters import encoding
from arena.adapters.encoding import ACTIONS, action_of, move_of
from arena.game import (
    PACK,
    PILES,
    Card,
    Deal,
    PlayedDeal,
    Rules,
    State,
    Suit,
    View,
    format_cards,
    sample_state,
)

try:
    import pyspiel
except ImportError as error:
    raise ImportError("Install padan-arena with its `openspiel` extra.") from error

_SUITS = list(Suit)
# OpenSpiel needs a longest game. So many tied deals in a row (under 1 in 10^20) end it drawn.
_EXTRA_DEALS = 50
_PARAMETERS = {**msgspec.structs.asdict(Rules()), "returns": "win"}

GAME_TYPE = pyspiel.GameType(
    short_name="python_padan",
    long_name="Padan",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_PARAMETERS,
)


class PadanGame(pyspiel.Game):  # type: ignore[misc]
    """Padan for OpenSpiel.

    Its parameters are the options of `Rules`, and `returns`: "win" (±1) or "margin" (tricks).
    """

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        if params and not isinstance(params, dict):
            raise ValueError(f'params is a dict, such as {{"target": 25}}, not {params!r}')
        options = _PARAMETERS | (params or {})
        if (returns := options.pop("returns")) not in ("win", "margin"):
            raise ValueError(f'returns is "win" or "margin", not {returns!r}')
        self.by_margin = returns == "margin"
        self.rules = rules = Rules(**options)
        self.most_deals = 2 * rules.target // rules.tricks_per_deal + 1 + _EXTRA_DEALS
        most = float(rules.target - 1 + rules.tricks_per_deal if self.by_margin else 1)
        facts = pyspiel.GameInfo(
            num_distinct_actions=ACTIONS,
            max_chance_outcomes=len(PACK),
            num_players=2,
            min_utility=-most,
            max_utility=most,
            utility_sum=0.0,
            max_game_length=self.most_deals * 2 * (PILES + rules.tricks_per_deal),
        )
        super().__init__(GAME_TYPE, facts, params or {})

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own would restore only the part that is in C++.
        returns = "margin" if self.by_margin else "win"
        return type(self), (msgspec.structs.asdict(self.rules) | {"returns": returns},)

    def new_initial_state(self) -> "PadanState":
        return PadanState(self)

    def max_chance_nodes_in_history(self) -> int:
        return 1 + self.most_deals * (len(PACK) + 2)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        if iig_obs_type and not (
            iig_obs_type.public_info
            and iig_obs_type.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        ):
            raise ValueError("Padan offers only the observations of one player")
        return _Observer(recall=bool(iig_obs_type and iig_obs_type.perfect_recall))

    def state_from_view(self, view: View, rng: random.Random) -> "PadanState":
        """Draw a state that `view` could have come from, with the current deal as the first.

        It lets an OpenSpiel bot play in the arena. With `target=1` and `tie=draw`, the game that
        it searches is the rest of this deal.
        """
        return self.replayed(sample_state(view, rng).history)

    def replayed(self, history: Sequence[PlayedDeal]) -> "PadanState":
        state = self.new_initial_state()
        for action in _actions(history, self.rules):
            state.apply_action(action)
        return state


class PadanState(pyspiel.State):  # type: ignore[misc]
    """A game in progress. Chance draws the first dealer, then each deal's cards and trumps."""

    def __init__(self, game: PadanGame) -> None:
        super().__init__(game)
        self._rules, self._by_margin, self._most_deals = game.rules, game.by_margin, game.most_deals
        self.padan = State(game.rules)
        self._dealer: int | None = None
        self._drawn: tuple[int, ...] = ()

    def current_player(self) -> int:
        if self.padan.moves:
            return self.padan.turn
        return int(pyspiel.PlayerId.TERMINAL if self.is_terminal() else pyspiel.PlayerId.CHANCE)

    def is_terminal(self) -> bool:
        return self.padan.over or self.padan.deal_number >= self._most_deals

    def returns(self) -> list[float]:
        lead = self.padan.scores[0] - self.padan.scores[1] if self.padan.over else 0
        gain = lead if self._by_margin else (lead > 0) - (lead < 0)
        return [float(gain), float(-gain)]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if self._dealer is None:
            options = [0, 1]
        elif len(self._drawn) < len(PACK):
            options = sorted(set(range(len(PACK))).difference(self._drawn))
        else:
            options = sorted(set(range(len(_SUITS))).difference(self._drawn[len(PACK) :]))
        return [(option, 1 / len(options)) for option in options]

    def _legal_actions(self, player: int) -> list[int]:
        return list(map(action_of, self.padan.moves))

    def _apply_action(self, action: int) -> None:
        if self.padan.moves:
            self.padan.play(move_of(action))
        elif self._dealer is None:
            self._dealer = action
        elif len(drawn := (*self._drawn, action)) < len(PACK) + 1 + self._rules.trump_change:
            self._drawn = drawn
        else:
            pack = [PACK[index] for index in drawn[: len(PACK)]]
            trumps = [_SUITS[index] for index in drawn[len(PACK) :]]
            self.padan.start_deal(Deal.from_pack(self._dealer, trumps, pack))
            self._dealer, self._drawn = 1 - self._dealer, ()

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            move = move_of(action)
            return str(move) if isinstance(move, Card) else f"pile {move}"
        if self._dealer is None:
            return f"dealer {action}"
        return (
            f"deal {PACK[action]}"
            if len(self._drawn) < len(PACK)
            else f"trump {_SUITS[action % 4]}"
        )

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "PadanState":
        """Deal the current deal's hidden cards afresh. Those of earlier deals no longer matter."""
        if not self.padan.moves:
            raise ValueError("there are hidden cards to resample only while a move is due")
        *earlier, true = self.padan.history
        rng = random.Random(sampler())
        (guess,) = sample_state(self.padan.view(player), rng).history
        # A view does not hold the order in which its own piles were taken, but the player knows it.
        piles, picks = list(guess.deal.piles), list(guess.picks)
        piles[player], picks[player] = true.deal.piles[player], true.picks[player]
        picks[1 - player] = picks[1 - player][: len(true.picks[1 - player])]
        deal = Deal(guess.deal.dealer, guess.deal.trumps, tuple(piles))
        game: PadanGame = self.get_game()
        return game.replayed([*earlier, PlayedDeal(deal, tuple(picks), true.tricks, true.led)])

    def __str__(self) -> str:
        return " ".join(map(str, self.history()))


class _Observer:
    def __init__(self, recall: bool) -> None:
        self._recall = recall
        self.tensor = None if recall else np.zeros(encoding.OBSERVATION_SIZE, np.float32)
        self.dict = {} if self.tensor is None else {"observation": self.tensor}

    def set_from(self, state: PadanState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = encoding.encode(state.padan.view(player)) if state.padan.deal else 0

    def string_from(self, state: PadanState, player: int) -> str:
        lines = [f"seat {player}, scores {state.padan.scores}, turn {state.current_player()}"]
        for played in state.padan.history[0 if self._recall else -1 :]:
            deal = played.deal
            trumps = state.padan.trumps if deal is state.padan.deal else deal.trumps
            lines.append(
                f"dealer {deal.dealer}, trumps {''.join(trumps)}, "
                f"piles {' / '.join(map(format_cards, deal.piles[player]))}, "
                f"taken {list(played.picks[player])}, "
                f"played {format_cards(played.cards)}"
            )
        return "\n".join(lines)


def _actions(history: Sequence[PlayedDeal], rules: Rules) -> Iterator[int]:
    yield history[0].deal.dealer
    for played in history:
        yield from (card.index for own in played.deal.piles for pile in own for card in pile)
        yield from map(_SUITS.index, played.deal.trumps)
        for index, one in enumerate(played.rounds(rules)):
            for seat in (one.leader, 1 - one.leader):
                yield from map(action_of, played.picks[seat][index : index + 1])
            yield from (card.index for trick in one.tricks for card in (trick.led, trick.followed))
        if played.led:
            yield played.led.index


pyspiel.register_game(GAME_TYPE, PadanGame)
