"""Turns a bot's code into short runs of tokens that renaming and reformatting leave unchanged."""

import ast
import builtins
import os
import re
from collections.abc import Iterable, Iterator
from importlib import resources
from itertools import groupby, islice
from pathlib import Path
from string import Template
from typing import NamedTuple

from msgspec.structs import replace

from arena.building.adapting import imports_of
from arena.catalog.code import Code
from arena.catalog.folders import BOTS_GROUP
from arena.catalog.scripts import parse, read_text, syntax_tree

_RUN = 14
"""Tokens in a run: about one long line."""

_MOST_TOKENS, _MOST_PASSAGES = 200_000, 3
_SOURCE = re.compile(
    r"(?i)(?!test_|setup\.|conftest).*\.(py|[cm]?js|ts|java|kt|[ch](pp|c|xx)?|rs|go|cs)"
)
_NOT_OWN = {"node_modules", "vendor", "target", "tests", "test"}
_LEXEME = re.compile(
    r"""(?P<skip>//[^\n]*|/\*.*?(?:\*/|\Z)|^[ \t]*(?:\#|import\b|package\b|us(?:e|ing)\b)[^\n]*)"""
    r"""|(?P<text>"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n]){0,200}'|`[^`]*`?)"""
    r"|(?P<name>[^\W\d]\w*)|\d[\w.]*|[^\s{};()]",
    re.DOTALL | re.MULTILINE,
)
_KEYWORD = re.compile(
    "if|else|for|while|do|switch|case|match|break|continue|return|new|class|struct|try|catch"
    "|throw|true|false|null|function|fn|func"
)
_MODIFIER = re.compile("const|let|var|final|static|public|private|protected|mut|pub")
_SKIPPED_NODES = (ast.Import, ast.ImportFrom, ast.Pass, ast.expr_context)
_SKIPPED_FIELDS = ("annotation", "returns", "type_params")


class _Token(NamedTuple):
    text: str
    line: int
    is_name: bool = False
    """Whether its author was free to call it anything."""


class Place(NamedTuple):
    file: str
    first_line: int
    last_line: int


class Shape(NamedTuple):
    runs: list[int]
    """A hash of the run that starts at each token."""
    places: list[Place]


def shape_of(code: Code) -> Shape:
    """Return the shape of what the bot's author wrote, without libraries and tests."""
    if not code.is_reference:
        return _shape(own_sources(code), Path(code.root))
    root = Path(code.root).parent
    return _shape(imports_of(replace(code, root=str(root))).own_files, root)


def starter_runs(handed_out: Iterable[Path]) -> set[int]:
    """Return the runs in the starters of `arena new`, and in what a teacher handed out."""
    runs = {run for top in handed_out for run in _shape(_sources_in(top), top.parent).runs}
    for language in (resources.files("arena.submissions") / "template").iterdir():
        for template in language.iterdir():
            text = template.read_text("utf-8")
            if template.name.endswith(".py.in"):
                filled = Template(text).substitute(cls="Mine", module="mine")
                runs.update(_runs(list(_python_tokens(syntax_tree(filled)))))
            elif _SOURCE.fullmatch(template.name):
                runs.update(_runs(list(_c_like_tokens(text))))
    return runs


def own_sources(code: Code) -> list[Path]:
    root, libraries = Path(code.root), set[str]()
    for record in root.glob("*.dist-info/RECORD"):
        points = record.with_name("entry_points.txt")
        if record.is_file() and not (points.is_file() and BOTS_GROUP in read_text(points)):
            lines = record.read_text("utf-8", "replace").splitlines()
            libraries.update(line.rsplit(",", 2)[0].strip('"') for line in lines)
    files = dict.fromkeys([*imports_of(code).own_files, *_sources_in(root)])
    return [file for file in files if str(file.relative_to(root)) not in libraries]


def _sources_in(top: Path) -> Iterator[Path]:
    if top.is_file():
        yield top
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(set(subfolders) - _NOT_OWN)
        yield from (Path(folder, name) for name in sorted(names) if _SOURCE.fullmatch(name))


