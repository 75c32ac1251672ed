"""Who plays: the house bots, and the current version of each entrant who is not disabled."""

from arena.catalog.entrants import BotSpec
from arena.server.accounts import entrants
from arena.server.setup import current


def house_bots() -> list[BotSpec]:
    """A config's `all-submissions` takes in the entrants' too, and those are left out here."""
    names = set(entrants().values_list("name", flat=True))
    return [bot for bot in current().contest.ladder.bots if bot.name not in names]


def entered_bots() -> list[BotSpec]:
    names = entrants().filter(is_active=True, bot_is_enabled=True).values_list("name", flat=True)
    codes = filter(None, map(current().context.store.latest, names))
    return [BotSpec(code.name, code.label) for code in codes]
