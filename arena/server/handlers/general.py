"""What anyone may see beside the runs: how to start, the rules, the queue and the starters."""

import json
import shlex
from collections.abc import Callable
from functools import cache

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from arena.files import zip_of
from arena.kits.packing import KitRules, kit_zip
from arena.server import field, jobs, responses, templates
from arena.server.errors import Refusal
from arena.server.models import UNFINISHED, WAITING, Account, Upload
from arena.server.setup import current
from arena.submissions import LANGUAGES
from arena.submissions.scaffold import starter_files

_STARTER, _MOST_ROWS = "my_bot", 200
_KINDS = {"css": "text/css; charset=utf-8", "js": "text/javascript; charset=utf-8"}


def start(request: HttpRequest, _: Account | None) -> HttpResponse:
    config = current().config
    return responses.page(request, "start.html", config=config, languages=LANGUAGES)


def queue(request: HttpRequest, _: Account | None) -> HttpResponse:
    waiting = Upload.objects.filter(status__in=WAITING).order_by("status", "pk")
    matches = jobs.practice_matches() | jobs.tries()
    practice = matches.filter(status__in=UNFINISHED).order_by("-status", "pk")
    return responses.page(
        request,
        "queue.html",
        uploads=waiting.values_list("bot", "status", "created")[:_MOST_ROWS],
        practice=practice.values_list("account__bot", "status", "created")[:_MOST_ROWS],
    )


def rules(request: HttpRequest, _: Account | None) -> HttpResponse:
    config = current().config
    limits, words = config.ladder.limits, ["arena", "check", f"./{_STARTER}"]
    for variant in config.variants:
        changes = variant.rules.changes
        words += ["--variant", json.dumps(changes) if changes else "classic"]
    for key in limits.__struct_fields__:
        words += [f"--{key.replace('_', '-')}", str(getattr(limits, key))]
    return responses.page(
        request,
        "rules.html",
        config=config,
        now=timezone.now(),
        house=[bot.name for bot in field.house_bots()],
        check_command=shlex.join(words),
        practice_games=jobs.PRACTICE_GAMES,
        practice_kept=jobs.KEPT,
    )


def starter(request: HttpRequest, _: Account | None, language: str) -> HttpResponse:
    return _zip_file(f"{_STARTER}.zip", _starter, language)


def kit(request: HttpRequest, _: Account | None, language: str) -> HttpResponse:
    return _zip_file("padan-kit.zip", _kit, language)


def static(request: HttpRequest, _: Account | None, name: str) -> HttpResponse:
    if name not in templates.BUNDLES:
        raise Refusal(404, "There is no such file.")
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return HttpResponse(templates.bundle(name), _KINDS[name.partition(".")[2]], headers=headers)


def _zip_file(name: str, make: Callable[[str], bytes], language: str) -> HttpResponse:
    if language not in LANGUAGES:
        raise Refusal(404, f"There are starter bots for {', '.join(LANGUAGES)}.")
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(make(language), "application/zip", headers=headers)


@cache
def _kit(language: str) -> bytes:
    ladder, contest, variants, targets = current().config
    rules = KitRules(
        variants, ladder.variants, ladder.limits, contest.allow_reference_code, targets
    )
    return kit_zip(rules, language, current().context)


@cache
def _starter(language: str) -> bytes:
    files = starter_files(_STARTER, language)
    return zip_of({f"{_STARTER}/{path}": content for path, content in files.items()})
