"""Finds the libraries that are installed in editable mode.

They lie in someone's working folder, which no bot may read, so a bot gets a copy of those it uses.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from arena.catalog.folders import BOTS_GROUP
from arena.catalog.installed import DISTRIBUTION
from arena.catalog.scripts import ALWAYS_THERE, follow_imports
from arena.locating import locate
from arena.text import fold


class _Origin(msgspec.Struct):
    """A package's `direct_url.json`."""

    url: str
    dir_info: dict[str, bool] = {}


def editable_libraries(imported: Iterable[str], with_bots: bool) -> list[Path]:
    """Find the editable modules and packages among `imported`, and those that they import.

    Unless `with_bots`, a project that declares a bot is left out: it may be the teacher's answer.
    """
    names = sorted(set(imported) - ALWAYS_THERE - {"padan_bots"})
    projects = list(_projects(with_bots)) if names else []
    found = []
    for name in names if projects else ():
        place = locate(name)
        if place and any(_provides(*project, name, place) for project in projects):
            found.append(place)
            files = place.rglob("*.py") if place.is_dir() else [place]
            names += sorted(follow_imports(files, None).outside - ALWAYS_THERE - set(names))
    return found


def _projects(with_bots: bool) -> Iterator[tuple[metadata.Distribution, Path]]:
    from urllib.request import url2pathname  # slow to load

    for package in metadata.distributions():
        with suppress(msgspec.DecodeError):
            origin = msgspec.json.decode(package.read_text("direct_url.json") or "", type=_Origin)
            wanted = origin.dir_info.get("editable") and fold(package.name) != DISTRIBUTION
            if wanted and (with_bots or not package.entry_points.select(group=BOTS_GROUP)):
                yield package, Path(os.path.realpath(url2pathname(urlsplit(origin.url).path)))


def _provides(package: metadata.Distribution, project: Path, name: str, place: Path) -> bool:
    place = place.resolve()
    # The project's folder may also hold the virtual environment, and scripts that are no library.
    if not place.is_relative_to(project) or place.parent.name.endswith("-packages"):
        return False
    if declared := (package.read_text("top_level.txt") or "").split():
        return name in declared
    is_package = (place / "__init__.py").is_file()
    return is_package or place.parent != project or fold(name) == fold(package.name)
