"""Gives each team, and each student who is in none, a name for their bot."""

import itertools
import logging
import re
import secrets
from collections.abc import Collection, Mapping

from arena.catalog.catalog import ALL_SUBMISSIONS, MAX_NAME_LENGTH, Catalog
from arena.catalog.store import Store
from arena.classroom.register import Author, Register, RosterRow, Student
from arena.text import fold, letters

logger = logging.getLogger(__name__)


def name_bot(
    author: Author,
    register: Register,
    rows: Mapping[Student, RosterRow],
    catalog: Catalog,
    taken: Collection[str] = (),
) -> None:
    """Name the author's bot. One that is in the store is renamed only for a new alias."""
    aliases = [rows[one].alias for one in register.members(author) if one in rows]
    aliases, old = list(filter(None, aliases)), author.bot
    is_issued = bool(old) and catalog.store.was_issued(old)
    if aliases and author.alias not in aliases:
        author.alias = aliases[0]
    elif register.hides_names and not author.alias:
        author.alias = made_up_name()
        logger.info("%s has no alias, and is given one: %s.", author.name, author.alias)
    elif is_issued:
        return
    others = [name for one in register.authors if one is not author for name in one.bot_names]
    author.bot = _free_name(author, [*others, *taken], catalog)
    if author.alias and author.bot not in (old, wanted_bot_name(author)):
        logger.warning(
            "The name %s is or was another bot's, so that alias becomes %s.",
            *(author.alias, author.bot),
        )
    if is_issued and author.bot != old:
        author.former_bots.append(old)
        logger.info("%s is called %s from now on.", old, author.bot)


def made_up_name() -> str:
    # At random, so that it does not even give away a place on the roster.
    return f"player {100_000 + secrets.randbelow(900_000)}"


def carry_out_renames(author: Author, store: Store) -> None:
    """Bring the store in line with the register, even if an earlier try was cut short."""
    for old in set(author.former_bots) - {author.bot}:
        store.rename(old, author.bot)
    for code in store.versions(author.bot, withdrawn=True) if author.bot else ():
        store.amend(code, author=author.name, author_id=author.id)


def wanted_bot_name(author: Author) -> str:
    """Return the author's alias or else their name, in a form that a bot may have.

    >>> [wanted_bot_name(Student(name=name)) for name in ("Lee, Sam", "sam@example.org")]
    ['Sam Lee', 'sam example.org']
    """
    name = author.alias or author.name
    if name.count(",") == 1 and isinstance(author, Student):
        name = " ".join(reversed(name.split(",")))
    return " ".join(re.sub("[@/]", " ", name).split())[: MAX_NAME_LENGTH - 10].strip() or "unnamed"


def _free_name(author: Author, others: Collection[str], catalog: Catalog) -> str:
    """Return the `wanted_bot_name`, with a number after it if that is another's.

    It may be the name of a bot that was submitted on its own with this author. If it is the
    author's own name, that bot may also have no author.
    """
    taken = {ALL_SUBMISSIONS, *map(fold, others), *(fold(code.name) for code in catalog.installed)}
    seen_as = author.seen_as if isinstance(author, Student) else []
    own = {letters(author.name), *(letters(seen.name) for seen in seen_as)}
    own |= set() if author.alias else {""}

    def is_free(name: str) -> bool:
        versions = catalog.store.versions(name, withdrawn=True)
        authors = {letters(code.provenance.author) for code in versions}
        return fold(name) not in taken and (name in author.bot_names or authors <= own)

    wanted = wanted_bot_name(author)
    numbered = (f"{wanted} ({number})" for number in itertools.count(2))
    return next(filter(is_free, itertools.chain([wanted], numbered)))
