"""Puts a bot's dependencies beside it: from the index, from git or from its own files."""

import os
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

from arena.building import libraries
from arena.building.requirements import Dependency, declared
from arena.building.wheels import build_wheel
from arena.building.work_area import WorkArea
from arena.catalog.folders import BOTS_GROUP, BUILD_FILES
from arena.errors import ArenaError
from arena.files import copy_tree
from arena.sandbox.failures import SandboxFailure
from arena.submissions import git
from arena.submissions.archives import Unpacker

_MOST_LOCATED = 10


class Wheel(NamedTuple):
    name: str
    version: str
    summary: str
    bots: dict[str, str]
    requirements: list[str]
    folder: Path

    def copy_to(self, root: Path) -> None:
        top = self.folder
        for part in (top, *top.glob("*.data/purelib"), *top.glob("*.data/platlib")):
            copy_tree(part, root)


def open_wheel(file: Path, area: WorkArea) -> Wheel:
    Unpacker(area).unpack(file, folder := area.new_folder())
    try:
        (info,) = folder.glob("*.dist-info")
        package = metadata.PathDistribution(info)
        bots = {entry.name: entry.value for entry in package.entry_points.select(group=BOTS_GROUP)}
        name, version, summary = (
            str(package.metadata.json.get(key, "")) for key in ("name", "version", "summary")
        )
        return Wheel(
            canonicalize_name(name), version, summary, bots, package.requires or [], folder
        )
    except (ValueError, TypeError, AssertionError):
        raise ArenaError(f"{file.name} has no readable metadata. Build it again.") from None


def install(
    dependencies: Sequence[Dependency], root: Path, area: WorkArea, own_folder: Path | None
) -> None:
    """Install the dependencies into `root`. A relative path is under `own_folder`."""
    pending = list(dependencies)
    wheels: dict[str, Wheel] = {}
    for one in pending:
        if one.location and not one.constraint and one.name not in {*wheels, *libraries.PROVIDED}:
            if len(wheels) >= _MOST_LOCATED:
                raise ArenaError(f"{one.place}: at most {_MOST_LOCATED} may be given by location.")
            wheel = open_wheel(_wheel_at(one, own_folder, area), area)
            wheels[wheel.name] = wheel
            pending += declared(wheel.requirements, f"{one.place} ({wheel.name})")
    libraries.install([one for one in pending if not one.location], root, area, present=wheels)
    for wheel in wheels.values():
        wheel.copy_to(root)


def _wheel_at(dependency: Dependency, own_folder: Path | None, area: WorkArea) -> Path:
    """Find or build the wheel at a location. A stranger chose it, so nothing private is opened."""
    location = dependency.location
    place = Path(os.path.normpath((own_folder or area.folder) / location.replace("\\", "/")))
    try:
        is_git = area.may_fetch_urls and location.startswith("git+")
        if is_git and (source := git.GitUrl.parse(location)).is_public:
            git.export(source, place := area.new_folder(), area, Unpacker(area), anonymous=True)
            return build_wheel(place, area)
        if own_folder and place.is_relative_to(own_folder):
            if place.suffix == ".whl" and os.path.isfile(place):
                return place
            if any(os.path.isfile(place / name) for name in BUILD_FILES):
                return build_wheel(copy_tree(place, area.new_folder() / "project"), area)
    except SandboxFailure:
        raise
    except ArenaError as error:
        raise ArenaError(f"{dependency.place}: {error}", error.detail) from None
    raise libraries.given_by_location(dependency, area)
