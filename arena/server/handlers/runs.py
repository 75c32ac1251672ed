"""The pages and data of a run: the ladder, the final, a practice match or a try."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, get_args
from urllib.parse import urlencode

import msgspec
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import get_conditional_response
from markupsafe import Markup

from arena.game.position_text import rule_words
from arena.log.output import is_output_full, read_output, read_prints
from arena.log.records import GameRecord
from arena.report.faults import locate_fault
from arena.report.packing import pack_game
from arena.server import jobs, responses
from arena.server.errors import Refusal
from arena.server.game_list import GameFilter, GameList, GameOutcome, ListedGame
from arena.server.history import chart_points
from arena.server.home import Served
from arena.server.models import UNFINISHED, Account, ContestStatus, Job
from arena.server.setup import current
from arena.text import listed, printable_lines

_USUAL_GAMES, _MOST_GAMES, _MOST_SKIPPED = 50, 200, 20_000
_MOST_OUTPUTS, _EARLIER_OUTPUTS = 100, 3


class _Run(NamedTuple):
    """A run that the asker may see."""

    key: str
    files: Served
    owns: Callable[[str | None], bool]
    """Whether the asker may read what a version said: it is theirs, or they are staff."""
    own_bots: list[str]

    @property
    def games(self) -> GameList:
        return GameList(self.files.games, self.files.run)


def ladder_page(request: HttpRequest, account: Account | None) -> HttpResponse:
    return _run_page(request, _run("ladder", account), "")


def final_page(request: HttpRequest, account: Account | None) -> HttpResponse:
    if not _may_see_final(account):
        return responses.page(request, "final.html")
    return _run_page(request, _run("final", account), "The final")


def practice_page(request: HttpRequest, account: Account, number: int) -> HttpResponse:
    job = _own_job(account, "practice", number)
    if job.status != "done":
        return responses.page(request, "job.html", job=job, is_waiting=job.status in UNFINISHED)
    run = _run(f"practice-{number}", account)
    return _run_page(request, run, " against ".join(job.subjects), job.note or "It is not rated.")


def output_page(request: HttpRequest, account: Account, bot: str = "") -> HttpResponse:
    """Show what the account's own bot printed, or to staff what `bot` did."""
    run, outputs = _asked_run(request, account), []
    run = run._replace(own_bots=[bot]) if bot else run
    for name in run.own_bots:
        printed = read_output(run.files.run, name, _EARLIER_OUTPUTS)
        latest = sorted(printed, key=lambda game: -1 if game is None else game, reverse=True)
        for game in latest[:_MOST_OUTPUTS]:
            label = _label_in(run, game, name)
            # Only on a ladder can a name have been another's.
            if run.owns(label) or (game is None and run.key != "ladder"):
                outputs.append({"game": game, "label": label or name, "text": printed[game]})
    place = {"ladder": "/", "final": "/final"}.get(run.key) or f"/{run.key.replace('-', '/')}"
    return responses.page(
        request, "output.html", bot=bot, outputs=outputs, place=place, most=_MOST_OUTPUTS
    )


def leaderboard(request: HttpRequest, account: Account | None) -> HttpResponseBase:
    return _file(request, _asked_run(request, account).files.leaderboard, "application/json")


def board(request: HttpRequest, account: Account | None) -> HttpResponseBase:
    return _file(request, _asked_run(request, account).files.board, "text/plain; charset=utf-8")


def games(request: HttpRequest, account: Account | None) -> HttpResponse:
    run, given = _asked_run(request, account), request.GET
    outcome: Any = given.get("outcome") or "any"
    if outcome not in get_args(GameOutcome):
        raise Refusal(400, f"`outcome` is one of {listed(get_args(GameOutcome))}.")
    if outcome in ("won", "lost", "fault") and not given.get("bot"):
        raise Refusal(400, f"The outcome `{outcome}` needs a `bot`.")
    names = {key: given.get(key, "") for key in ("bot", "opponent", "variant")}
    before = _number(request, "before", 2**53, 0, 2**53)
    counted = bool(_number(request, "counted", 0, 0, 1)) and run.key == "ladder"
    log_bytes = _number(request, "log_bytes", 2**53, 0, 2**53)
    wanted = GameFilter(
        **names, outcome=outcome, before=before, counted=counted, log_bytes=log_bytes
    )
    limit = _number(request, "limit", _USUAL_GAMES, 1, _MOST_GAMES)
    found = run.games.find(wanted, limit + 1, _number(request, "skip", 0, 0, _MOST_SKIPPED))
    following = None
    if len(found) > limit:
        kept = {key: given[key] for key in given if key != "skip"}
        following = f"{request.path}?{urlencode(kept | {'before': found[limit - 1].id})}"
    shown = [game.seen_by(run.owns) for game in found[:limit]]
    return responses.json({"games": shown, "next": following})


