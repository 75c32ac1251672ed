"""Changes a private copy of a bot, so that what ran on its author's machine runs here."""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from arena.building.editable import editable_libraries
from arena.catalog.code import Code
from arena.catalog.scripts import (
    ALWAYS_THERE,
    Imports,
    follow_imports,
    imported_names,
    module_files,
)
from arena.catalog.snapshots import copy_code
from arena.locating import locate
from arena.text import decode

_SOURCES = re.compile(r"\.(py|[cm]?js|java|[ch](pp|c|xx)?|rs|go|cs|sh|toml)$|^makefile$", re.I)
_CODING_LINE = re.compile(r"\A((?:.*\n)?[ \t]*#.*?coding[:=][ \t]*)[-\w.]+")
_SQLITE, _JOURNAL_VERSIONS = b"SQLite format 3\0", 18


def imports_of(code: Code) -> Imports:
    """Follow the imports of a Python bot, or of a command's Python files."""
    root = Path(code.root)
    folder = root / code.import_dir
    if code.command or code.entry_is_file:
        named = [root / word for word in code.command or [code.entry] if word.lower()[-3:] == ".py"]
        # These words are a stranger's, and the files are about to be changed.
        files = [file for file in named if ".." not in file.parts and file.is_relative_to(root)]
        beside = code.command or code.import_dir
        return follow_imports(filter(os.path.isfile, files), folder if beside else None)
    module = code.entry.partition(":")[0]
    importable = "/" not in module and all(module.split("."))
    return follow_imports(module_files(folder, module) if importable else [], folder)


def as_package_if_need_be(code: Code) -> tuple[str, Code]:
    """Make a folder a package, if its script expects to be imported as a part of it.

    Returns the name that the folder must have in the copy, or none, and the code as it then is.
    """
    folder, name = Path(code.root), Path(code.root).name
    if code.command or code.build or not code.entry.isidentifier():
        return "", code
    tops = {one.partition(".")[0] for one in imported_names(folder / f"{code.entry}.py")}
    has_namesake = (folder / name).exists() or (folder / f"{name}.py").exists()
    usable = name not in ALWAYS_THERE and name.isprintable() and set(name).isdisjoint(".:")
    if "" not in tops and not (usable and name in tops and not has_namesake and not locate(name)):
        return "", code
    package = name if usable else "bot_folder"
    return package, replace(code, entry=f"{package}.{code.entry}")


def make_readable(code: Code, imports: Imports) -> None:
    """Convert UTF-16 sources and SQLite files, but only those that the bot could not use.

    Any change gives a bot a new identity.
    """
    root = Path(code.root)
    _to_utf8(imports.own_files)
    if code.build:
        sources_to_utf8(root)
    if imports.outside & {"sqlite3", "dbm", "shelve"}:
        for file in filter(Path.is_file, root.rglob("*")):
            _turn_off_write_ahead_log(file)


def add_editable_libraries(
    code: Code, imported: Iterable[str], secrets: Collection[Path], with_bots: bool
) -> tuple[Code, list[str]]:
    """Copy in the editable libraries that it imports. Return the new code, and their names."""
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
            is_wide = b"\0" in source.read(4)  # no compiler reads UTF-16
        if is_wide:
            with suppress(UnicodeError):  # the check will say what is wrong with it
                text = decode(file.read_bytes())
                file.write_bytes(_CODING_LINE.sub(r"\1utf-8", text).encode())


def _turn_off_write_ahead_log(file: Path) -> None:
    # SQLite reads a database with such a log only where it can write beside it.
    with file.open("r+b") as database:
        header = database.read(_JOURNAL_VERSIONS + 2)
        log = Path(f"{file}-wal")
        pending = log.is_file() and log.stat().st_size
        if header.startswith(_SQLITE) and header.endswith(b"\2\2") and not pending:
            database.seek(_JOURNAL_VERSIONS)
            database.write(b"\1\1")
