"""Reads a whole config. Everything is checked here, before any game."""

import os
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, get_args

from msgspec.structs import replace

from arena.catalog.catalog import MAX_NAME_LENGTH
from arena.catalog.namesakes import require_same_code
from arena.config.bots import looks_like_path, read_bot, read_bots
from arena.config.contest import FINAL_KEYS, Contest, read_contest
from arena.config.document import document_of, read_document
from arena.config.stages import STAGE_KEYS, read_play, variants_played
from arena.config.values import Value
from arena.context import Context
from arena.errors import UsageError
from arena.game import Variant
from arena.limits import Level, Limits
from arena.log.config import (
    MAX_LIMIT,
    MAX_SEED,
    MAX_WORKERS,
    MIN_MEMORY_MB,
    BotSpec,
    Config,
    Evidence,
)
from arena.plugins.manager import Plugins
from arena.ranking.systems import DEFAULT_SYSTEM, evidence_for

_FILLED_IN = ("file", "unseeded", "hides_reference_bots", "unstated", "marking")
KEYS = [key for key in Config.__struct_fields__ if key not in _FILLED_IN] + ["contest"]


def read_config(
    source: str | os.PathLike[str] | Mapping[str, Any], context: Context, updating: bool = False
) -> Config:
    """Read a YAML file, or a mapping of the same shape whose paths are relative to here.

    For `updating` a run, a bot that has been withdrawn is passed over, and is no mistake.
    """
    return _read(*open_config(source), context, updating)


def open_config(
    source: str | os.PathLike[str] | Mapping[str, Any],
) -> tuple[Value, Path, dict[str, Any]]:
    """Return a config unread, the folder that its paths start from, and what its file implies."""
    if isinstance(source, Mapping):
        return document_of(dict(source)), Path.cwd(), {}
    path = Path(source)
    defaults = {"name": path.stem, "file": str(path.absolute())}
    return read_document(path), path.absolute().parent, defaults


def read_entry_rules(
    source: str | os.PathLike[str] | Mapping[str, Any], plugins: Plugins
) -> tuple[tuple[Variant, ...], Limits, Contest]:
    """Read what a hand-in is held to. The config's bots are skipped: they may be yet to come."""
    fields = open_config(source)[0].fields(KEYS)
    limits = read_limits(fields["limits"]) if "limits" in fields else Limits()
    contest = read_contest(fields["contest"]) if "contest" in fields else Contest()
    return contest_variants(fields, contest, plugins), limits, contest


def contest_variants(
    fields: dict[str, Value], contest: Contest, plugins: Plugins
) -> tuple[Variant, ...]:
    """Return every variant that a config's bots may have to play, its final's too."""
    own = variants_played(fields, plugins)
    final = variants_played(contest.final.fields(FINAL_KEYS), plugins, own) if contest.final else ()
    return (*own, *(variant for variant in final if variant not in own))


def one_bot(bot: object, context: Context, hand_in: bool = False) -> BotSpec:
    """Read a name, a path or a mapping, as under `bots` in a config."""
    return read_bot(document_of(_as_mapping(bot, context)), Path.cwd(), context.catalog, hand_in)


def comparison_config(
    bot: object, opponent: object, settings: Mapping[str, Any], context: Context
) -> Config:
    """Return the config of one match. Two versions of one bot get names that tell them apart."""
    given = [_as_mapping(bot, context), _as_mapping(opponent, context)]
    names = [one_bot(one, context).name for one in given]
    if names[0] == names[1]:
        names = [f"{names[0]} (A)", f"{names[1]} (B)"]
    bots = [one | {"name": name} for one, name in zip(given, names, strict=True)]
    config = read_config({"name": "compare", "cards": "shared", **settings, "bots": bots}, context)
    if config.stages:
        raise UsageError("A comparison is one match. Leave out the keys of a schedule.")
    if len(config.variants) > 1:
        raise UsageError("A comparison is under one variant. Name only one.")
    return config


def _as_mapping(bot: object, context: Context) -> dict[str, Any]:
    """Describe a bot as a config would. Part of a name is completed, which a config never does."""
    mapping = dict(bot) if isinstance(bot, Mapping) else {"bot": bot}
    name = mapping.get("bot")
    if isinstance(name, str) and not looks_like_path(name, Path.cwd()):
        mapping["bot"] = whole = context.catalog.whole_name(name)
        if "@" not in whole and context.catalog.has(whole):
            code = context.catalog.find(whole)
            # An author who edits the file that they submitted most likely means the file.
            if code.provenance.location == str(file := Path(f"{code.name}.py").absolute()):
                require_same_code(file, code, context.catalog)
    return mapping


def _read(
    document: Value, folder: Path, settings: dict[str, Any], context: Context, updating: bool
) -> Config:
    fields = document.fields([*KEYS, *STAGE_KEYS])
    if "bots" not in fields:
        raise document.error("The config names no bots. Add: bots: [greedy, counter]")
    settings |= read_settings(fields, context.plugins)
    with fields["bots"].blamed():
        settings["bots"], settings["unseeded"] = read_bots(
            fields["bots"], folder, context.catalog, updating
        )
    settings["hides_reference_bots"] = forbids_reference_code(fields)
    names = [bot.name for bot in settings["bots"]]
    config = Config(**settings, **read_play(document, fields, names, context.plugins))
    if config.sandbox == "none" and (commands := [bot for bot in config.bots if bot.command]):
        raise fields["sandbox"].error(
            f"'{commands[0].name}' is a command, so it needs a process. Use strict or process."
        )
    return config


def forbids_reference_code(fields: dict[str, Value]) -> bool:
    """Tell whether a config says in so many words that no bot may load the reference bots."""
    if "contest" not in fields or read_contest(fields["contest"]).allow_reference_code:
        return False
    return "allow_reference_code" in fields["contest"].fields(Contest.__struct_fields__)


def read_settings(fields: dict[str, Value], plugins: Plugins) -> dict[str, Any]:
    """Read the keys of a `Config` that say neither who plays nor whom."""
    readers: dict[str, Callable[[Value], Any]] = {
        "name": lambda value: value.name(MAX_NAME_LENGTH),
        "seed": lambda value: value.whole_number(0, MAX_SEED),
        "limits": read_limits,
        "sandbox": lambda value: value.keyword(get_args(Level)),
        "workers": lambda value: value.whole_number(1, MAX_WORKERS),
        "evidence": lambda value: value.keyword(get_args(Evidence)),
        "rating": lambda value: plugins.rating_system(value.text())[0],
    }
    settings: dict[str, Any] = {"rating": DEFAULT_SYSTEM}
    for key in filter(readers.__contains__, fields):
        with fields[key].blamed():
            settings[key] = readers[key](fields[key])
    with fields["evidence"].blamed() if "evidence" in fields else nullcontext():
        settings["evidence"] = evidence_for(settings["rating"], settings.get("evidence"))
    return settings | {"unstated": tuple(key for key in ("cards", "evidence") if key not in fields)}


def read_limits(value: Value, others: Limits = Limits()) -> Limits:  # noqa: B008
    """Read the `limits`. Those that are not given are taken from `others`."""
    return replace(
        others,
        **{
            key: limit.whole_number(MIN_MEMORY_MB if "memory" in key else 1, MAX_LIMIT)
            for key, limit in value.fields(Limits.__struct_fields__).items()
        },
    )
