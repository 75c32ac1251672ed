"""Other people's text, made safe to show and to name files after."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping

from arena.sandbox import system

# Controls, line separators, lone surrogates, and the marks that reorder what follows them.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    r"""Escape text into one line that a terminal shows and does not obey.

    >>> print(printable("\x1b[2Jcafé"))
    \x1b[2Jcafé
    """
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_lines(text: str) -> str:
    return "\n".join(printable(line.expandtabs(4)) for line in re.split("\r?\n", text))


def shorten(text: str, limit: int) -> str:
    """Cut out the middle: a traceback's last line matters as much as its first."""
    if len(text) <= limit:
        return text
    head = limit // 3
    return f"{text[:head]}…{text[head + 1 - limit :]}"


def gist(detail: str) -> str:
    """Return the most telling line of a fault's detail: its exception, or else its first line."""
    if raised := re.findall(r"^  File .*\n(?:  .*\n)*+(\S.*)", detail, re.MULTILINE):
        return str(raised[-1])
    lines = [line for line in detail.split("\n") if line.strip()] or [""]
    named = [line for line in lines if re.match(r"[\w.]*(Error|Exception|Exit)\b", line)]
    return named[-1] if named else lines[0]


def decode(data: bytes, errors: str = "strict") -> str:
    """Turn a file's bytes into text. It may be in any form of Unicode, as editors save them."""
    return data.decode(json.detect_encoding(data), errors)


def listed(names: Iterable[object], most: int = 5) -> str:
    """Join names for a sentence, and cut a long list short.

    >>> listed("abc"), listed("abcdefg", 2)
    ('a, b and c', 'a, b and 5 more')
    """
    words = list(map(str, names))
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def lower_ascii(text: str) -> str:
    """Return the text in lower case, without accents and without other scripts."""
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()


def file_name(name: str) -> str:
    """Turn a name into one path component, distinct even on a file system that ignores case.

    >>> file_name("greedy"), file_name("../Greedy")
    ('greedy', 'greedy.0737631e')
    """
    slug = re.sub("[^a-z0-9_@]+", "-", lower_ascii(name)).strip("-")[:48] or "unnamed"
    if slug == name:
        return slug
    return f"{slug}.{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def fold(word: str) -> str:
    """Return the form in which keywords are compared: `Round_Robin` is `round-robin`."""
    return re.sub(r"[\s_-]+", "-", unicodedata.normalize("NFKC", word).strip().casefold())


def letters(text: str) -> str:
    """Return the form in which people's names are compared: only letters and digits, plain.

    >>> letters("O'Brien, Zoë")
    'obrienzoe'
    """
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def find(word: str, choices: Collection[str]) -> str | None:
    """Return the choice that `word` means: itself, or the only one that folds to the same."""
    if word in choices:
        return word
    folded = fold(word)
    alike = [choice for choice in choices if fold(choice) == folded]
    return alike[0] if len(alike) == 1 else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return advice on an unknown word: the nearest choice, or else all the choices."""
    import difflib

    folded = {fold(choice): choice for choice in choices}
    if nearest := difflib.get_close_matches(fold(word[:100]), folded, n=1):
        return f"Did you mean '{folded[nearest[0]]}'?"
    if not folded:
        return "There are none."
    return f"Choose from: {shorten(', '.join(folded.values()), 300)}."


def without_password(text: str) -> str:
    return re.sub(r"://[^/@\s]*@", "://", text)


def shell_word(value: object) -> str:
    """Quote a value for a command that the user is told to run."""
    return system.quote(str(value))


def options_text(options: Mapping[str, object]) -> str:
    """Write a bot's options as --set takes them.

    >>> options_text({"depth": 2, "style": "bold"})
    'depth=2 style="bold"'
    """
    pairs = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in options.items())
    return printable(" ".join(pairs))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def megabytes(size: int) -> str:
    """Write a number of bytes in MB, rounded up.

    >>> megabytes(0), megabytes(2000), megabytes(25 * 2**20), megabytes(2**31)
    ('0 MB', '0.1 MB', '25 MB', '2,048 MB')
    """
    tenths = -(-10 * size // 2**20)
    return f"{tenths / 10:,.{int(tenths < 1000)}f}".removesuffix(".0") + " MB"
