"""Which names a participant may take, and which look alike."""

import re
import unicodedata
from functools import cache, lru_cache

from arena.text import fold

MAX_LENGTH = 40
RULE = (
    f"A name has up to {MAX_LENGTH} letters, digits, spaces and - _ . ' and begins with a letter "
    "or a digit."
)

# These count as letters or marks, and show nothing.
_INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
# With the vowel points of Hebrew and Arabic, which a name may be written with or without.
_ACCENTS = re.compile("[\u0300-\u036f\u05b0-\u05bd\u05c1\u05c2\u064b-\u0655\u0674]")
_APOSTROPHES = re.compile("['\u02b9-\u02bd]")
_MOST_MARKS = 3


def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).replace("\u2019", "'").split())


def is_usable(name: str) -> bool:
    kinds = "".join("." if one in " -_.'" else unicodedata.category(one)[0] for one in name)
    return (
        len(name) <= MAX_LENGTH
        and bool(re.fullmatch(rf"([LN]M{{0,{_MOST_MARKS}}}\.*)+", kinds))
        and not _INVISIBLE.search(name)
    )


def look_alike(first: str, second: str) -> bool:
    """Tell whether a reader could take one name for the other.

    >>> look_alike("Ian", "lan"), look_alike("Zoë", "zoe"), look_alike("ian", "lan")
    (True, True, False)
    """
    return not _shapes(first).isdisjoint(_shapes(second))


@lru_cache(maxsize=4096)
def _shapes(name: str) -> frozenset[str]:
    forms = name, unicodedata.normalize("NFKD", name), "".join(map(_prototype, name))
    return frozenset(
        re.sub("[ _.-]+", "-", _skeleton(fold(text))).strip("-")
        for form in (*forms, *(_APOSTROPHES.sub("", one) for one in forms[:2]))
        for text in (form, _skeleton(form))
    )


def _skeleton(text: str) -> str:
    """Replace each character with what it looks like, without accents."""
    mapped = "".join(map(_prototype, unicodedata.normalize("NFD", text)))
    plain = "".join(map(_prototype, unicodedata.normalize("NFKD", mapped)))
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", plain))


@cache
def _prototype(character: str) -> str:
    """Return the text that stands for a character and all that Unicode says look like it."""
    from confusable_homoglyphs.confusables import confusables_data as table

    def entries(text: str) -> list[str]:
        # The table wraps right-to-left letters in marks.
        found = table.get(text) or table.get(f"\u200e{text}\u200e", ())
        return [entry["c"].strip("\u200e") for entry in found]

    return max(
        [character, *entries(character)], key=lambda text: (len(entries(text)), len(text), text)
    )
