"""Reads the `variants` of a config, and a variant named on the command line."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from arena.catalog.catalog import MAX_NAME_LENGTH
from arena.config.values import Value
from arena.game import Rules, Variant, rules
from arena.plugins.manager import Plugins
from arena.text import find, suggest


def read_variant(value: Value, plugins: Plugins) -> Variant:
    if not value.is_mapping:
        with value.blamed():
            return Variant(*plugins.variant(value.name(MAX_NAME_LENGTH)))
    fields = value.fields(["name", *Rules.__struct_fields__])
    name = fields.pop("name").name(MAX_NAME_LENGTH) if "name" in fields else ""
    options = {key: _rule_option(key, option) for key, option in fields.items()}
    named = plugins.variants()
    if known := find(name, named):
        return Variant(known, replace(named[known], **options))
    if not options:
        raise value.error(f"The variant '{name}' sets no option. {suggest(name, named)}")
    described = ",".join(f"{key}={option}".lower() for key, option in options.items())
    return Variant(name or described, Rules(**options))


def read_variants(
    value: Value, plugins: Plugins, defined: Sequence[Variant] = ()
) -> tuple[Variant, ...]:
    """Read a list of variants, which may name those that are already `defined`."""
    known = {variant.name: variant for variant in defined}
    variants: dict[str, Variant] = {}
    for item in value.items():
        name = None if item.is_mapping else find(item.text(), known)
        variant = known[name] if name else read_variant(item, plugins)
        if variant.name in variants:
            raise item.error(f"Two variants are named '{variant.name}'. Rename or remove one.")
        variants[variant.name] = variant
    if not variants:
        raise value.error("`variants` is empty. List one, such as classic, or remove the key.")
    return tuple(variants.values())


def _rule_option(key: str, value: Value) -> Any:
    if key == "trump_change":
        return value.flag()
    if span := {"target": rules.TARGETS, "tricks_per_pile": rules.TRICKS_PER_PILE}.get(key):
        return value.whole_number(span[0], span[-1])
    keywords = {"pile_lead": rules.PILE_LEADS, "finish": rules.FINISHES, "tie": rules.TIES}
    return value.keyword(keywords[key])
