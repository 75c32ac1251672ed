"""Reads the dependencies that a bot declares, as pip would."""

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
_ARENA_AT = re.compile(r"(?i)[/\\]padan[-_]arena(\.git|-[\w.-]*\.(whl|gz))?/?([@#].*)?$")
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
    """Its canonical name, or nothing if only its location is known."""
    text: str
    """The requirement, without its location."""
    place: str
    """Where it is declared, such as `requirements.txt, line 3`."""
    location: str = ""
    hashes: tuple[str, ...] = ()
    constraint: bool = False
    """Whether it only bounds a version, and asks for nothing."""


def distribution_for(module: str) -> str:
    return DISTRIBUTIONS_BY_MODULE.get(module) or canonicalize_name(module)


def declared(requirements: Iterable[str], place: str) -> list[Dependency]:
    """Parse the requirements in a package's metadata, and keep those for this machine."""
    return [dependency for text in requirements if (dependency := _parse(text, place))]


class RequirementsFile:
    """The dependencies in a `requirements.txt`, and in the files under `top` that it includes."""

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
            self._lines_left -= 1
            if self._lines_left < 0:
                raise ArenaError(f"{place}: there are too many. List only what the bot imports.")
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
    """Yield each line's number and text, without comments and with continued lines joined."""
    first, joined = 0, ""
    for number, line in enumerate([*text.splitlines(), ""], 1):
        content = re.sub(r"(^|\s)#.*", "", line).strip()
        first, joined = first or number, joined + " " + content.removesuffix("\\")
        if not content.endswith("\\"):
            if joined.strip():
                yield first, joined.strip()
            first, joined = 0, ""


def _from_line(line: str, place: str) -> Dependency | None:
    hashes = tuple(_HASH.findall(line))
    text = re.split(r"\s--[a-z]", line)[0].strip()
    if re.fullmatch(r"\./?(\[.*\])?", text):
        return None  # the bot itself
    if _FILE_NAME.match(text) or (re.search(r"[/\\]", text) and not _NO_PATH.match(text)):
        return _at_location(text, place)
    dependency = _parse(text.partition("#")[0] if "@" not in text else text, place)
    return dependency and dependency._replace(hashes=hashes)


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
