"""The name that each student's bot is entered under."""

import itertools
import re
import secrets
from collections.abc import Sequence

from arena.catalog.catalog import ALL_SUBMISSIONS, MAX_NAME_LENGTH, Catalog
from arena.classroom.people import first_name_first
from arena.classroom.register import Student
from arena.text import fold, letters


def usable_name(text: str) -> str:
    """
    >>> usable_name("Lee, Sam"), usable_name("sam@example.org")
    ('Sam Lee', 'sam example.org')
    """
    name = " ".join(re.sub("[@/]", " ", first_name_first(text)).split())
    return name[: MAX_NAME_LENGTH - 10].strip() or "unnamed"


def made_up_alias() -> str:
    """Draw an alias that says nothing of its student, not even their place on the roster."""
    return f"player {100_000 + secrets.randbelow(900_000)}"


def free_name(student: Student, everyone: Sequence[Student], catalog: Catalog) -> str:
    """Their alias or name, with a number after it if that is another's.

    It may be the name of a bot that was submitted on its own with this author. If it is the
    student's own name, that bot may also have no author.
    """
    others = [one for one in everyone if one is not student]
    taken = {fold(name) for one in others for name in (one.bot, *one.former_bots)}
    taken |= {ALL_SUBMISSIONS, *(fold(code.name) for code in catalog.installed)}

    def is_free(name: str) -> bool:
        authors = {code.provenance.author for code in catalog.store.versions(name, withdrawn=True)}
        is_theirs = name in (student.bot, *student.former_bots)
        own = {letters(student.name), *(letters(seen.name) for seen in student.seen_as)}
        own |= set() if student.alias else {""}
        return fold(name) not in taken and (is_theirs or set(map(letters, authors)) <= own)

    wanted = usable_name(student.alias or student.name)
    numbered = (f"{wanted} ({number})" for number in itertools.count(2))
    return next(filter(is_free, itertools.chain([wanted], numbered)))
