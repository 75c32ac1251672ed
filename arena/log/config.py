"""The shape of a checked config, as `run.json` stores it. `arena.config` reads one from YAML.

The defaults here are those of a stored run that predates a key. A new config may get others.
"""

from typing import Any, Literal

from msgspec import Struct

from arena.game import Rules, Variant
from arena.limits import Level, Limits
from arena.log.marking import Marking

MAX_WORKERS = 1024
MAX_SEED = 2**256
MAX_LIMIT = 10**8
MIN_MEMORY_MB = 32
CardSharing = Literal["shared", "fresh"]
Evidence = Literal["tricks", "wins"]
MAX_GAMES = 100_000_000
CLASSIC = (Variant("classic", Rules()),)


class BotSpec(Struct, frozen=True, omit_defaults=True):
    """What a config asks for: a `bot` from the catalog, or a `path`, a `command` or both."""

    name: str
    bot: str | None = None
    path: str | None = None
    command: tuple[str, ...] = ()
    options: dict[str, Any] = {}


class Stage(Struct, frozen=True, kw_only=True):
    """The settings of one stage, as in docs/formats.md. A config without `stages` is one stage."""

    name: str = ""
    schedule: str = "round-robin"
    games: int = 200
    """How many games each match has, under each variant."""
    variants: tuple[Variant, ...] = CLASSIC
    cards: CardSharing = "shared"
    challengers: tuple[str, ...] = ()
    rounds: int | None = None
    budget: int | None = None
    third_place: bool = False
    schedule_options: dict[str, Any] = {}
    """The settings of a plugin's format."""
    groups: int = 1
    advance: int | None = None
    """How many of each group go on to the next stage. None for all."""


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
    cards: CardSharing = "shared"
    rounds: int | None = None
    budget: int | None = None
    third_place: bool = False
    schedule_options: dict[str, Any] = {}
    stages: tuple[Stage, ...] = ()
    unseeded: tuple[str, ...] = ()
    """The last of the `bots`, which nobody has put in order. Where that matters, lots are drawn."""
    hides_reference_bots: bool = False
    """Whether no submission may load them, even one that was entered under other rules."""
    evidence: Evidence = "wins"
    rating: str = "trueskill"
    unstated: tuple[str, ...] = ()
    """Which of `cards` and `evidence` it left to their defaults. Older runs have other ones."""
    marking: Marking | None = None
    """What `arena mark` decides, if this is one of its runs."""

    @property
    def all_stages(self) -> tuple[Stage, ...]:
        """Its `stages`, or else the one stage that its own keys describe."""
        return self.stages or (Stage(**{key: getattr(self, key) for key in PLAY_KEYS}),)
