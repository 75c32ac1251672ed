"""Who plays: the house bots, and the current version of each entrant who is not disabled."""

from arena.errors import UsageError
from arena.log.config import BotSpec
from arena.server.accounts import entrants
from arena.server.setup import current


def house_bots() -> list[BotSpec]:
    """Return the config's bots, without the entrants' that `all-submissions` takes in."""
    house = current().config.ladder.bots
    own = set(
        entrants().filter(name__in=[bot.name for bot in house]).values_list("name", flat=True)
    )
    return [bot for bot in house if bot.name not in own]


def require_own_names() -> None:
    """Raise if a house bot has an entrant's name, which would keep it out of play."""
    accounts = {account.name: account for account in entrants()}
    for bot in current().config.ladder.bots:
        if bot.name in accounts and not accounts[bot.name].owns(bot.bot):
            raise UsageError(
                f"An entrant has joined as '{bot.name}', which the config also calls a house bot. "
                "Give that bot another `name`."
            )


def entered_names() -> list[str]:
    """Return the names of the entrants who play. It is quick, since it does not ask the store."""
    enabled = entrants().filter(is_active=True, bot_is_enabled=True, upload__status="entered")
    return list(enabled.values_list("name", flat=True).distinct())


def entered_bots() -> list[BotSpec]:
    codes = filter(None, map(current().context.store.latest, entered_names()))
    return [BotSpec(code.name, code.label) for code in codes]
