"""Reads the keys that say who plays whom: a config's own, and those of each of its `stages`."""

from collections.abc import Callable, Sequence
from typing import Any, get_args

from arena.catalog.catalog import MAX_NAME_LENGTH
from arena.config.values import Value
from arena.config.variants import read_variants
from arena.errors import UsageError
from arena.formats.builtin import format_named
from arena.formats.groups import split
from arena.game import Variant
from arena.log.config import (
    CLASSIC,
    MAX_GAMES,
    PLAY_KEYS,
    CardSharing,
    Stage,
)
from arena.plugins.manager import Plugins
from arena.text import listed

STAGE_KEYS = ("groups", "advance")
_INHERITED = ("games", "variants", "cards")
_FORMAT_KEYS = {"rounds": "swiss", "budget": "adaptive", "third_place": "knockout"}
_MOST_STAGES, _MOST_ROUNDS = 20, 1000


def read_play(
    document: Value,
    fields: dict[str, Value],
    names: Sequence[str],
    plugins: Plugins,
    variants: tuple[Variant, ...] = (),
) -> dict[str, Any]:
    """Read the keys among `fields` that say who plays whom. They may name or inherit `variants`."""
    own = {key: value for key, value in fields.items() if key in PLAY_KEYS}
    settings = _settings(own, names, plugins, variants)
    if variants:
        settings.setdefault("variants", variants)
    for key in fields.keys() & set(STAGE_KEYS):
        raise fields[key].error(
            f"`{key}` belongs to a stage. Write: stages: [{{groups: 2, advance: 2}}, "
            "{schedule: knockout}]"
        )
    if "stages" not in fields:
        stage = _stage(settings, plugins)
        _check(stage, document, own, names, plugins)
        return settings | {"games": stage.games, "cards": stage.cards}
    for key in own.keys() - set(_INHERITED):
        raise own[key].error(f"With `stages`, `{key}` belongs to one of the stages. Move it there.")
    return settings | {"stages": _stages(fields["stages"], settings, names, plugins)}


def variants_played(
    fields: dict[str, Value], plugins: Plugins, inherited: tuple[Variant, ...] = ()
) -> tuple[Variant, ...]:
    stages = fields["stages"].items() if "stages" in fields else []
    given = [stage.fields(Stage.__struct_fields__).get("variants") for stage in stages] or [None]
    own = inherited or CLASSIC
    if "variants" in fields:
        own = read_variants(fields["variants"], plugins, inherited)
    lists = [read_variants(value, plugins, own) if value else own for value in given]
    return tuple(variant for variants in lists for variant in variants)


def _settings(
    fields: dict[str, Value],
    names: Sequence[str],
    plugins: Plugins,
    defined: Sequence[Variant] = (),
) -> dict[str, Any]:
    readers: dict[str, Callable[[Value], Any]] = {
        "name": lambda value: value.name(MAX_NAME_LENGTH),
        "schedule": lambda value: plugins.schedule(value.text())[0],
        "games": _games,
        "variants": lambda value: read_variants(value, plugins, defined),
        "cards": lambda value: value.keyword(get_args(CardSharing)),
        "challengers": lambda value: tuple(item.keyword(names) for item in value.items()),
        "rounds": lambda value: value.whole_number(1, _MOST_ROUNDS),
        "budget": lambda value: value.whole_number(2, MAX_GAMES),
        "third_place": Value.flag,
        "schedule_options": _options,
        "groups": lambda value: value.whole_number(1, len(names)),
        "advance": lambda value: value.whole_number(1, len(names)),
    }
    settings = {}
    for key, value in fields.items():
        with value.blamed():
            settings[key] = readers[key](value)
    if "challengers" in settings:
        settings.setdefault("schedule", "gauntlet")
    return settings


