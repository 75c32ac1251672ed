"""Tells whether a folder or file that has a bot's name holds that bot, or another."""

import filecmp
import os
from collections import defaultdict
from pathlib import Path

from arena.catalog.catalog import Catalog
from arena.catalog.code import Code
from arena.catalog.folders import BUILD_FILES, read_code, top_module
from arena.catalog.snapshots import code_files
from arena.errors import UsageError


def require_same_code(path: Path, code: Code, catalog: Catalog) -> None:
    """Raise if `path`, which has the name of the catalog's `code`, holds another bot."""
    if os.path.exists(path) and _holds_other_code(path, code, catalog):
        kind = "folder" if path.is_dir() else "file"
        other = f"{code.label} for the submission" if code.number else "else rename it"
        raise UsageError(
            f"'{code.name}' is both a bot and a {kind} here, and their code differs. Write "
            f"./{path.name} for the {kind}, or {other}."
        )


def _holds_other_code(path: Path, code: Code, catalog: Catalog) -> bool:
    """Return whether `path` is a bot, and has a file that the catalog's `code` lacks."""
    own = [path]
    try:
        found = read_code(path, (), code.name)
    except UsageError:
        if code.provenance.location != str(path.absolute()):
            return False
    else:
        is_package = any((path / name).is_file() for name in BUILD_FILES)
        if found.entry and is_package:  # the rest is not installed
            top = path / found.import_dir / top_module(found.entry)
            own = [one for one in (top, top.with_name(f"{top.name}.py")) if one.exists()] or own
    known = defaultdict(list)
    for place in [Path(code.root)] if code.number else catalog.files_of(code):
        for file in filter(Path.is_file, (place, *place.rglob("*"))):
            known[file.name].append(file)
    return not all(
        any(filecmp.cmp(file, other, shallow=False) for other in known[file.name])
        for place in own
        for file in code_files(place)
        if file.name not in BUILD_FILES
    )
