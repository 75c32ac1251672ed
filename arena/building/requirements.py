"""Reading the dependencies that a bot declares, as pip would."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from packaging.markers import InvalidMarker, Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from arena.catalog.installed import DISTRIBUTION
from arena.catalog.scripts import read_text
from arena.errors import ArenaError
from arena.text import shorten

_HASH = re.compile(r"\s--hash[= ]\s*(\w+:[0-9a-fA-F]+)")
_OPTION = re.compile(r"(--[a-z-]+|-[a-z])[=\s]*(.*)")
_NO_PATH = re.compile(r"[A-Za-z][\w.-]*(\[[^]]*\])?\s*($|[<>=!~;(@])")
_FILE_NAME = re.compile(r"[^@]*\.(whl|zip|gz|txt|toml)$")
_CONDA_BUILD = re.compile(r"file:.*/work(/dist/[^/]*)?(#.*)?$")
_ARENA_AT = re.compile(r"(?i)[/\\]padan[-_]arena(\.git|-[\w.-]*\.(whl|gz))?/?([@#].*)?$")
_EDITABLE_ARENA = re.compile(r"(?i)#\s*Editable .*\(padan[-_]arena==")
_MOST_LINES = 5000

DISTRIBUTIONS_BY_MODULE = {
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "PIL": "pillow",
    "pyspiel": "open-spiel",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
"""Well-known libraries that are installed under another name than they are imported by."""


class Dependency(NamedTuple):
    name: str
    """In canonical form. Empty for one that is known only by its location."""
    text: str
    """The requirement, without its location."""
    place: str
    """Where it is declared, such as `requirements.txt, line 3`."""
    location: str = ""
    hashes: tuple[str, ...] = ()
    constraint: bool = False
    """It bounds a version, and asks for nothing."""


def distribution_for(module: str) -> str:
    return DISTRIBUTIONS_BY_MODULE.get(module) or canonicalize_name(module)


def declared(requirements: Iterable[str], place: str) -> list[Dependency]:
    """From a package's metadata; only those that apply to this machine."""
    return [dependency for text in requirements if (dependency := _parse(text, place))]


class RequirementsFile:
    """`requirements.txt`, and the files under `top` that it includes."""

    def __init__(self, file: Path, top: Path) -> None:
        self.dependencies: list[Dependency] = []
        self.notes: list[str] = []
        self._top, self._lines_left = top, _MOST_LINES
        self._seen: set[Path] = set()
        self._read(file, constraint=False)

    def _read(self, file: Path, constraint: bool) -> None:
        self._seen.add(file)
        for number, line in _logical_lines(read_text(file)):
            place = f"{file.name}, line {number}"
            if (lines_left := self._lines_left - 1) < 0:
                raise ArenaError(f"{place}: there are too many. List only what the bot imports.")
            self._lines_left = lines_left
            option = _OPTION.fullmatch(line)
            flag, value = option.groups() if option else ("-e", line)
            if flag in ("-r", "--requirement", "-c", "--constraint"):
                included = self._included(file, value, place)
                if included not in self._seen:
                    self._read(included, constraint or flag in ("-c", "--constraint"))
            elif flag in ("-e", "--editable"):
                if dependency := _from_line(value, place):
                    self.dependencies.append(dependency._replace(constraint=constraint))
            elif flag in ("-i", "--index-url", "--extra-index-url", "-f", "--find-links"):
                self.notes.append(
                    f"{place} names another source of libraries, which is passed over. They come "
                    "from the organiser's package index."
                )

    def _included(self, file: Path, name: str, place: str) -> Path:
        included = Path(os.path.normpath(file.parent / name.replace("\\", "/")))
        if not (included.is_relative_to(self._top) and os.path.isfile(included)):
            raise ArenaError(
                f"{place} includes {shorten(name, 80)}, which is not among the bot's files. Add "
                "that file, or remove the line."
            )
        return included


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Without comments, and with continued lines joined. Each has the number of its first."""
    first, joined, is_arena = 0, "", False
    for number, line in enumerate([*text.splitlines(), ""], 1):
        content = re.sub(r"(^|\s)#.*", "", line).strip()
        first, joined = first or number, joined + " " + content.removesuffix("\\")
        if not content.endswith("\\"):
            if joined.strip():  # `pip freeze` names an editable install in the comment above it
                yield first, DISTRIBUTION if is_arena else joined.strip()
            first, joined, is_arena = 0, "", bool(_EDITABLE_ARENA.match(line))


def _from_line(line: str, place: str) -> Dependency | None:
    hashes = tuple(_HASH.findall(line))
    text = re.split(r"\s--[a-z]", line)[0].strip()
    if re.fullmatch(r"\./?(\[.*\])?", text):
        return None  # the bot itself
    if _is_location(text):
        return _at_location(text, place)
    dependency = _parse(text.partition("#")[0] if "@" not in text else text, place)
    if dependency and _CONDA_BUILD.match(dependency.location):  # where conda once compiled it
        dependency = dependency._replace(location="")
    return dependency and dependency._replace(hashes=hashes)


def _is_location(text: str) -> bool:
    if _FILE_NAME.match(text):
        return True
    return not _NO_PATH.match(text) and bool(re.search(r"[/\\]", text))


def _at_location(text: str, place: str) -> Dependency | None:
    location, _, marker = text.partition("; ")
    with suppress(InvalidMarker):
        if marker and not Marker(marker).evaluate():
            return None
    egg = re.search(r"[#&]egg=([\w.-]+)", location)
    name = DISTRIBUTION if _ARENA_AT.search(location) else canonicalize_name(egg[1]) if egg else ""
    return Dependency(name, name, place, location.strip())


def _parse(text: str, place: str) -> Dependency | None:
    try:
        requirement = Requirement(text)
        if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
            return None
    except (InvalidRequirement, ValueError, KeyError):
        raise ArenaError(
            f"{place}: '{shorten(text, 80)}' is no requirement. Give one library on each line, "
            "such as numpy or numpy>=2."
        ) from None
    location = requirement.url or (requirement.name if _FILE_NAME.match(requirement.name) else "")
    requirement.url = requirement.marker = None
    return Dependency(canonicalize_name(requirement.name), str(requirement), place, location)
