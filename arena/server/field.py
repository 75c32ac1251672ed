"""Who plays: the house bots, and the current version of each participant who is not disabled."""

from arena.errors import UsageError
from arena.game import Variant
from arena.log.config import BotSpec
from arena.server.accounts import participants
from arena.server.errors import Refusal
from arena.server.models import Upload
from arena.server.setup import current


def house_bots() -> list[BotSpec]:
    """Return the config's bots, without the participants' that `all-submissions` takes in."""
    house = current().config.ladder.bots
    own = set(
        Upload.objects.filter(bot__in=[bot.name for bot in house]).values_list("bot", flat=True)
    )
    return [bot for bot in house if bot.name not in own]


def require_own_names() -> None:
    """Raise if a house bot has a participant's name, which would keep it out of play."""
    accounts = {account.bot: account for account in participants()}
    for bot in current().config.ladder.bots:
        if bot.name in accounts and not accounts[bot.name].owns(bot.bot):
            raise UsageError(
                f"A participant has joined as '{bot.name}', which the config also calls a house "
                "bot. Give that bot another `name`."
            )


def entered_names() -> list[str]:
    """Return the names of the participants' bots that play, quickly: it does not ask the store."""
    enabled = participants().filter(is_active=True, bot_is_enabled=True)
    entered = Upload.objects.filter(status="entered").values("bot")
    names = enabled.filter(bot__in=entered).values_list("bot", flat=True)
    return list(dict.fromkeys(names))


def entered_bots() -> list[BotSpec]:
    codes = filter(None, map(current().context.store.latest, entered_names()))
    return [BotSpec(code.name, code.label) for code in codes]


def bot_named(name: str, bots: list[BotSpec]) -> BotSpec:
    """Return the one of `bots` that a form has chosen."""
    for bot in bots:
        if bot.name == name:
            return bot
    raise Refusal(404, "There is no such opponent. Choose one from the list.")


def variant_named(name: str) -> Variant:
    """Return the contest's variant that a form has chosen; by default its first."""
    for variant in current().config.variants:
        if name in ("", variant.name):
            return variant
    raise Refusal(404, "This contest has no such variant. Choose one from the list.")
