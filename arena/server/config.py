"""A config as a server reads it: a ladder with a house field, and a final among whoever enters."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from arena.config.bots import read_bots
from arena.config.contest import FINAL_KEYS, Contest, read_contest
from arena.config.document import document_of, read_document
from arena.config.marks import Target, read_targets
from arena.config.reading import KEYS, contest_variants, read_settings
from arena.config.stages import read_play
from arena.config.values import Value
from arena.context import Context
from arena.errors import UsageError
from arena.formats.builtin import format_named
from arena.game import Variant
from arena.limits import Limits
from arena.log.config import PLAY_KEYS, BotSpec, Config
from arena.plugins.manager import Plugins
from arena.text import fold, listed

logger = logging.getLogger(__name__)

GAME_MS = 30_000
"""The default limit on a game's thinking, since on a server everyone waits for a slow bot."""
_FINAL_GAMES_PER_BOT = 4000
_LADDER_KEYS = ("variants", "games", "budget")
_KEPT_IN_THE_FINAL = ("limits", "sandbox", "workers", "file", "evidence", "rating")
_ANY_FIELD = [f"bot {number}" for number in range(256)]


class ServerConfig(NamedTuple):
    ladder: Config
    contest: Contest
    variants: tuple[Variant, ...]
    """The variants of the ladder and of the final together."""
    targets: tuple[Target, ...]

    @property
    def house_plays_final(self) -> bool:
        house = self._final.fields(FINAL_KEYS).get("house")
        return house is None or house.flag()

    def final(self, bots: Sequence[BotSpec], plugins: Plugins) -> Config:
        """Return the final's config for bots in seeding order. Raises if its stages do not fit."""
        names, fields = [bot.name for bot in bots], self._final.fields(FINAL_KEYS)
        play = read_play(self._final, fields, names, plugins, self.ladder.variants)
        kind = format_named(play.get("schedule", "round-robin"), plugins)
        if kind.is_one_round and not fields.keys() & {"games", "stages"}:
            pairs = _FINAL_GAMES_PER_BOT // 2 // (len(bots) - 1)
            play["games"] = min(play["games"], 2 * max(2, pairs))
        kept = {key: getattr(self.ladder, key) for key in _KEPT_IN_THE_FINAL}
        return Config(name=f"{self.ladder.name}: the final", bots=tuple(bots), **kept, **play)

    @property
    def _final(self) -> Value:
        return self.contest.final or document_of({})


def read_server_config(path: Path | None, context: Context) -> ServerConfig:
    """Read and check a server's config. Without a file, every key has its default."""
    document = read_document(path) if path else document_of({})
    fields, plugins = document.fields(KEYS), context.plugins
    settings: dict[str, Any] = {"name": path.stem if path else "Padan ladder"}
    settings |= read_settings(fields, plugins) | {"file": path and str(path.absolute())}
    if settings.pop("seed", None) is not None:
        logger.warning("A server draws its own seeds, so the config's `seed` is not used.")
    limits = settings.get("limits", Limits())
    settings["limits"] = replace(limits, game_ms=limits.game_ms or GAME_MS)
    folder = path.absolute().parent if path else Path.cwd()
    if "bots" in fields:
        with fields["bots"].blamed():
            house, _ = read_bots(fields["bots"], folder, context.catalog, updating=True, least=0)
    else:
        references = [code.name for code in context.catalog.installed if code.is_reference]
        house = tuple(BotSpec(name, name) for name in references)
    own = {key: fields[key] for key in _LADDER_KEYS if key in fields}
    adaptive = own | {"schedule": document_of("adaptive")}
    ladder = Config(
        bots=house, **settings, **read_play(document, adaptive, _ANY_FIELD[:2], plugins)
    )
    contest = read_contest(fields["contest"]) if "contest" in fields else Contest()
    _check_other_schedules(fields, contest)
    targets = read_targets(contest, folder, context.catalog)
    config = ServerConfig(ladder, contest, contest_variants(own, contest, plugins), targets)
    # The final is read now, so that a mistake in it does not wait for the deadline.
    _ = config.house_plays_final
    _require_some_field_fits(config, plugins)
    return config


def _require_some_field_fits(config: ServerConfig, plugins: Plugins) -> None:
    # Several sizes are tried: groups need a large field, and a small budget a small one.
    for size in (2, 8, 32):
        with suppress(UsageError):
            config.final(list(map(BotSpec, _ANY_FIELD[:size])), plugins)
            return
    config.final(list(map(BotSpec, _ANY_FIELD)), plugins)


def _check_other_schedules(fields: dict[str, Value], contest: Contest) -> None:
    """Refuse a format that may be meant for the final, and warn of keys for `arena run` alone."""
    schedule = fold(fields["schedule"].text()) if "schedule" in fields else "adaptive"
    if not contest.final and ("stages" in fields or schedule not in ("adaptive", "round-robin")):
        raise fields["stages" if "stages" in fields else "schedule"].error(
            "A ladder chooses its own matches, and the final would be a round-robin. Put the "
            "final's format under `final`, in `contest`."
        )
    unused = [key for key in (*PLAY_KEYS, "stages") if key in fields and key not in _LADDER_KEYS]
    if unused := [key for key in unused if (key, schedule) != ("schedule", "adaptive")]:
        logger.warning(
            "A ladder chooses its own matches, so %s is not used. The final's format goes under "
            "`final`, in `contest`.",
            listed(f"`{key}`" for key in unused),
        )
