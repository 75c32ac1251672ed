"""Has each bot play the same few deals against the same random player."""

import logging
from collections.abc import Iterator

from arena.catalog.code import Code
from arena.errors import ArenaError
from arena.log.config import BotSpec
from arena.players.player import BotPlayer
from arena.players.referee import start_failure
from arena.sandbox.failures import SandboxFailure
from arena.submissions.check.examining import Examiner
from arena.submissions.check.games import RecordedGame
from arena.text import gist

logger = logging.getLogger(__name__)

_DEALS = 40
_SECONDS = 15
"""The most time that a bot may think in all. A slow one plays fewer deals."""

Moves = tuple[object, ...]


def sample_play(code: Code, examiner: Examiner) -> dict[int, Moves]:
    """Return the bot's moves in each deal that it played to the end, by the deal's number."""
    try:
        with examiner.ready(BotSpec(code.name, code.label)) as (check, _), check.player() as player:
            if failure := start_failure(player):
                raise ArenaError(gist(failure))
            return dict(_deals(player, examiner))
    except SandboxFailure:
        raise
    except ArenaError as error:
        logger.warning("%s cannot start, so only its code is compared: %s", code.name, error)
        return {}


def _deals(player: BotPlayer, examiner: Examiner) -> Iterator[tuple[int, Moves]]:
    def show(move: int) -> None:
        examiner.show(f"{player.name}: deal {number + 1} of {_DEALS}")

    deadline_ns = player.clock.total_ns + _SECONDS * 1e9
    for number in range(_DEALS):
        game = RecordedGame(player, number, deadline_ns - player.clock.total_ns, show, deals=1)
        game.play(examiner.plan.variants[0])
        if player.clock.total_ns > deadline_ns:
            return
        if not game.fault:
            yield number, tuple(game.answers)
