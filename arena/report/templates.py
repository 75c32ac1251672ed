"""Filling in the templates under web/."""

import math
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from arena.ranking.standings import Table
from arena.report import stages, tables
from arena.report.game_data import script_json
from arena.report.terminal import variant_text
from arena.text import count, printable, printable_lines


def render(template: str, **context: Any) -> str:
    return environment().get_template(template).render(context)


@cache
def environment() -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.PackageLoader("arena.report", "web"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    made.globals.update(
        tables=tables, stages=stages, scale=_scale, count=count, variant_text=variant_text
    )
    made.filters.update(
        printable=printable,
        printable_lines=printable_lines,
        script_json=lambda data: Markup(script_json(data)),
    )
    return made


def _scale(table: Table) -> tuple[float, float]:
    """Return the ends of an axis that holds every bot's mu ± 3 sigma."""
    ends = [row.mu + k * row.sigma for row in table.standings for k in (-3, 3)] or [0]
    return math.floor(min(ends)), math.ceil(max(ends) + 1e-9)
