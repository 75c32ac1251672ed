"""Compares people's names, as sites and spreadsheets write them."""

import itertools
import re
from difflib import get_close_matches
from functools import lru_cache

from arena.text import letters

SHORTEST_PART = 3
_MOST_WORDS = 6


def words_of(name: str) -> list[str]:
    return list(filter(None, map(letters, re.split(r"[\s,._/()-]+", name))))


@lru_cache(maxsize=8192)
def spellings(name: str) -> frozenset[str]:
    """Return the ways to run a name's words together. Two names that share one may be the same.

    >>> sorted(spellings("Lee, Sam")), sorted(spellings("leesam"))
    (['leesam', 'samlee'], ['leesam'])
    """
    words = words_of(name)
    return frozenset("".join(words[at:] + words[:at]) for at in range(len(words)))


def agree(first: str, second: str) -> bool:
    """Say whether two names can be one person's, as when one leaves out a middle name.

    That is not enough to know someone by, but it confirms an id.

    >>> agree("heronamber", "Amber J. Heron"), agree("Coral Vole", "Dusty Vole")
    (True, False)
    """
    return bool(spellings(first) & _short_forms(second) or spellings(second) & _short_forms(first))


@lru_cache(maxsize=8192)
def _short_forms(name: str) -> frozenset[str]:
    # Canvas drops the letters that are not ASCII.
    forms = [spellings(name), spellings(name.encode("ascii", "ignore").decode())]
    words = words_of(name)[:_MOST_WORDS]
    for size in range(2, len(words)):
        forms += [spellings(" ".join(some)) for some in itertools.combinations(words, size)]
    return frozenset().union(*forms)


def look_alike(first: str, second: str) -> bool:
    """Say whether two names share a word, or differ by little more than a slip of the pen."""
    shared = set(words_of(first)) & set(words_of(second))
    return any(len(word) >= SHORTEST_PART for word in shared) or any(
        get_close_matches(one, spellings(second), cutoff=0.8) for one in spellings(first)
    )


def names_team(shown: str, team: str) -> bool:
    """Say whether a download's name is the team's. Moodle 3 writes `Team-Full Name`."""
    return letters(shown) == letters(team) != "" or shown.casefold().startswith(
        f"{team.casefold()}-"
    )
