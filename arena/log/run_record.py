"""The shape of `run.json`. See docs/log.md."""

import os
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from arena.limits import Level
from arena.log.config import Config


class BotRecord(Struct, frozen=True):
    """What a run stores of an entrant, to know it again."""

    digest: str
    identity: str
    """A hash of the files, the entry point and the options: equal for the same program."""


class StoreRecord(Struct, frozen=True):
    """The store that a run's submissions and class are in."""

    home: str
    identity: str
    """A hash that stays the same when the store is moved."""


class RunRecord(Struct, frozen=True, kw_only=True):
    """What `run.json` says of a run: its config, seed and bots."""

    format: Literal[1] = 1
    name: str
    created: str
    seed: int | None
    """The number that deals the cards. None if the file has lost it, which only `resume` minds."""
    seed_digits: str = ""
    """The seed again, as text: many JSON tools round large numbers."""
    sandbox: Level
    versions: dict[str, str]
    config: Config
    bots: dict[str, BotRecord]
    left_out: dict[str, str]
    """Bots that could not start, each with the reason."""
    games: int
    """How many games the first round holds; a comparison may stop sooner."""
    comparison: dict[str, Any] | None = None
    given_seed: str = ""
    """The config's seed, as text, if an author could know its cards and `seed` is made from it."""
    store: StoreRecord | None = None
    folder: str = ""
    """Where the run was when this was written, by which a copy is noticed."""
    updates: int = 0
    """How many `field` entries the journal must at least have, unless it is damaged."""

    @property
    def release(self) -> str:
        """The release that began the run, such as "1.0"."""
        return self.versions.get("padan-arena", "").rpartition(".")[0]

    def with_own_defaults(self, config: Config) -> Config:
        """Return a config for going on with the run, with the defaults that it began under."""
        if self.release not in ("1.0", "1.1"):
            return config
        earlier, stages = Config(bots=()), config.stages
        if len(stages) == len(self.config.stages):
            both = zip(stages, self.config.stages, strict=True)
            stages = tuple(replace(stage, cards=begun.cards) for stage, begun in both)
        defaults = {key: getattr(earlier, key) for key in config.unstated}
        return replace(config, stages=stages, unstated=(), **defaults)

    def has_moved(self, folder: Path) -> bool:
        """Tell whether the run, which is in `folder` now, is known to have been elsewhere."""
        return self.folder not in ("", os.path.realpath(folder))

    def moved_along(self, path: str, folder: Path) -> Path:
        """Return where `path` is now, if it was moved or copied with the run to `folder`."""
        if not self.has_moved(folder):
            return Path(path)
        return (folder / os.path.relpath(os.path.realpath(path), self.folder)).resolve()
