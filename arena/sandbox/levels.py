"""Choosing a sandbox level."""

import logging
from collections.abc import Sequence

from arena.errors import UsageError
from arena.sandbox.limits import Level
from arena.sandbox.policy import strict_obstacle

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
