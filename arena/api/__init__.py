"""The Python API. The commands are built on these functions. See docs/python.md."""

from arena.api.runs import DEMONSTRATION as DEMONSTRATION
from arena.api.runs import PathLike as PathLike
from arena.api.runs import compare, leaderboard, load_config, resume, run
from arena.api.submissions import bots, check, submit, submit_all, withdraw

__all__ = [
    "bots",
    "check",
    "compare",
    "leaderboard",
    "load_config",
    "resume",
    "run",
    "submit",
    "submit_all",
    "withdraw",
]
