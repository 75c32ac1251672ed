"""The names in a zip. Most programs write them in an encoding that the archive does not state."""

import re
import struct
import unicodedata
import zlib
from collections.abc import Sequence
from contextlib import suppress
from zipfile import ZipInfo

_UTF8_FLAG, _UNICODE_PATH_FIELD = 0x800, 0x7075
_CYRILLIC = "[\u0410-\u044f\u0401\u0451]"


def member_names(members: Sequence[ZipInfo]) -> tuple[list[str], list[str]]:
    """Every member's name; and those of them that are a guess."""
    stated = [_stated_name(member) for member in members]
    unknown = [_raw(one) for one, name in zip(members, stated, strict=True) if name is None]
    codec = "cp866" if all(map(_looks_russian, unknown)) else "cp850"
    names = [
        (_raw(member).decode(codec) if name is None else name).replace("\\", "/")
        for member, name in zip(members, stated, strict=True)
    ]
    return names, [name for name, known in zip(names, stated, strict=True) if known is None]


def _raw(member: ZipInfo) -> bytes:
    return member.orig_filename.partition("\0")[0].encode("cp437")


def _stated_name(member: ZipInfo) -> str | None:
    if member.flag_bits & _UTF8_FLAG:
        return member.filename
    raw = _raw(member)
    with suppress(UnicodeError):
        # macOS stores an accent apart from its letter, and source code does not.
        return unicodedata.normalize("NFC", (_unicode_path(member.extra, raw) or raw).decode())
    return None


def _unicode_path(extra: bytes, raw: bytes) -> bytes | None:
    """WinRAR and Info-ZIP add the name in UTF-8, with a checksum of the other."""
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH_FIELD and field[:5] == struct.pack("<BL", 1, zlib.crc32(raw)):
            return field[5:]
    return None


def _looks_russian(raw: bytes) -> bool:
    """Whole words of Cyrillic, where a Western name has an accent among plain letters."""
    words = re.findall("[A-Za-z\x80-\uffff]+", raw.decode("cp866"))
    return all(word.isascii() or re.fullmatch(f"{_CYRILLIC}+", word) for word in words)
