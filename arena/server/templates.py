"""The server's templates, scripts and styles. They are built on the report's."""

import hashlib
from functools import cache
from typing import Any

import jinja2

from arena.marking.results import EXPLANATION
from arena.report import templates
from arena.report.faults import everyone
from arena.report.terminal import variant_text
from arena.text import megabytes, options_text

_PARTS = "elements address packing position felt prints replay"
_PARTS += " tables leaderboard heat bot games overview"
BUNDLES = {
    "site.css": [
        "page.css",
        "parts/tables.css",
        "parts/stages.css",
        "parts/replay.css",
        "site.css",
    ],
    "site.js": ["site.js"],
    "run.js": [*(f"parts/{part}.js" for part in _PARTS.split()), "history.js", "run.js"],
}


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


@cache
def bundle(name: str) -> bytes:
    environment = _environment()
    assert environment.loader
    parts = [environment.loader.get_source(environment, part)[0] for part in BUNDLES[name]]
    return "\n".join(['"use strict";'] * name.endswith(".js") + parts).encode()


@cache
def _address_of(name: str) -> str:
    # The address changes with the content, so browsers may keep a bundle for ever.
    return f"/static/{name}?{hashlib.sha256(bundle(name)).hexdigest()[:10]}"


@cache
def _environment() -> jinja2.Environment:
    report = templates.environment()
    assert report.loader
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader("arena.server", "web"), report.loader])
    own = report.overlay(loader=loader, auto_reload=False)
    own.globals = report.globals | {
        "everyone": everyone,
        "marks_explanation": EXPLANATION,
        "static": _address_of,
        "megabytes": megabytes,
        "options_text": options_text,
        "variant_text": variant_text,
    }
    return own