def _shape(files: Iterable[Path], root: Path) -> Shape:
    shape = Shape([], [])
    for file in files:
        if (room := _MOST_TOKENS - len(shape.runs)) <= 0:
            break
        is_python = file.suffix.lower() == ".py"
        every = _python_tokens(parse(file)) if is_python else _c_like_tokens(read_text(file))
        tokens, name = list(islice(every, room)), str(file.relative_to(root))
        shape.runs.extend(_runs(tokens))
        shape.places.extend(
            Place(name, first.line, last.line)
            for first, last in zip(tokens, tokens[_RUN - 1 :], strict=False)
        )
    return shape


def _runs(tokens: list[_Token]) -> Iterator[int]:
    """Yield each run's hash. Names are numbered as they appear, so only their pattern counts."""
    for start in range(len(tokens) - _RUN + 1):
        names: dict[str, int] = {}
        run = tokens[start : start + _RUN]
        yield hash(
            tuple(
                names.setdefault(one.text, len(names)) if one.is_name else one.text for one in run
            )
        )


def _python_tokens(module: ast.Module) -> Iterator[_Token]:
    """Yield tokens from the syntax tree, which has no layout, comments, quotes or brackets."""
    fixed = set(vars(builtins))
    for node in ast.walk(module):
        match node:
            case ast.arg(arg=name) | ast.Name(id=name, ctx=ast.Store()):
                fixed.discard(name)
    stack: list[tuple[ast.AST, int]] = [(module, 1)]
    while stack:
        node, line = stack.pop()
        line = getattr(node, "lineno", line)
        match node:
            case ast.Expr(ast.Constant()):
                continue
            case ast.Name(id=name) | ast.arg(arg=name):
                yield _Token(name, line, name not in fixed)
            case ast.Attribute(attr=name):
                yield from (_Token(".", line), _Token(f".{name}", line, True))
            case ast.Constant(value=value):
                is_short = isinstance(value, int | float) and abs(value) < 10**9
                yield _Token(repr(value) if is_short else type(value).__name__, line)
            case ast.AnnAssign():
                yield _Token("Assign", line)
            case ast.Module() | ast.Expr() | ast.arguments():
                pass
            case _:
                yield _Token(type(node).__name__, line)
        stack += [(child, line) for child in reversed(list(_children(node)))]


def _children(node: ast.AST) -> Iterator[ast.AST]:
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if (
                isinstance(child, ast.AST)
                and not isinstance(child, _SKIPPED_NODES)
                and field not in _SKIPPED_FIELDS
            ):
                yield child


def _c_like_tokens(text: str) -> Iterator[_Token]:
    line, counted = 1, 0
    for match in _LEXEME.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        if not match["skip"] and not _MODIFIER.fullmatch(match[0]):
            is_name = bool(match["name"]) and not _KEYWORD.fullmatch(match[0])
            yield _Token("str" if match["text"] else match[0], line, is_name)


def passages(own: Shape, other: Shape, shared: set[int]) -> list[tuple[Place, Place]]:
    """Return the longest stretches of `shared` runs in `own`, each with its match in `other`."""
    first_at: dict[int, Place] = {}
    for run, place in zip(other.runs, other.places, strict=True):
        first_at.setdefault(run, place)

    def key(at: int) -> tuple[str, str] | None:
        run = own.runs[at]
        return (own.places[at].file, first_at[run].file) if run in shared else None

    stretches = [list(ats) for files, ats in groupby(range(len(own.runs)), key) if files]
    return [
        (_span([own.places[at] for at in ats]), _span([first_at[own.runs[at]] for at in ats]))
        for ats in sorted(stretches, key=len, reverse=True)[:_MOST_PASSAGES]
    ]


def _span(places: list[Place]) -> Place:
    lines = [line for place in places for line in (place.first_line, place.last_line)]
    return Place(places[0].file, min(lines), max(lines))
