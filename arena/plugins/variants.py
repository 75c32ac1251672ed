"""The built-in named variants."""

from arena.game import Rules
from arena.plugins.hooks import hookimpl

YIELDING = {"one-deal": Rules(target=1, tie="draw")}
"""A plugin or a config may have had these names first, and then keeps its own rules for them."""


@hookimpl
def padan_variants() -> dict[str, Rules]:
    return {"classic": Rules(), "two-trumps": Rules(trump_change=True), **YIELDING}
