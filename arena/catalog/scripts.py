"""What Python files define and import, read without running them."""

import ast
import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from arena.errors import UsageError
from arena.text import decode, listed

MAX_TEXT_BYTES = 2**20
ALWAYS_THERE = sys.stdlib_module_names | {"arena"}

# By pattern, so that a file with a syntax error is still found, and its author told of the error.
_CLASS = re.compile(r"^[ \t]*class[ \t]+(\w+)[ \t]*\(([^()]{0,500})\)", re.MULTILINE)
_ALIAS = re.compile(r"\bBot[ \t]+as[ \t]+(\w+)")
_HOOK = re.compile(r"^def[ \t]+padan_create_bot\b", re.MULTILINE)
_REFERENCE_CLASSES = {"Greedy", "Counter", "Champion", "Random"}
_COPY_MARK = re.compile(r"( ?\(\d+\)|-\d+|( -)? copy( \d+)?)+$", re.IGNORECASE)
_MOST_MODULES = 2000
_parsing = threading.Lock()
"""Python 3.11.2 raises `SystemError` if two threads build syntax trees at once."""


class Imports(NamedTuple):
    own_files: list[Path]
    outside: set[str]
    """The top-level names of all other imports, the standard library's included."""


def read_text(file: Path) -> str:
    with file.open("rb") as source:
        return decode(source.read(MAX_TEXT_BYTES), "replace")


def syntax_tree(source: str | bytes) -> ast.Module:
    with _parsing:
        return ast.parse(source)


def parse(file: Path) -> ast.Module:
    """Return a file's syntax tree, which is empty if the file is not Python."""
    try:
        with file.open("rb") as source:
            data = source.read(MAX_TEXT_BYTES)
        return syntax_tree(decode(data) if b"\0" in data else data)
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def scripts_in(folder: Path) -> list[Path]:
    return [
        file
        for file in sorted(folder.iterdir())
        if file.suffix.lower() == ".py"
        and not file.name.startswith((".", "test_", "conftest", "setup."))
        and file.is_file()
    ]


def bot_scripts(folder: Path) -> list[Path]:
    """Return the files that define a bot, without those that only give another its base class."""
    texts = {file: read_text(file) for file in scripts_in(folder)}
    classes = [
        (file, name, set(re.findall(r"\w+", bases)))
        for file, text in texts.items()
        for name, bases in _CLASS.findall(text)[:200]
    ]
    known = {"Bot", *(alias for text in texts.values() for alias in _ALIAS.findall(text))}
    if any("padan_bots" in text for text in texts.values()):
        known |= _REFERENCE_CLASSES
    for _ in range(10):  # generations of subclasses
        known |= {name for _, name, bases in classes if bases & known}
    bots = [(file, name, bases) for file, name, bases in classes if bases & known]
    extended = {base for _, name, bases in bots for base in bases - {name, "Bot"}}
    defining = {file for file, name, _ in bots if name not in extended}
    return [file for file, text in texts.items() if file in defining or _HOOK.search(text)]


def main_script(folder: Path) -> Path | None:
    """Return the file to load. Raises if there are several bots, and nothing to choose by."""
    scripts = scripts_in(folder)
    if len(scripts) < 2:
        return next(iter(scripts), None)
    bots = bot_scripts(folder)
    named = max((file for file in scripts if file.name.lower() == "bot.py"), default=None)
    if named and (not bots or _may_give_a_bot(named)):
        return named
    if bots and (original := original_of(bots)) is None:
        raise UsageError(
            f"{folder.name} holds several bots: {listed(file.name for file in bots)}. If they are "
            "several people's, submit each on its own. Otherwise rename the one to use to bot.py."
        )
    return original if bots else None


def original_of(paths: Sequence[Path]) -> Path | None:
    """Return the path that all the rest are named as copies of, as `bot (1).py` is of `bot.py`."""
    first = min(paths, key=lambda path: (len(path.stem), path.is_file()))
    stems = {_COPY_MARK.sub("", path.stem) for path in paths if path.stem != first.stem}
    return first if stems <= {first.stem} else None


def is_a_copy(file: Path) -> bool:
    original = _COPY_MARK.sub("", file.stem) + file.suffix
    return original != file.name and (file.parent / original).is_file()


def imported_names(file: Path) -> Iterator[str]:
    """Yield the dotted names that a file imports. A relative import keeps its leading dots."""
    for node in ast.walk(parse(file)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            joint = "" if module.endswith(".") else "."
            yield from (f"{module}{joint}{alias.name}" for alias in node.names)


def follow_imports(files: Iterable[Path], folder: Path | None) -> Imports:
    """Return what `files` import, following the imports of the modules under `folder` too."""
    own = list(files)
    seen, outside = set(own), set()
    for file in own:
        for name in set(imported_names(file)) if len(own) < _MOST_MODULES else ():
            dotted = name.lstrip(".")
            if level := len(name) - len(dotted):
                base = file.parents[min(level, len(file.parents)) - 1]
                inside = folder and base.is_relative_to(folder)
                found = module_files(base, dotted) if inside else []
            else:
                found = module_files(folder, dotted) if folder else []
                outside.update([] if found else [dotted.partition(".")[0]])
            own += [path for path in found if path not in seen]
            seen.update(found)
    return Imports(own, outside)


def module_files(folder: Path, dotted: str) -> list[Path]:
    """Return the files under `folder` that importing `dotted` runs."""
    files: list[Path] = []
    for part in dotted.split("."):
        folder = folder / part
        files += filter(os.path.isfile, [folder / "__init__.py", Path(f"{folder}.py")])
    return files


def _may_give_a_bot(file: Path) -> bool:
    text = read_text(file)
    if _HOOK.search(text) or any("Bot" in bases for _, bases in _CLASS.findall(text)):
        return True
    return any(name.partition(".")[0] not in ALWAYS_THERE for name in imported_names(file))
