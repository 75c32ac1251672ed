"""A config with every default filled in and every name resolved."""

from msgspec import Struct

from arena.catalog.entrants import BotSpec
from arena.game import Rules, Variant
from arena.limits import Limits
from arena.sandbox.limits import Level

MAX_GAMES = 100_000_000
MAX_WORKERS = 1024
MAX_SEED = 2**256
MAX_LIMIT = 10**8
MIN_MEMORY_MB = 32
CLASSIC = (Variant("classic", Rules()),)


class Config(Struct, frozen=True, kw_only=True):
    """A checked config, from `load_config`. Its fields are the keys in docs/config.md."""

    name: str = "tournament"
    bots: tuple[BotSpec, ...]
    variants: tuple[Variant, ...] = CLASSIC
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
