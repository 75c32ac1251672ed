"""Checks what an author gives with a version, beside its code: its options and a note."""

from collections.abc import Mapping
from typing import Any

import msgspec

from arena.config.document import document_of
from arena.errors import UsageError
from arena.text import printable

NOTE_CHARACTERS = 200
_OPTIONS_BYTES = 10_000


def checked_options(options: object) -> dict[str, Any]:
    if not isinstance(options, Mapping):
        raise UsageError('The options must be a mapping, such as {"weight": 0.5}.')
    plain: dict[str, Any] = document_of(dict(options)).data() if options else {}
    if len(msgspec.json.encode(plain)) > _OPTIONS_BYTES:
        raise UsageError(
            f"The options take over {_OPTIONS_BYTES:,} bytes. Put the data in a file of the bot's."
        )
    return plain


def checked_note(note: str) -> str:
    """Return the note as one line that is safe to show."""
    if len(line := " ".join(note.split())) > NOTE_CHARACTERS:
        raise UsageError(f"A note has at most {NOTE_CHARACTERS} characters. Shorten it.")
    return printable(line)
