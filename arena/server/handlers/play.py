"""The pages and data of a person's game against a bot."""

from django.http import HttpRequest, HttpResponse
from msgspec.structs import replace

from arena.report.terminal import variant_text
from arena.server import field, responses
from arena.server.addresses import network_of
from arena.server.errors import Refusal
from arena.server.models import Account, ContestStatus
from arena.server.play.room import ROOM
from arena.server.play.table import IDLE_SECONDS, Table
from arena.server.setup import current

_SESSION_KEY = "table"
_PATIENCE_SECONDS = 0.1
"""How long a request waits for the bot. It holds one of a few threads, so a page asks again."""


def page(request: HttpRequest, account: Account | None) -> HttpResponse:
    table = _own_table(request)
    if table and not table.is_over:
        return responses.page(request, "play.html", table=table, idle_minutes=IDLE_SECONDS // 60)
    return responses.page(
        request,
        "choose-game.html",
        table=table,
        is_lost=table is None and request.session.pop(_SESSION_KEY, None),
        house=field.house_bots(),
        entered=field.entered_names() if account else [],
        variants=current().config.variants,
        against=request.GET.get("against") or (table and table.opponent.name),
    )


def begin(request: HttpRequest, account: Account | None) -> HttpResponse:
    setup, given = current(), request.POST
    if not setup.contest.tables:
        raise Refusal(403, "This contest has no games for people.")
    if ContestStatus.now().paused or setup.disk_is_low():
        raise Refusal(409, "Play is paused. Try again later.")
    bots = field.house_bots()
    if account and given.get("opponent") not in [bot.name for bot in bots]:
        bots = field.entered_bots()
    opponent = field.bot_named(given.get("opponent", ""), bots)
    variant = field.variant_named(given.get("variant", ""))
    if given.get("length") == "short":
        target = min(variant.rules.target, variant.rules.tricks_per_deal // 2 + 1)
        variant = replace(variant, rules=replace(variant.rules, target=target))
    table = Table(opponent, variant, account.pk if account else None)
    ROOM.open(table, str(table.account or network_of(request)), _own_table(request))
    request.session[_SESSION_KEY] = table.id
    return responses.go_to(request, "/play")


def leave(request: HttpRequest, _: Account | None) -> HttpResponse:
    if table := _own_table(request):
        table.close("You left it.")
    return responses.go_to(request, "/play")


def state(request: HttpRequest, _: Account | None) -> HttpResponse:
    return responses.json(_required_table(request).shown)


def move(request: HttpRequest, _: Account | None) -> HttpResponse:
    table = _required_table(request)
    opponent = table.opponent
    if opponent not in field.house_bots() and opponent.name not in field.entered_names():
        table.close("That bot has left the contest.")
    table.answer(request.POST.get("turn", ""), request.POST.get("move", ""), _PATIENCE_SECONDS)
    return responses.json(table.shown)


def replay_page(request: HttpRequest, account: Account | None) -> HttpResponse:
    table = _required_table(request)
    may_read = account is not None and (account.is_staff or account.owns(table.opponent.bot))
    if (game := table.replay(may_read)) is None:
        raise Refusal(404, "Your last game has not been played to its end.")
    game["rules"] = variant_text(table.variant.name, table.variant.rules)
    return responses.page(request, "own-game.html", game=game)


def _own_table(request: HttpRequest) -> Table | None:
    return ROOM.find(request.session.get(_SESSION_KEY, ""))


def _required_table(request: HttpRequest) -> Table:
    if (table := _own_table(request)) is None:
        raise Refusal(404, "You have no game here. One ends when the server is restarted.")
    return table
