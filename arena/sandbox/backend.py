"""Picks this platform's way to start and measure processes."""

import sys

STRICT_IS_USUAL = sys.platform == "linux"

if sys.platform == "linux":
    from arena.sandbox.linux.launcher import Launcher, prepare_worker
    from arena.sandbox.linux.policy import require_hidden, strict_obstacle
    from arena.sandbox.linux.sleep_meter import SleepMeter
    from arena.sandbox.linux.ulimits import require_limits, tasks_left
    from arena.sandbox.linux.usage import available_memory, oom_kills
else:
    from arena.sandbox.portable.launcher import Launcher, prepare_worker
    from arena.sandbox.portable.machine import (
        available_memory,
        oom_kills,
        require_hidden,
        require_limits,
        strict_obstacle,
        tasks_left,
    )
    from arena.sandbox.portable.sleep_meter import SleepMeter

__all__ = [
    "STRICT_IS_USUAL",
    "Launcher",
    "SleepMeter",
    "available_memory",
    "oom_kills",
    "prepare_worker",
    "require_hidden",
    "require_limits",
    "strict_obstacle",
    "tasks_left",
]
