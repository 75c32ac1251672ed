"""`arena differences`: what each kind of decision gains or costs a bot against its opponents."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import get_args

import numpy as np
from msgspec import Struct

from arena.analysis.first_differences import Kind, Parting, mirrored_deals
from arena.errors import ArenaError, UsageError
from arena.game import PILES, format_position
from arena.log.records import BadGame, GameRecord, replay
from arena.ranking.intervals import Estimate, Ratio, ratios
from arena.ranking.matched_deals import pairs_of
from arena.ranking.stored_games import StoredGames
from arena.text import find, listed, shell_word, suggest

_EXAMPLES = 3
_Group = tuple[Kind, int | None]
_ByCards = Counter[tuple[str, int]]
"""Counts by the variant and pair, whose cards several matches may share."""


class Example(Struct, frozen=True):
    """One deal, at the decision where the bots parted."""

    game: int
    deal: int
    """The deal's number, from 1."""
    step: int
    """How many of the deal's moves came before, as in a replay's address."""
    seat: int
    position: str
    move: str
    opponent: str
    opponents_move: str
    mirror: int
    """The game in which the opponent made that move."""
    margin: float


class Difference(Struct, frozen=True):
    """The deals in which the bots first parted at one kind of decision."""

    decision: Kind
    round: int | None
    """The round's number, from 1. None for all rounds together."""
    deals: int
    share: Estimate
    """Their share of all deals."""
    margin: Estimate
    """The bot's margin in these deals."""
    contribution: Estimate
    """Their part of its whole margin: `share` times `margin`."""
    examples: tuple[Example, ...]
    """The deals that went furthest in the direction of `margin`."""


class Differences(Struct, frozen=True):
    """Where a bot and its opponents part. Figures are from the side of `bot`, in tricks a deal."""

    bot: str
    opponents: tuple[str, ...]
    deals: int
    """How many deals were played twice, with the seats swapped."""
    alike: int
    """How many of them both bots played alike throughout."""
    forfeits: int
    """How many games were forfeited. Their last deal is left out."""
    margin: Estimate
    decisions: tuple[Difference, ...]
    """A row for each kind that occurred: all rounds together, and then each round."""
    folder: str


def find_differences(
    folder: Path, bot: str | None, against: str | None, variant: str | None
) -> Differences:
    stored = StoredGames(folder, all_versions=False)
    matches = {(game.variant, *game.players) for game in stored}
    stored.warn_of_gaps()
    names = sorted({name for _, *players in matches for name in players})
    other = None if against is None else _known(against, names, "bot")
    own = _usual_bot(stored, names, other) if bot is None else _known(bot, names, "bot")
    rules = None if variant is None else _known(variant, [one[0] for one in matches], "variant")
    if own == other:
        raise UsageError(f"{own} does not play itself. Name another bot with --against.")
    games = (
        game
        for game in stored
        if own in game.players and other in (None, *game.players) and rules in (None, game.variant)
    )
    tally = _Tally(own)
    for pair in pairs_of(games):
        try:
            tally.add(pair)
        except BadGame as error:
            raise ArenaError(
                f"Game {pair[0].id} or {pair[1].id} breaks the rules: {error}. "
                f"`arena verify {shell_word(folder)}` names its line."
            ) from None
    if not tally.deals and tally.forfeits:
        raise UsageError(
            f"Each of {own}'s pairs in {folder} has a forfeit in its first deal, so there is "
            "nothing to compare. `arena report --private` on that folder shows the causes."
        )
    if not tally.deals:
        raise UsageError(
            f"{folder} has no deal that {own} and {other or 'an opponent'} have each played from "
            "both seats. `arena compare` plays such deals."
        )
    return tally.differences(str(folder))


def _known(name: str, names: list[str], noun: str) -> str:
    if (found := find(name, names)) is None:
        raise UsageError(f"No game has the {noun} '{name}'. {suggest(name, sorted(set(names)))}")
    return found


