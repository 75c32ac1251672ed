"""Finds where a bot imports the reference bots. The sandbox stops any way that this misses."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path

from arena.catalog.scripts import parse
from arena.sandbox.imports import REFERENCE_PACKAGE

MEND = "This contest takes only your own work: remove that, and write the strategy yourself."

_IMPORTING_CALLS = ("import_module", "__import__")


def reference_import(files: Iterable[Path], root: Path) -> str:
    """Return the first such import's place, such as "bot.py, line 1", or nothing."""
    for file in files:
        nodes = (node for statement in _run_on_import(parse(file)) for node in ast.walk(statement))
        for node in nodes:
            if REFERENCE_PACKAGE in (name.partition(".")[0] for name in _imported(node)):
                return f"{file.relative_to(root)}, line {getattr(node, 'lineno', 1)}"
    return ""


def _run_on_import(module: ast.Module) -> list[ast.stmt]:
    """List the statements outside `if __name__ == "__main__"` and the functions only it names."""
    guards: list[ast.stmt] = []
    others: list[ast.stmt] = []
    for statement in module.body:
        match statement:
            case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
                guards += statement.body
                others += statement.orelse
            case _:
                others.append(statement)
    only_there = _names_in(guards) - _names_in(others)
    return [
        one for one in others if not isinstance(one, ast.FunctionDef) or one.name not in only_there
    ]


def _names_in(statements: Iterable[ast.stmt]) -> set[str]:
    return {node.id for one in statements for node in ast.walk(one) if isinstance(node, ast.Name)}


def _imported(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Import(names=names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(module=str(module)):
            yield module
        case ast.Call(
            func=ast.Name(id=call) | ast.Attribute(attr=call), args=[ast.Constant(str(name)), *_]
        ) if call in _IMPORTING_CALLS:
            yield name
