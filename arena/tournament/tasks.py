"""The work that a worker is given, and what it sends back."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.sandbox.levels import Sandbox
from arena.sandbox.limits import Limits
from arena.sandbox.player import Player
from arena.tournament.config.model import Variant
from arena.tournament.entrants import Entrant
from arena.tournament.referee import deal_game, record_game, referee, start_failure


class Result(Struct, frozen=True):
    output: dict[str, bytes]
    """What each bot has printed since the last result."""
    game_id: int = -1
    line: bytes = b""
    """The game's line for the log."""
    failures: dict[str, str] = {}
    """From a trial: why a bot could not start."""


class Task(Struct, frozen=True):
    """Every task starts processes of its own, and ends them."""

    entrants: tuple[Entrant, ...]
    limits: Limits

    def run(self, sandbox: Sandbox) -> Iterator[Result]:
        with ExitStack() as stack:
            players = [
                stack.enter_context(closing(sandbox.player(one.program, one.options, self.limits)))
                for one in self.entrants
            ]
            yield from self._results(players)

    def after(self, results: int) -> Self | None:
        """What is left to do once that many results have come."""
        return None if results else self

    def _results(self, players: list[Player]) -> Iterator[Result]:
        raise NotImplementedError

    def _output(self, players: list[Player]) -> dict[str, bytes]:
        printed = zip(self.entrants, players, strict=True)
        return {one.name: text for one, player in printed if (text := player.output.take())}


class Trial(Task, frozen=True):
    """Finds out whether bots can start at all."""

    def _results(self, players: list[Player]) -> Iterator[Result]:
        failures = {}
        for entrant, player in zip(self.entrants, players, strict=True):
            if failure := start_failure(player):
                failures[entrant.name] = failure
            player.close()
        yield Result(self._output(players), failures=failures)


class Batch(Task, frozen=True):
    """Games of one match with the bots in the same seats, so never the same cards twice."""

    variant: Variant
    seed: int
    games: tuple[tuple[int, int], ...]
    """Each game's id and pair."""

    def after(self, results: int) -> Self | None:
        return replace(self, games=self.games[results:]) if self.games[results:] else None

    def _results(self, players: list[Player]) -> Iterator[Result]:
        names = self.entrants[0].name, self.entrants[1].name
        for game_id, pair in self.games:
            state = deal_game(self.seed, self.variant, pair)
            players[0].cpu_ns = players[1].cpu_ns = 0
            fault = referee(state, players, self.seed, pair)
            record = record_game(game_id, pair, self.variant, names, players, state, fault)
            yield Result(self._output(players), game_id, msgspec.json.encode(record) + b"\n")