def _usual_bot(stored: StoredGames, names: list[str], against: str | None) -> str:
    if not names:
        raise UsageError(f"{stored.folder} has no games yet.")
    if len(names) > 2:
        raise UsageError(f"The run has the bots {listed(names, 8)}. Choose one with --bot.")
    order = list(stored.season.current.bots) if stored.season else []
    return next(name for name in (*order, *names) if name in names and name != against)


class _Tally:
    def __init__(self, bot: str) -> None:
        self._bot, self._opponents = bot, dict[str, None]()
        self.forfeits = 0
        self.deals = _ByCards()
        self._counts = defaultdict[_Group, _ByCards](Counter)
        self._margins = defaultdict[_Group, _ByCards](Counter)
        self._extremes = defaultdict[tuple[_Group, int], list[tuple[float, int, int, Parting]]](
            list
        )
        """A heap of the deals that went furthest each way, by group and sign."""

    def add(self, pair: tuple[GameRecord, GameRecord]) -> None:
        cards = pair[0].variant, pair[0].pair
        self._opponents |= {name: None for name in pair[0].players if name != self._bot}
        self.forfeits += sum(bool(game.fault) for game in pair)
        for margin, parting in mirrored_deals(pair, self._bot):
            self.deals[cards] += 1
            if parting is None:
                continue
            for group in ((parting.kind, None), (parting.kind, parting.round)):
                self._counts[group][cards] += 1
                self._margins[group][cards] += int(margin)
                for sign in (1, -1):
                    heap = self._extremes[group, sign]
                    heapq.heappush(heap, (sign * margin, -parting.game.id, -parting.deal, parting))
                    if len(heap) > _EXAMPLES:
                        heapq.heappop(heap)

    def differences(self, folder: str) -> Differences:
        kinds: list[_Group] = [(kind, None) for kind in get_args(Kind)]
        groups = [(kind, at) for kind, _ in kinds for at in (None, *range(1, PILES + 1))]
        whole = _ByCards()
        for kind in kinds:
            whole.update(self._margins[kind])
        return Differences(
            bot=self._bot,
            opponents=tuple(sorted(self._opponents)),
            deals=self.deals.total(),
            alike=self.deals.total() - sum(self._counts[kind].total() for kind in kinds),
            forfeits=self.forfeits,
            margin=self._mean(whole, self.deals),
            decisions=tuple(self._difference(group) for group in groups if self._counts[group]),
            folder=folder,
        )

    def _difference(self, group: _Group) -> Difference:
        counts, margins = self._counts[group], self._margins[group]
        sign = 1 if margins.total() > 0 else -1
        extremes = sorted(self._extremes[group, sign], reverse=True)
        share = self._ratio(counts, self.deals).proportion()
        return Difference(
            decision=group[0],
            round=group[1],
            deals=counts.total(),
            share=share,
            margin=self._mean(margins, counts),
            contribution=self._mean(margins, self.deals, share.value),
            examples=tuple(self._example(one[-1], sign * one[0]) for one in extremes),
        )

    def _ratio(self, top: _ByCards, bottom: _ByCards) -> Ratio:
        columns = (np.array([counts[cards] for cards in bottom], float) for counts in (top, bottom))
        clusters = np.arange(len(bottom))
        return ratios(np.zeros_like(clusters), clusters, next(columns), next(columns), 1)[0]

    def _mean(self, top: _ByCards, bottom: _ByCards, share: float = 1) -> Estimate:
        return self._ratio(top, bottom).interval(share) or Estimate.of(0)

    def _example(self, parting: Parting, margin: float) -> Example:
        game, seat = parting.game, parting.game.players.index(self._bot)
        return Example(
            game=game.id,
            deal=parting.deal,
            step=parting.step,
            seat=seat,
            position=next(islice(_positions_in(game, parting.deal), parting.step, None)),
            move=str(parting.move),
            opponent=game.players[1 - seat],
            opponents_move=str(parting.other_move),
            mirror=parting.mirror,
            margin=margin + 0.0,
        )


def _positions_in(game: GameRecord, deal: int) -> Iterator[str]:
    for state, _ in replay(game):
        if state.deal_number + 1 == deal and state.moves:
            yield format_position(state.view(state.turn))
