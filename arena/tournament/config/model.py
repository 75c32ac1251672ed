"""A config with every default filled in and every name resolved."""

from typing import Any

from msgspec import Struct

from arena.game import Rules
from arena.sandbox.limits import Level, Limits

MAX_GAMES = 100_000_000
MAX_WORKERS = 1024
MAX_SEED = 2**256
MAX_LIMIT = 10**8
MIN_MEMORY_MB = 32


class BotSpec(Struct, frozen=True, omit_defaults=True):
    """One entrant: a `bot` from the catalog, or a `path`, a `command` or both."""

    name: str
    bot: str | None = None
    path: str | None = None
    command: tuple[str, ...] = ()
    options: dict[str, Any] = {}


class Variant(Struct, frozen=True):
    name: str
    rules: Rules


class Config(Struct, frozen=True, kw_only=True):
    name: str = "tournament"
    bots: tuple[BotSpec, ...]
    variants: tuple[Variant, ...] = (Variant("classic", Rules()),)
    schedule: str = "round-robin"
    challengers: tuple[str, ...] = ()
    games: int = 200
    seed: int | None = None
    """None: each run draws its own."""
    limits: Limits = Limits()
    sandbox: Level = "strict"
    workers: int | None = None
    """None: the cores available."""
    file: str | None = None
    """The file that it was read from, which no bot may see."""
