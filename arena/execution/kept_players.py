"""Keeps a bot's process for its next opponent, so that a slow import is paid once."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from arena.catalog.entrants import Entrant
from arena.limits import Limits
from arena.players.factory import PlayerFactory
from arena.players.player import BotPlayer, CardsKey
from arena.players.remote import RemotePlayer
from arena.sandbox import machine
from arena.sandbox.failures import ForkServerLost

GAMES_PER_PROCESS = 250
_MOST_WAITING = 200


class KeptPlayers:
    """One worker's players. Those that wait are frozen, and only use room that is to spare."""

    def __init__(self, factory: PlayerFactory, cores: int) -> None:
        # As many workers as `cores` may be keeping players too.
        self._factory, self._cores = factory, cores
        self.waiting: list[RemotePlayer] = []  # the longest waiting first
        factory.inspector.on_inspection = self.end_thawed

    @contextmanager
    def new(self, entrant: Entrant, limits: Limits) -> Iterator[BotPlayer]:
        """Start a player that is not kept afterwards."""
        self._make_room(limits)
        player = self._factory.player(entrant, limits)
        try:
            yield player
        finally:
            player.close()

    @contextmanager
    def kept(
        self, entrant: Entrant, limits: Limits, cards: Collection[CardsKey]
    ) -> Iterator[BotPlayer]:
        """Lend a player that has met none of `cards`, and keep it afterwards if it is fit."""
        player = self._take(entrant, limits, cards) or self._factory.player(entrant, limits)
        try:
            self._make_room(limits)
            yield player
        except BaseException:
            player.close()
            raise
        has_games_left = len(player.cards_met) < GAMES_PER_PROCESS
        if isinstance(player, RemotePlayer) and has_games_left and player.freeze():
            self.waiting.append(player)
        else:
            player.close()

    def end_thawed(self) -> None:
        """End the waiting processes that a timer of their own has thawed, since none is watched."""
        for player in [player for player in self.waiting if not player.is_frozen]:
            self.waiting.remove(player)
            with suppress(ForkServerLost):  # the next task finds that out for itself
                player.close()

    def _take(
        self, entrant: Entrant, limits: Limits, cards: Collection[CardsKey]
    ) -> BotPlayer | None:
        for player in list(self.waiting):
            fits = len(player.cards_met) + len(cards) <= GAMES_PER_PROCESS
            same = (player.entrant, player.limits) == (entrant, limits)
            if same and fits and player.cards_met.isdisjoint(cards):
                self.waiting.remove(player)
                if player.thaw():
                    return player
                player.close()
        return None

    def _make_room(self, limits: Limits) -> None:
        while self.waiting and (
            len(self.waiting) > _MOST_WAITING
            or not machine.can_spare(
                sum(player.peak_memory for player in self.waiting), limits.memory_mb, self._cores
            )
        ):
            self.waiting.pop(0).close()