def game(request: HttpRequest, account: Account | None, number: int) -> HttpResponse:
    return responses.json(_game(_asked_run(request, account), number))


def replay(request: HttpRequest, account: Account | None, number: int) -> HttpResponse:
    run = _asked_run(request, account)
    record, mirror = _game(run, number), run.games.game(number ^ 1)
    seats = zip(record.players, record.versions or (None, None), strict=True)
    own = [bot if run.owns(label) else None for bot, label in seats]
    return responses.json(
        {
            "prints": [read_prints(run.files.run, bot, number) if bot else {} for bot in own],
            "printsAreCut": any(is_output_full(run.files.run, bot) for bot in own if bot),
            "game": ListedGame.of(record).seen_by(run.owns),
            "mirror": mirror and ListedGame.of(mirror).seen_by(run.owns),
            "detail": record.fault and printable_lines(record.fault.message),
            "onOwnTurn": record.fault and locate_fault(record).on_own_turn,
            "ruleWords": rule_words(record.rules),
            **pack_game(record)._asdict(),
        }
    )


def history(request: HttpRequest, _: Account | None) -> HttpResponse:
    return responses.json(chart_points(request.GET.get("bot", ""), request.GET.get("variant", "")))


def _label_in(run: _Run, number: int | None, bot: str) -> str | None:
    record = None if number is None else run.games.game(number)
    labels = dict(zip(record.players, record.versions or (), strict=False)) if record else {}
    return labels.get(bot)


def _run_page(request: HttpRequest, run: _Run, heading: str, note: str = "") -> HttpResponse:
    html = ""
    with suppress(FileNotFoundError):
        html = run.files.board.read_text("utf-8")
    return responses.page(
        request, "run.html", run=run, heading=heading, note=note, board=Markup(html)
    )


def _asked_run(request: HttpRequest, account: Account | None) -> _Run:
    return _run(request.GET.get("run") or "ladder", account)


def _run(key: str, account: Account | None) -> _Run:
    home, (kind, _, number) = current().home, key.partition("-")
    own = [account.bot] if account and account.bot else []
    if key == "ladder":
        folder = home.ladder
    elif key == "final" and _may_see_final(account):
        folder = home.final
    elif account and kind in ("practice", "try") and number.isdecimal() and len(number) < 10:
        job = _own_job(account, kind, int(number))
        if job.status != "done":
            raise Refusal(404, "Those games have not been played, or are no longer stored.")
        if kind == "try":
            return _Run(key, Served(job.folder), lambda label: label == jobs.TRY_VERSION, [])
        folder, own = job.folder, list(filter(account.owns, job.subjects))
    else:
        raise Refusal(404, "There is no such run, or it has not been published.")

    def may_read(label: str | None) -> bool:
        return account is not None and (account.is_staff or account.owns(label))

    return _Run(key, Served(folder), may_read, own)


def _may_see_final(account: Account | None) -> bool:
    final = ContestStatus.now().final
    return bool(final == "published" or (final == "played" and account and account.is_staff))


def _own_job(account: Account, kind: str, number: int) -> Job:
    if (job := Job.objects.filter(pk=number, kind=kind, account=account).first()) is None:
        raise Refusal(404, "You have no match of that number.")
    return job


def _game(run: _Run, number: int) -> GameRecord:
    if (record := run.games.game(number)) is None:
        raise Refusal(404, "There is no game of that number, or it has not ended yet.")
    if record.fault and not run.owns(record.versions and record.versions[record.fault.seat]):
        return msgspec.structs.replace(
            record, fault=msgspec.structs.replace(record.fault, detail="")
        )
    return record


def _file(request: HttpRequest, path: Path, kind: str) -> HttpResponseBase:
    try:
        file = path.open("rb")
    except FileNotFoundError:
        raise Refusal(503, "The leaderboard is being worked out. Ask again shortly.", 2) from None
    facts = os.fstat(file.fileno())
    tag = f'"{facts.st_mtime_ns:x}-{facts.st_size:x}"'
    response: HttpResponseBase | None = get_conditional_response(request, tag)
    if response:
        file.close()
    response = response or FileResponse(file, content_type=kind)
    response["ETag"] = tag
    return response


def _number(request: HttpRequest, key: str, usual: int, low: int, high: int) -> int:
    text = request.GET.get(key) or str(usual)
    if not (text.isdecimal() and len(text) < 20 and low <= int(text) <= high):
        raise Refusal(400, f"`{key}` is a whole number from {low:,} to {high:,}.")
    return int(text)
