"""Reads a config as `arena mark` does: who gets marks, and whom they are to beat."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from arena.catalog.catalog import Catalog
from arena.config.bots import read_bot, read_bots
from arena.config.contest import Contest, read_contest
from arena.config.reading import KEYS, forbids_reference_code, one_bot, open_config, read_settings
from arena.config.stages import variants_played
from arena.context import Context
from arena.errors import UsageError
from arena.log.config import BotSpec, Config
from arena.log.marking import Mark, Marking


class Target(NamedTuple):
    """A bot to beat, and what that is worth."""

    bot: BotSpec
    points: float


def read_targets(contest: Contest, folder: Path, catalog: Catalog) -> tuple[Target, ...]:
    targets: dict[str, Target] = {}
    for mark in contest.marks:
        bot = read_bot(mark.beat, folder, catalog)
        if bot.name in targets:
            raise mark.beat.error(
                f"Two marks are for beating '{bot.name}'. Remove one, or give its bot a name of "
                "its own: {beat: {name: second, bot: ...}, points: ...}"
            )
        targets[bot.name] = Target(bot, mark.points)
    return tuple(targets.values())


def read_marking_config(
    source: str | os.PathLike[str] | Mapping[str, Any], bots: Sequence[object], context: Context
) -> Config:
    """Return the config that marks `bots`, or else the submissions among the config's own."""
    document, folder, settings = open_config(source)
    fields, plugins = document.fields(KEYS), context.plugins
    contest = read_contest(fields["contest"]) if "contest" in fields else Contest()
    if not (targets := read_targets(contest, folder, context.catalog)):
        raise document.error(
            "The config states no marks. Under `contest`, add: marks: [{beat: greedy, points: 100}]"
        )
    marked = [one_bot(bot, context) for bot in bots]
    if not marked and "bots" in fields:
        with fields["bots"].blamed():
            named, _ = read_bots(fields["bots"], folder, context.catalog, updating=True, least=0)
        opponents = {target.bot.bot for target in targets}
        marked = [bot for bot in named if "@" in (bot.bot or "") and bot.bot not in opponents]
    if not marked:
        raise UsageError(
            "No submission is among the config's `bots`. Name your own bot after the config, as in "
            "`arena mark CONFIG ./mine --out DIR`. For a class, add `all-submissions` to `bots`, "
            f"and check that its store is {context.store.home}."
        )
    base = Config(
        bots=(),
        variants=tuple(dict.fromkeys(variants_played(fields, plugins))),
        hides_reference_bots=forbids_reference_code(fields),
        **settings | read_settings(fields, plugins),
    )
    return marking_config(base, marked, targets)


def marking_config(base: Config, marked: Sequence[BotSpec], targets: Sequence[Target]) -> Config:
    """Return the config that marks those bots under the variants and limits of `base`."""
    names = [bot.name for bot in marked]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UsageError(f"Two of the bots are named '{twice}'. Mark one at a time.")
    bots, marks = list(marked), []
    for bot, points in targets:
        opponent = bot.name
        while any(one.name == opponent for one in bots):
            opponent += " (to beat)"
        bots.append(replace(bot, name=opponent))
        marks.append(Mark(bot.name, points, opponent))
    kept = "name variants seed limits sandbox workers file hides_reference_bots evidence rating"
    return Config(
        bots=tuple(bots),
        marking=Marking(tuple(names), tuple(marks)),
        **{key: getattr(base, key) for key in kept.split()},
    )
