"""YAML as people write it. Each value keeps its text and its line until its meaning is known."""

import math
import os
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import yaml

from arena.errors import UsageError
from arena.text import find, fold, shorten, suggest

TAG = "tag:yaml.org,2002:"
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"[-+]?(\d[\d_]{0,99}\.?\d{0,99}|\.\d{1,99})([eE][-+]?\d{1,3})?", re.ASCII)


class LocatedError(UsageError):
    """An error that already names its file and line."""


class Value:
    def __init__(self, node: yaml.Node, file: str | None, key: str = "the config") -> None:
        self._node, self._file, self.key = node, file, key

    @property
    def line(self) -> int:
        return int(self._node.start_mark.line) + 1

    @property
    def is_mapping(self) -> bool:
        return isinstance(self._node, yaml.MappingNode)

    @property
    def is_list(self) -> bool:
        return isinstance(self._node, yaml.SequenceNode)

    @property
    def is_empty(self) -> bool:
        return self._node.tag == TAG + "null"

    def error(self, message: str) -> LocatedError:
        return located(self._file, self.line, message)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give this value's place to the errors raised inside."""
        try:
            yield
        except LocatedError:
            raise
        except UsageError as error:
            raise self.error(str(error)) from None

    def text(self) -> str:
        if not isinstance(self._node, yaml.ScalarNode):
            raise self.error(f"{self.key} must be a single value, not a list or a mapping.")
        text: str = self._node.value
        if "\0" in text:
            raise self.error(f"{self.key} holds a NUL character. Remove it.")
        try:
            return text.encode("utf-16", "surrogatepass").decode("utf-16")  # JSON's \ud83d\ude00
        except UnicodeError:
            raise self.error(f"{self.key} holds half of a Unicode escape. Mend it.") from None

    def name(self, limit: int) -> str:
        name = unicodedata.normalize("NFC", self.text().strip())
        if not 0 < len(name) <= limit:
            raise self.error(f"{self.key} needs a name of 1 to {limit} characters.")
        return name

    def whole_number(self, low: int, high: int) -> int:
        text = unicodedata.normalize("NFKC", self.text()).strip()
        if re.fullmatch(r"[1-9]\d{0,2}([, ]\d{3})+", text):
            text = re.sub("[, ]", "", text)
        number = None
        if re.fullmatch("0x[0-9a-fA-F]{1,99}", text):
            number = Decimal(int(text, 16))
        elif _NUMBER.fullmatch(text):
            number = Decimal(text.replace("_", ""))
        if number is None or not low <= number <= high or number != int(number):
            most = f"{high:,}" if high < 2**64 else f"2^{high.bit_length() - 1}"
            raise self.error(
                f"{self.key} must be a whole number from {low:,} to {most}, "
                f"not '{shorten(text, 40)}'."
            )
        return int(number)

    def path(self) -> Path:
        """Return a file's place. A relative one starts from the config's folder."""
        return Path(self._file or "").parent.absolute() / os.path.expanduser(self.text().strip())

    def flag(self) -> bool:
        return _FLAGS[self.keyword(_FLAGS)]

    def keyword(self, choices: Collection[str]) -> Any:
        if (found := find(self.text(), choices)) is None:
            given = shorten(self.text(), 40)
            raise self.error(f"{self.key} cannot be '{given}'. {suggest(given, choices)}")
        return found

    def items(self) -> list["Value"]:
        """Return a list's items. One value stands for a list of one, and `a, b` for two."""
        node = self._node
        nodes = node.value if self.is_list else [node]
        if isinstance(node, yaml.ScalarNode) and not node.style:
            parts = filter(None, map(str.strip, node.value.split(",")))
            nodes = [yaml.ScalarNode(node.tag, part, node.start_mark) for part in parts]
        return [Value(item, self._file, f"an entry of {self.key}") for item in nodes]

    def fields(self, known: Collection[str]) -> dict[str, "Value"]:
        """Return a mapping's values by their proper keys, without empty ones and `x-` keys."""
        found = {}
        for key, value in self._entries(fold).values():
            given = shorten(key.text(), 40)
            if fold(given).startswith("x-"):
                continue
            if (proper := find(given, known)) is None:
                mend = "Put a space after the colon." if ":" in given else suggest(given, known)
                raise key.error(f"'{given}' is not a key of {self.key}. {mend}")
            value.key = f"`{proper}`"
            # A bot may well be called null.
            if not value.is_empty or (proper in ("name", "bot") and value.text().isalpha()):
                found[proper] = value
        return found

    def data(self) -> Any:
        """Return the value as JSON would hold it. Dates stay text, and 1e3 is a number."""
        if self.is_mapping:
            return {name: value.data() for name, (_, value) in self._entries(str).items()}
        if self.is_list:
            return [item.data() for item in self.items()]
        text = self.text()
        if self.is_empty:
            return None
        if getattr(self._node, "style", None):
            return text
        if text.lower() in _FLAGS:
            return _FLAGS[text.lower()]
        if _NUMBER.fullmatch(text):
            digits = text.replace("_", "")
            number = int(digits) if digits.lstrip("+-").isdigit() else float(digits)
            if math.isfinite(number):
                return number
        elif self._node.tag != TAG + "float" or ":" in text:
            return text
        raise self.error(f"JSON cannot carry {text} to a bot. Use a finite number.")

    def _entries(self, identity: Callable[[str], str]) -> dict[str, tuple["Value", "Value"]]:
        if not self.is_mapping:
            raise self.error(f"{self.key} must be a mapping, made of `key: value` lines.")
        merged: dict[str, tuple[Value, Value]] = {}
        own: dict[str, tuple[Value, Value]] = {}
        for key_node, value_node in self._node.value:
            key, value = Value(key_node, self._file, "a key"), Value(value_node, self._file)
            value.key = f"`{shorten(key.text(), 40)}`"
            if key_node.tag == TAG + "merge":
                for source in value.items():
                    merged = source._entries(identity) | merged
            elif (name := identity(key.text())) in own:
                first = own[name][0].line
                raise key.error(f"{value.key} is given twice, first on line {first}. Keep one.")
            else:
                own[name] = key, value
        return merged | own


def located(file: str | None, line: int, message: str) -> LocatedError:
    return LocatedError(f"{file}:{line}: {message}" if file else message)
