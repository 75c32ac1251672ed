"""Checks for Optuna, which comes only with the `tune` extra."""

from importlib.util import find_spec

from arena.errors import UsageError


def require_optuna() -> None:
    if not find_spec("optuna"):
        raise UsageError(
            "Tuning needs Optuna. Install padan-arena with its `tune` extra, as in "
            "pip install '.[tune]'."
        )
