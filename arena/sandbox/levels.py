"""Chooses a sandbox level."""

import logging
from collections.abc import Sequence

from arena.errors import UsageError
from arena.limits import Level
from arena.sandbox.policy import strict_obstacle

logger = logging.getLogger(__name__)


def level_in_force(wanted: Level, strangers: Sequence[str]) -> Level:
    """Return the level to run at. Only reference bots ever get a lower one, with a warning."""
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