def _stage(settings: dict[str, Any], plugins: Plugins) -> Stage:
    schedule = settings.get("schedule", "round-robin")
    # A few deals would favour one style in all its matches. Challengers tend to play alike.
    cards = "fresh" if schedule == "round-robin" else "shared"
    defaults: dict[str, Any] = {
        "games": format_named(schedule, plugins).default_games,
        "cards": cards,
    }
    return Stage(**defaults | settings)


def _stages(
    value: Value, inherited: dict[str, Any], names: Sequence[str], plugins: Plugins
) -> tuple[Stage, ...]:
    if not 0 < len(items := value.items()) <= _MOST_STAGES:
        raise value.error(f"`stages` needs from 1 to {_MOST_STAGES} entries.")
    stages: list[Stage] = []
    playing = list(names)
    for number, item in enumerate(items, 1):
        fields = item.fields(Stage.__struct_fields__)
        own = _settings(fields, names, plugins, inherited.get("variants", ()))
        stage = _stage({"name": f"stage {number}"} | inherited | own, plugins)
        if "challengers" in fields and (stages or stage.groups > 1):
            raise fields["challengers"].error(
                "Only a first stage without groups can name `challengers`. Remove them."
            )
        _require_distinct(stage, stages, item)
        groups = split(playing, stage.groups)
        if len(playing) < 2:
            raise item.error(f"Only one bot reaches '{stage.name}'. Let more `advance` to it.")
        if (smallest := min(map(len, groups))) < 2:
            raise fields["groups"].error(
                f"'{stage.name}' has {len(playing)} bots for {stage.groups} groups, and each "
                "needs two. Use fewer `groups`."
            )
        for group in groups:
            _check(stage, item, fields, group, plugins)
        if stage.advance and item is items[-1]:
            raise fields["advance"].error("No stage comes after this one. Remove `advance`.")
        if stage.advance and stage.advance > smallest:
            raise fields["advance"].error(
                f"{stage.advance} cannot advance from a group of {smallest}. Lower `advance`."
            )
        playing = playing[: stage.advance * stage.groups if stage.advance else None]
        stages.append(stage)
    return tuple(stages)


def _require_distinct(stage: Stage, earlier: Sequence[Stage], item: Value) -> None:
    if any(other.name == stage.name for other in earlier):
        raise item.error(f"Two stages are named '{stage.name}'. Rename one.")
    rules = {variant.name: variant.rules for other in earlier for variant in other.variants}
    if clash := [one.name for one in stage.variants if rules.get(one.name, one.rules) != one.rules]:
        raise item.error(f"{listed(clash)} has other rules in an earlier stage. Rename it here.")


def _check(
    stage: Stage, whole: Value, fields: dict[str, Value], names: Sequence[str], plugins: Plugins
) -> None:
    kind = format_named(stage.schedule, plugins)
    for key in fields.keys() & {*_FORMAT_KEYS, "challengers", "schedule_options"} - set(kind.keys):
        other = _FORMAT_KEYS.get(key, "gauntlet" if key == "challengers" else "")
        raise fields[key].error(
            f"The schedule '{stage.schedule}' has no `{key}`. Remove it"
            + (f", or set `schedule: {other}`." if other else ".")
        )
    blamed = [
        fields[key] for key in (*kind.keys, "schedule") if key in fields.keys() - {"challengers"}
    ]
    with next(iter(blamed), whole).blamed():
        try:
            kind(names, stage).check()
        except UsageError:
            raise
        except Exception as error:
            raise UsageError(
                f"The schedule '{stage.schedule}' failed: {error!r}. Choose another."
            ) from None


def _games(value: Value) -> int:
    games = value.whole_number(1, MAX_GAMES)
    if games % 2:
        raise value.error(f"`games` must be even, since games come in pairs. Use {games + 1}.")
    return games


def _options(value: Value) -> Any:
    if not value.is_mapping:
        raise value.error(f"{value.key} must be a mapping, such as {{lives: 2}}.")
    return value.data()
