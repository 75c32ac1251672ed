"""What can be known of a machine that has no /proc, and no limits for a shell to pass on."""

import math
from collections.abc import Iterable
from pathlib import Path

import psutil


def strict_obstacle() -> str | None:
    return "it needs Linux"


def available_memory() -> int:
    return psutil.virtual_memory().available


def oom_kills() -> int | None:
    return None


def tasks_left(enough: int) -> float:
    return math.inf


def require_limits(memory_mb: int) -> None:
    pass


def require_hidden(paths: Iterable[Path]) -> None:
    pass
