"""The server's templates, scripts and styles. They are built on the report's."""

import hashlib
from functools import cache
from typing import Any

import jinja2

from arena.marking.results import EXPLANATION
from arena.report import templates
from arena.report.faults import everyone
from arena.text import megabytes, options_text


def _parts(names: str, kind: str = "js") -> list[str]:
    return [f"parts/{name}.{kind}" for name in names.split()]


_REPLAY = _parts("elements address packing position felt prints replay")
BUNDLES = {
    "site.css": [
        "page.css",
        *_parts("tables stages replay pictures", "css"),
        *("site.css", "play.css", "editor.css"),
    ],
    "show.css": ["show.css"],
    "site.js": ["site.js"],
    "run.js": [
        *_REPLAY,
        *_parts("tables leaderboard heat bot games overview"),
        *("asking.js", "history.js", "run.js"),
    ],
    "play.js": [*_parts("elements felt"), "asking.js", "play.js"],
    "own-game.js": [*_REPLAY, "own-game.js"],
    "editor.js": [*_REPLAY, "asking.js", "drafts.js", "editor.js"],
    "show.js": [*_parts("elements packing felt"), "show.js"],
    "ace.js": ["ace/ace.js", "ace/mode-python.js", "ace/ext-searchbox.js"],
}


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


@cache
def bundle(name: str) -> bytes:
    environment = _environment()
    assert environment.loader
    parts = [environment.loader.get_source(environment, part)[0] for part in BUNDLES[name]]
    is_own_script = name.endswith(".js") and name != "ace.js"
    return "\n".join(['"use strict";'] * is_own_script + parts).encode()


@cache
def _address_of(name: str) -> str:
    # The address changes with the content, so browsers may keep a bundle for ever.
    return f"/static/{name}?{hashlib.sha256(bundle(name)).hexdigest()[:10]}"


@cache
def _environment() -> jinja2.Environment:
    report = templates.environment()
    assert report.loader
    ace = jinja2.PackageLoader("django_ace", "static/django_ace")
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader("arena.server", "web"), report.loader, ace])
    own = report.overlay(loader=loader, auto_reload=False)
    own.globals = report.globals | {
        "everyone": everyone,
        "marks_explanation": EXPLANATION,
        "static": _address_of,
        "megabytes": megabytes,
        "options_text": options_text,
    }
    return own
