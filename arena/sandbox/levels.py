"""Choosing a sandbox level, and making players at that level."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from arena.errors import UsageError
from arena.plugins.program import Program
from arena.sandbox.inprocess import LocalPlayer, Stage
from arena.sandbox.launcher import Launcher
from arena.sandbox.limits import Level, Limits
from arena.sandbox.player import Player
from arena.sandbox.policy import strict_obstacle
from arena.sandbox.remote import Patrol, RemotePlayer

logger = logging.getLogger(__name__)


def level_in_force(wanted: Level, strangers: Sequence[str]) -> Level:
    """Only the reference bots ever run at a lower level than was asked for, and not in silence."""
    if wanted != "strict" or (obstacle := strict_obstacle()) is None:
        return wanted
    if strangers:
        raise UsageError(
            f"The strict sandbox is not available: {obstacle}. To run {', '.join(strangers)} with "
            "limits but with access to your files and network, set `sandbox: process` in the "
            "config, or pass --sandbox process."
        )
    logger.warning(
        "The strict sandbox is not available: %s. The reference bots run under `process`.", obstacle
    )
    return "process"


class Sandbox:
    def __init__(self, level: Level) -> None:
        self._level = level
        self._host = Stage() if level == "none" else Launcher()
        self._patrol = Patrol()

    def player(self, program: Program, options: dict[str, Any], limits: Limits) -> Player:
        if isinstance(self._host, Stage):
            return LocalPlayer(program, options, limits, self._host)
        strict = self._level == "strict"
        return RemotePlayer(program, options, limits, self._host, self._patrol, strict)

    def close(self) -> None:
        if isinstance(self._host, Launcher):
            self._host.close()


@contextmanager
def lone_player(
    level: Level, program: Program, options: dict[str, Any], limits: Limits
) -> Iterator[Player]:
    """One bot, in a sandbox of its own."""
    with (
        closing(Sandbox(level)) as sandbox,
        closing(sandbox.player(program, options, limits)) as player,
    ):
        yield player
