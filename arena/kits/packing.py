"""Makes a kit's files. Its config is written anew, so nothing else of the contest's gets in."""

import logging
import os
from collections.abc import Mapping, Sequence
from importlib import resources
from string import Template
from typing import Any, NamedTuple

import msgspec
import yaml

from arena.config.marks import Target, read_targets
from arena.config.reading import KEYS, open_config, read_entry_rules
from arena.config.stages import variants_played
from arena.context import Context
from arena.files import zip_of
from arena.game import Variant
from arena.kits.own_wheel import own_wheel
from arena.limits import Limits
from arena.plugins.variants import padan_variants
from arena.report import templates
from arena.submissions.scaffold import main_file, starter_files
from arena.text import listed

logger = logging.getLogger(__name__)

_BOT, _CONFIG = "mine", "contest.yaml"


class KitRules(NamedTuple):
    """What a kit tells of a contest."""

    variants: Sequence[Variant]
    marked_under: Sequence[Variant]
    """The variants that decide the marks. The rest are the final's."""
    limits: Limits
    allows_reference_code: bool
    targets: Sequence[Target]


def read_kit_rules(
    source: str | os.PathLike[str] | Mapping[str, Any], context: Context
) -> KitRules:
    variants, limits, contest = read_entry_rules(source, context.plugins)
    document, folder, _ = open_config(source)
    marked_under = tuple(dict.fromkeys(variants_played(document.fields(KEYS), context.plugins)))
    targets = read_targets(contest, folder, context.catalog)
    return KitRules(variants, marked_under, limits, contest.allow_reference_code, targets)


def kit_zip(contest: KitRules, language: str, context: Context) -> bytes:
    variants, marked_under, limits, allows_reference_code, targets = contest
    references = {code.name for code in context.catalog.installed if code.is_reference}
    public = [target for target in targets if target.bot.bot in references]
    if private := [target for target in targets if target not in public]:
        logger.info(
            "A kit holds nobody's bot, so students cannot try the mark for beating %s.",
            listed(target.bot.name for target in private),
        )
    rules: dict[str, Any] = {"allow_reference_code": allows_reference_code}
    if public:
        rules["marks"] = [{"beat": _opponent(one), "points": _points(one)} for one in public]
    if in_final := [variant for variant in variants if variant not in marked_under]:
        rules["final"] = {"variants": _written(in_final)}
    config = {
        "bots": [f"./{_BOT}", "random", "greedy", "counter"],
        "variants": _written(marked_under),
        "limits": {key: one for key, one in msgspec.structs.asdict(limits).items() if one},
        "contest": rules,
    }
    wheel_name, wheel = own_wheel()
    starter = {f"{_BOT}/{path}": data for path, data in starter_files(_BOT, language).items()}
    first_verdict = f"mark {_CONFIG} ./{_BOT}" if public else f"compare ./{_BOT} greedy"
    begin = Template((resources.files(__package__) / "begin.py.in").read_text("utf-8"))
    page = templates.render(
        "kit.html",
        title="Write a Padan bot",
        data={},
        holds_bots_text=False,
        first_verdict=first_verdict,
        bot_file=main_file(starter),
        is_python=language == "python",
        variants=list(dict.fromkeys(variants)),
        limits=limits,
        marks=public,
        other_points=sum(target.points for target in private),
        allows_reference_code=allows_reference_code,
    )
    values = {"wheel": wheel_name, "bot": _BOT, "language": language, "verdict": first_verdict}
    return zip_of(
        {
            "START-HERE.html": page.encode(),
            "begin.py": begin.substitute(values).encode(),
            _CONFIG: yaml.safe_dump(
                config,
                default_flow_style=None,
                sort_keys=False,
                encoding="utf-8",
                allow_unicode=True,
            ),
            wheel_name: wheel,
            **starter,
        }
    )


def _written(variants: Sequence[Variant]) -> list[object]:
    """Write variants so that they need no plugin."""
    return [
        one.name
        if padan_variants().get(one.name) == one.rules
        else {"name": one.name, **msgspec.to_builtins(one.rules)}
        for one in variants
    ]


def _opponent(target: Target) -> object:
    bot = target.bot
    return bot.name if bot.name == bot.bot and not bot.options else msgspec.to_builtins(bot)


def _points(target: Target) -> float:
    return int(target.points) if target.points.is_integer() else target.points
