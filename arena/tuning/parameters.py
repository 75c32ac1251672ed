"""The options that are searched, and the values that each may take."""

import ast
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from arena.catalog import scripts
from arena.config.document import parse_document
from arena.errors import UsageError
from arena.text import listed, shorten

_NUMBER = r"\s*([-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:e[-+]?[0-9]+)?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(:\s*log)?", re.IGNORECASE)
_FORMS = "Write it as weight=0..1, as rate=0.001..1:log or as style=bold,careful."
_LARGEST = 1e15


class Parameter(Struct, frozen=True, omit_defaults=True):
    name: str
    kind: Literal["real", "whole", "choice"]
    low: float = 0
    high: float = 0
    log: bool = False
    choices: tuple[Any, ...] = ()

    def __str__(self) -> str:
        if self.kind == "choice":
            return f"{self.name} among {listed(self.choices)}"
        numbers = "whole numbers" if self.kind == "whole" else "any number"
        return f"{self.name}: {numbers} from {self.low:g} to {self.high:g}"

    def rounded(self, value: float) -> float:
        """Round to about a thousandth of the range, since no game can tell more."""
        scale = value if self.log else self.high - self.low
        return min(max(round(value, 2 - math.floor(math.log10(scale / 2))), self.low), self.high)


def read_parameter(name: str, text: str, declared: type | None = None) -> Parameter:
    """Read a range or a list of values. `declared` is the option's type in the bot's code.

    >>> [read_parameter("x", text).kind for text in ("0..1", "1..4", "1.0..4", "1,4")]
    ['real', 'whole', 'real', 'choice']
    """
    said = f"{shorten(name, 40)}={shorten(text, 60)}"
    if not name:
        raise UsageError(f"The parameter '{said}' has no name. {_FORMS}")
    if ".." not in text:
        words = [word.strip() for word in text.strip("[] ").split(",")]
        if len(words) < 2 or not all(words):
            raise UsageError(f"'{said}' is no range, and no list of values. {_FORMS}")
        choices = tuple(parse_document(word, None).data() for word in dict.fromkeys(words))
        if declared is bool and not all(one in (False, True, None) for one in choices):
            raise _only_true_or_false(name, said)
        return Parameter(name, "choice", choices=choices)
    if "..." in text or not (match := _RANGE.fullmatch(text.strip())):
        raise UsageError(f"'{said}' is no range of numbers. {_FORMS}")
    low, high, is_log = float(match[1]), float(match[2]), bool(match[3])
    if not low < high:
        raise UsageError(f"In '{said}', the second number must be above the first.")
    if not -_LARGEST <= low < high <= _LARGEST:
        raise UsageError(f"In '{said}', the numbers must be under 1e15 in size.")
    if declared is bool:
        raise _only_true_or_false(name, said)
    if is_log and low <= 0:
        raise UsageError(f"In '{said}', a range with :log must start above 0.")
    looks_whole = all(re.fullmatch(r"[-+]?[0-9]+", bound) for bound in match.group(1, 2))
    is_whole = looks_whole and declared is not float and (declared is int or (low, high) != (0, 1))
    return Parameter(name, "whole" if is_whole else "real", low, high, is_log)


def _only_true_or_false(name: str, said: str) -> UsageError:
    return UsageError(f"'{said}' does not suit an option that is a bool. Write {name}=true,false.")


def declared_type(name: str, files: Iterable[Path]) -> type | None:
    """Return `float`, `int` or `bool`, if an `__init__` in the files gives the argument that type.

    The code is only read: it may be a stranger's.
    """
    for file in files:
        with suppress(OSError, UsageError):
            for node in ast.walk(scripts.parse(file)):
                match node:
                    case ast.FunctionDef(name="__init__") if found := _type_of(name, node.args):
                        return found
    return None


def _type_of(name: str, arguments: ast.arguments) -> type | None:
    # A default such as 1 says nothing, since many write that for a float.
    defaults = dict(zip(arguments.args[::-1], arguments.defaults[::-1], strict=False))
    by_keyword = dict(zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True))
    for argument in (*arguments.args, *by_keyword):
        if argument.arg != name:
            continue
        annotation, default = argument.annotation, (defaults | by_keyword).get(argument)
        named = {node.id for node in _nodes(annotation) if isinstance(node, ast.Name)}
        shown = {type(node.value) for node in _nodes(default) if isinstance(node, ast.Constant)}
        if "float" in named or float in shown:
            return float
        if "int" in named:
            return int
        if named == {"bool"} or (not named and shown == {bool}):
            return bool
    return None


def _nodes(tree: ast.expr | None) -> Iterable[ast.AST]:
    return ast.walk(tree) if tree else ()
