"""Changing a private copy of a bot, so that what ran on its author's machine runs here."""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from arena.catalog.code import Code
from arena.catalog.editable import editable_libraries
from arena.catalog.scripts import Imports, follow_imports, module_files
from arena.catalog.snapshots import copy_code
from arena.text import utf16_codec

_SOURCES = re.compile(r"\.(py|[cm]?js|java|[ch](pp|c|xx)?|rs|go|cs|sh|toml)$|^makefile$", re.I)
_CODING_LINE = re.compile(r"\A((?:.*\n)?[ \t]*#.*?coding[:=][ \t]*)[-\w.]+")
_SQLITE, _JOURNAL_VERSIONS = b"SQLite format 3\0", 18


def imports_of(code: Code) -> Imports:
    """Of a Python bot, or of a command's Python files."""
    root = Path(code.root)
    folder = root / code.import_dir
    if code.command:
        files = [root / word for word in code.command if word.lower().endswith(".py")]
        inside = [file for file in files if Path(os.path.normpath(file)).is_relative_to(root)]
        return follow_imports(filter(os.path.isfile, inside), root)
    if code.entry_is_file:
        return follow_imports([root / code.entry], folder if code.import_dir else None)
    module = code.entry.partition(":")[0]
    importable = all(map(str.isidentifier, module.split(".")))
    return follow_imports(module_files(folder, module) if importable else [], folder)


def make_readable(code: Code, imports: Imports) -> None:
    """Changes only a bot that could not run as it is, since any change gives it a new identity."""
    root = Path(code.root)
    _to_utf8(imports.own_files)
    if code.build:
        sources_to_utf8(root)
    if imports.outside & {"sqlite3", "dbm", "shelve"}:
        for file in filter(Path.is_file, root.rglob("*")):
            _without_write_ahead_log(file)


def add_editable_libraries(
    code: Code, imported: Iterable[str], secrets: Collection[Path], with_bots: bool
) -> tuple[Code, list[str]]:
    """The code as it is with them, and their names."""
    folder = Path(code.root, code.import_dir)
    places = editable_libraries(imported, with_bots)
    places = [place for place in places if not (folder / place.name).exists()]
    for place in places:
        copy_code(place, folder / place.name, secrets)
    if places and code.entry_is_file:
        code = replace(code, import_dir=".")
    return code, [place.stem for place in places]


def sources_to_utf8(folder: Path) -> None:
    _to_utf8(file for file in folder.rglob("*") if _SOURCES.search(file.name) and file.is_file())


def _to_utf8(files: Iterable[Path]) -> None:
    for file in files:
        with file.open("rb") as source:
            codec = utf16_codec(source.read(4))
        if codec:
            with suppress(UnicodeError):  # the check will say what is wrong with it
                text = file.read_bytes().decode(codec)
                file.write_bytes(_CODING_LINE.sub(r"\1utf-8", text).encode())


def _without_write_ahead_log(file: Path) -> None:
    """SQLite reads such a database only where it can write beside it. Two bytes say which it is."""
    with file.open("r+b") as database:
        header = database.read(_JOURNAL_VERSIONS + 2)
        log = Path(f"{file}-wal")
        pending = log.is_file() and log.stat().st_size
        if header.startswith(_SQLITE) and header.endswith(b"\2\2") and not pending:
            database.seek(_JOURNAL_VERSIONS)
            database.write(b"\1\1")
