"""Reads a config's file into a YAML tree of bounded size."""

import re
from collections.abc import Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import yaml
from msgspec import Struct
from msgspec.structs import asdict

from arena.config.values import TAG, Value, located
from arena.errors import UsageError
from arena.game import Rules, Variant
from arena.limits import Limits
from arena.text import decode, shorten

MAX_BYTES = 2**20
MAX_DEPTH = 32
MAX_VALUES = 100_000
MAX_EXPANDED_BYTES = 4 * MAX_BYTES

_PLAIN_TAGS = ("!", "str", "int", "float", "bool", "map", "seq")


class _Loader(yaml.SafeLoader):
    """Builds nodes only, and refuses at once what would be too deep or too large expanded."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = self._values = 0
        self._extents: dict[int, tuple[int, int, int]] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]

        def refuse(problem: str) -> yaml.MarkedYAMLError:
            return _Refusal(problem=problem, problem_mark=event.start_mark)

        if (tag := getattr(event, "tag", None)) and tag.removeprefix(TAG) not in _PLAIN_TAGS:
            raise refuse(f"The tag {tag} is not supported. Remove it, or quote the text.")
        self._depth += 1
        self._values += 1
        if self._depth > MAX_DEPTH:
            raise refuse(f"Values nest more than {MAX_DEPTH} deep. Flatten them.")
        node = super().compose_node(parent, index)
        self._depth -= 1
        if not isinstance(event, yaml.AliasEvent):
            self._extents[id(node)] = self._extent(node)
            if isinstance(node, yaml.ScalarNode) and event.tag == TAG + "str":
                node.style = "'"
        elif id(node) not in self._extents:
            raise refuse("This alias refers to a value that holds it. Remove it.")
        values, size, depth = self._extents[id(node)]
        if max(values, self._values) > MAX_VALUES or size > MAX_EXPANDED_BYTES:
            raise refuse(
                f"With aliases expanded, the config has over {MAX_VALUES:,} values or "
                f"{MAX_EXPANDED_BYTES >> 20} MB. Put large data in a file beside the bot."
            )
        if self._depth + depth > MAX_DEPTH:
            raise refuse(f"Aliases nest more than {MAX_DEPTH} deep. Flatten them.")
        return node

    def _extent(self, node: Any) -> tuple[int, int, int]:
        if isinstance(node, yaml.ScalarNode):
            return 1, len(node.value), 1
        mapping = isinstance(node, yaml.MappingNode)
        children = [part for pair in node.value for part in pair] if mapping else node.value
        values, sizes, depths = zip(
            (0, 0, 0), *(self._extents[id(c)] for c in children), strict=True
        )
        return 1 + sum(values), sum(sizes), 1 + max(depths)


class _Refusal(yaml.MarkedYAMLError):
    """Sound YAML that is past a limit."""


def read_document(path: Path) -> Value:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(
            f"Cannot read the config {path}: {error.strerror}. Check the path."
        ) from None
    if len(data) > MAX_BYTES:
        raise UsageError(f"{path} is over {MAX_BYTES >> 20} MB. Put large data beside the bot.")
    try:
        text = decode(data)
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise located(str(path), line, "This is not Unicode text. Save it as UTF-8.") from None
    # Text pasted from a web page has no-break spaces where YAML needs plain ones.
    text = re.sub(r"(?m)(^|[:,-])[ \xa0]+", lambda gap: gap[0].replace("\xa0", " "), text)
    return parse_document(text, str(path))


def document_of(data: object) -> Value:
    """Turn a config that was given as Python values into a YAML tree."""

    class Dumper(yaml.SafeDumper):
        pass

    Dumper.add_multi_representer(Path, lambda dumper, path: dumper.represent_str(str(path)))
    Dumper.add_representer(set, Dumper.represent_undefined)  # its order would be by chance
    Dumper.add_multi_representer(object, _represent_number)
    for kind in (Rules, Variant, Limits):
        Dumper.add_representer(kind, lambda dumper, value: dumper.represent_data(_plain(value)))
    Dumper.add_representer(
        str, lambda dumper, text: dumper.represent_scalar(TAG + "str", text, '"')
    )
    try:
        return parse_document(yaml.dump(data, Dumper=Dumper, sort_keys=False), None)
    except yaml.representer.RepresenterError as error:
        raise UsageError(f"A config cannot hold {error.args[-1]!r}. Use plain values.") from None


def _represent_number(dumper: yaml.SafeDumper, value: object) -> yaml.Node:
    if isinstance(value, Real):
        return dumper.represent_data(int(value) if isinstance(value, Integral) else float(value))
    return dumper.represent_undefined(value)


def _plain(value: Struct) -> Mapping[str, object] | str:
    if isinstance(value, Rules):
        return value.changes or "classic"
    if isinstance(value, Variant):
        return {"name": value.name, **asdict(value.rules)}
    return asdict(value)


def parse_document(text: str, file: str | None) -> Value:
    try:
        node = yaml.compose(text, _Loader)
    except yaml.reader.ReaderError as error:
        line = text[: error.position].count("\n") + 1
        raise located(file, line, "There is a control character here. Remove it.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise located(file, line, _explain(error, text)) from None
    except (ValueError, OverflowError):
        raise located(file, 1, "A quoted text has an escape past Unicode. Mend it.") from None
    if node is None:
        raise located(file, 1, "The config is empty. Start with: bots: [greedy, counter]")
    return Value(node, file)


def _explain(error: yaml.MarkedYAMLError, text: str) -> str:
    problem = shorten(error.problem or "", 200)
    if isinstance(error, _Refusal):
        return problem
    index = error.problem_mark.index if error.problem_mark else 0
    if text[index : index + 1] == "\t":
        return "YAML allows no tab here. Use spaces."
    if "another document" in problem:
        return "A config is one YAML document. Remove this `---`."
    begun = (
        f" {error.context} begun on line {error.context_mark.line + 1}"
        if error.context_mark
        else ""
    )
    return (
        f"This is not valid YAML: {problem}{begun}. Check the indentation and brackets, and put "
        "quotes around text that holds punctuation."
    )
