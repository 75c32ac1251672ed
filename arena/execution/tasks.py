"""The work that a pool is given."""

import itertools
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from time import monotonic

import msgspec
from msgspec import Struct

from arena.catalog.entrants import Entrant
from arena.execution.events import BotPrinted, Event, GamePlayed, StartFailed
from arena.execution.kept_players import KeptPlayers
from arena.game import Variant
from arena.limits import Limits
from arena.log.records import Fault
from arena.players.player import BotPlayer
from arena.players.referee import play_game, start_failure

_ids = itertools.count()


class Task(Struct, frozen=True, kw_only=True):
    """A piece of work for a pool. It brings its bots, so the pool needs to know none beforehand."""

    entrants: tuple[Entrant, ...]
    limits: Limits
    id: int = msgspec.field(default_factory=lambda: next(_ids))

    def __str__(self) -> str:
        return " against ".join(entrant.name for entrant in self.entrants)

    def run(self, source: KeptPlayers) -> Iterator[Event]:
        with ExitStack() as stack:
            players = [stack.enter_context(self._player(source, one)) for one in self.entrants]
            yield from self._events(players)

    def _player(self, source: KeptPlayers, entrant: Entrant) -> AbstractContextManager[BotPlayer]:
        return source.new(entrant, self.limits)

    def _events(self, players: list[BotPlayer]) -> Iterator[Event]:
        raise NotImplementedError

    def _printed(
        self, players: list[BotPlayer], game_id: int | None = None
    ) -> Iterator[BotPrinted]:
        for player in players:
            if output := player.output.take():
                yield BotPrinted(self.id, player.name, output, game_id)


class Trial(Task, frozen=True, kw_only=True):
    """Finds out whether its one entrant can start at all."""

    def _events(self, players: list[BotPlayer]) -> Iterator[Event]:
        (player,) = players
        failure = start_failure(player)
        player.close()
        yield from self._printed(players)
        if failure:
            yield StartFailed(self.id, failure)


class Batch(Task, frozen=True, kw_only=True):
    """Games of one match with the bots in the same seats, so never the same cards twice."""

    variant: Variant
    seed: int
    games: tuple[tuple[int, int], ...]
    """Each game's id and pair, in the order that they are played and reported."""
    versions: tuple[str | None, str | None] = (None, None)
    keeps_players: bool = False
    """Whether its processes may have played other batches, and may go on to more."""

    def after(self, played: int) -> "Batch":
        """Return a new task for the games that are left."""
        return msgspec.structs.replace(self, games=self.games[played:], id=next(_ids))

    def _player(self, source: KeptPlayers, entrant: Entrant) -> AbstractContextManager[BotPlayer]:
        if not self.keeps_players:
            return source.new(entrant, self.limits)
        cards = [(self.seed, self.variant.name, pair) for _, pair in self.games]
        return source.kept(entrant, self.limits, cards)

    def _events(self, players: list[BotPlayer]) -> Iterator[Event]:
        for game_id, pair in self.games:
            began, before = monotonic(), [player.clock.total_ns for player in players]
            record = play_game(game_id, pair, self.variant, self.seed, players, self.versions)
            own = [(one.clock.total_ns - ns) / 1e9 for one, ns in zip(players, before, strict=True)]
            seconds = _shares(monotonic() - began, own, record.fault)
            yield from self._printed(players, game_id)
            yield GamePlayed(self.id, msgspec.json.encode(record) + b"\n", seconds)


def _shares(seconds: float, own: list[float], fault: Fault | None) -> tuple[float, float]:
    rest, second_share = max(0, seconds - sum(own)), fault.seat if fault else 0.5
    return own[0] + rest * (1 - second_share), own[1] + rest * second_share
