"""Reads a Python bot for mistakes that would play on in silence, here or in a contest."""

import ast
import difflib
import fnmatch
import re
from collections.abc import Iterator
from pathlib import Path

from arena.building.adapting import imports_of
from arena.catalog.scripts import parse
from arena.submissions.hand_in import HandIn
from arena.text import letters, shorten

_OPTIONAL_METHODS = {
    "choose_pile": ("choosepile", "pickpile", "selectpile", "takepile"),
    "game_over": ("gameover", "gameend", "endgame", "ongameover"),
}
"""Each method that the arena calls only if it is there, and the words that people write for it."""
_NOT_ON_LINUX = ("msvcrt", "winreg", "winsound", "_winapi")
_PATH = re.compile(r"[\w *./-]*\w\w")

Modules = dict[str, ast.Module]


def misspelt_method(hand_in: HandIn) -> str:
    """Return the place and the mend of a method that the arena would never call, or nothing."""
    return next(_misspelt(_modules(hand_in)), "")


def windows_habit(hand_in: HandIn) -> str:
    """Return the place and the mend of something that works only on Windows, or nothing."""
    return next(_only_on_windows(_modules(hand_in), Path(hand_in.code.root)), "")


def _modules(hand_in: HandIn) -> Modules:
    code, own = hand_in.code, hand_in.own_files
    if code.command or code.is_reference:
        return {}
    files = {file.relative_to(code.root).as_posix(): file for file in imports_of(code).own_files}
    return {name: parse(file) for name, file in files.items() if own is None or name in own}


def _misspelt(modules: Modules) -> Iterator[str]:
    nodes = [(file, node) for file, module in modules.items() for node in ast.walk(module)]
    members = {one for _, node in nodes if isinstance(node, ast.ClassDef) for one in node.body}
    used = {_name_in(node) for _, node in nodes}
    functions = [(file, node) for file, node in nodes if isinstance(node, ast.FunctionDef)]
    defined = used | {node.name for _, node in functions if node in members}
    for file, function in functions:
        name, arguments = function.name, [one.arg for one in function.args.args]
        if name in used or len(arguments) != 2:
            continue
        place = f"{file}, line {function.lineno}"
        for method, words in _OPTIONAL_METHODS.items():
            if method in defined:
                continue
            if function not in members and name == method and arguments[0] == "self":
                yield (
                    f"{place}: {method} is not a method of the class, so it is never called. "
                    "Indent it just as play_card is."
                )
            elif function in members and difflib.get_close_matches(
                letters(name[:50]), words, 1, 0.85
            ):
                yield (
                    f"{place}: nothing calls {shorten(name, 50)}. The arena calls {method}, so "
                    "give it just that name."
                )


def _name_in(node: ast.AST) -> object:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.Constant(str(name)):
            return name
    return None


def _only_on_windows(modules: Modules, root: Path) -> Iterator[str]:
    names = {f"/{file.relative_to(root).as_posix()}" for file in root.rglob("*")}
    for file, module in modules.items():
        for node in module.body:  # not those under `try` or `if`
            imported = [one.name for one in node.names] if isinstance(node, ast.Import) else []
            imported += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            for name in set(imported) & set(_NOT_ON_LINUX):
                yield f"{file}, line {node.lineno}: only Windows has {name}. Remove that import."
        for constant in ast.walk(module):
            if isinstance(constant, ast.Constant) and "\\" in (text := str(constant.value)):
                path = text.replace("\\", "/").lstrip("./")
                if _PATH.fullmatch(path) and fnmatch.filter(names, f"*/{path}"):
                    yield (
                        f"{file}, line {constant.lineno}: only Windows reads \\ in a path. Write "
                        "the path with / and not with \\."
                    )
