"""A config with every default filled in and every name resolved."""

from typing import Any

from msgspec import Struct

from arena.catalog.entrants import BotSpec
from arena.formats.base import CLASSIC, Cards, Stage
from arena.formats.base import MAX_GAMES as MAX_GAMES
from arena.game import Variant
from arena.limits import Limits
from arena.sandbox.limits import Level

MAX_WORKERS = 1024
MAX_SEED = 2**256
MAX_LIMIT = 10**8
MIN_MEMORY_MB = 32
PLAY_KEYS = [key for key in Stage.__struct_fields__ if key not in ("name", "groups", "advance")]
"""The keys that a config and a stage both have."""


class Config(Struct, frozen=True, kw_only=True):
    """A checked config, from `load_config`. Its fields are the keys in docs/config.md."""

    name: str = "tournament"
    bots: tuple[BotSpec, ...]
    variants: tuple[Variant, ...] = CLASSIC
    schedule: str = "round-robin"
    challengers: tuple[str, ...] = ()
    games: int = 200
    seed: int | None = None
    """The number that deals the cards. With None, each run draws its own."""
    limits: Limits = Limits()
    sandbox: Level = "strict"
    workers: int | None = None
    """How many games are played at once. None stands for the cores available."""
    file: str | None = None
    """The file that it was read from, which no bot may see."""
    cards: Cards = "shared"
    rounds: int | None = None
    budget: int | None = None
    third_place: bool = False
    schedule_options: dict[str, Any] = {}
    stages: tuple[Stage, ...] = ()
    unseeded: tuple[str, ...] = ()
    """The last of the `bots`, which nobody has put in order. Where that matters, lots are drawn."""
    hides_reference_bots: bool = False
    """Whether no submission may load them, even one that was entered under other rules."""

    @property
    def all_stages(self) -> tuple[Stage, ...]:
        """Its `stages`, or else the one stage that its own keys describe."""
        return self.stages or (Stage(**{key: getattr(self, key) for key in PLAY_KEYS}),)
