"""The built-in named variants."""

from arena.game import Rules
from arena.plugins.hooks import hookimpl


@hookimpl
def padan_variants() -> dict[str, Rules]:
    return {
        "classic": Rules(),
        "two-trumps": Rules(trump_change=True),
        "one-deal": Rules(target=1, tie="draw"),
    }
