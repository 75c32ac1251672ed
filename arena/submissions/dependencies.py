"""Putting a bot's dependencies beside it: from the index, from git or from its own files."""

import os
import shutil
from collections.abc import Collection, Sequence
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

from arena.building import libraries
from arena.building.requirements import Dependency, declared, distribution_for
from arena.building.wheels import build_wheel
from arena.building.work_area import WorkArea
from arena.catalog.folders import BOTS_GROUP, BUILD_FILES
from arena.catalog.installed import DISTRIBUTION
from arena.errors import ArenaError
from arena.submissions import git
from arena.submissions.archives import Unpacker
from arena.text import listed

_MOST_LOCATED = 10
_MOST_LEFT_OUT = 30


class Wheel(NamedTuple):
    """One that has been unpacked."""

    name: str
    version: str
    summary: str
    bots: dict[str, str]
    requirements: list[str]
    folder: Path

    def copy_to(self, root: Path) -> None:
        top = self.folder
        for part in (top, *top.glob("*.data/purelib"), *top.glob("*.data/platlib")):
            shutil.copytree(part, root, dirs_exist_ok=True)


def open_wheel(file: Path, area: WorkArea) -> Wheel:
    Unpacker(room_bytes=area.room_bytes).unpack(file, folder := area.new_folder())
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
    dependencies: Sequence[Dependency],
    root: Path,
    area: WorkArea,
    own_folder: Path | None = None,
    imported: Collection[str] | None = None,
) -> list[str]:
    """Returns notes for the author. A relative path is under `own_folder`.

    `imported` names the modules that the bot imports, where its list may be `pip freeze` output.
    That lists a whole environment, the arena's own needs and Windows's among them.
    """
    used = set(map(distribution_for, imported or ()))
    frozen = imported is not None and any(one.name == DISTRIBUTION for one in dependencies)
    unwanted = {*libraries.PROVIDED, *(_needs_of_the_arena() - used if frozen else ())}
    pending = [one for one in dependencies if one.name not in unwanted]
    wheels: dict[str, Wheel] = {}
    left_out: list[str] = []

    def leave_out(error: libraries.CannotInstall) -> Dependency:
        one = error.dependency
        if not (one and frozen) or one.name in used or one.hashes or len(left_out) > _MOST_LEFT_OUT:
            raise error
        left_out.append(one.name or one.place)
        return one

    for one in pending:
        if one.location and not one.constraint and one.name not in {*wheels, *libraries.PROVIDED}:
            if len(wheels) >= _MOST_LOCATED:
                raise ArenaError(f"{one.place}: at most {_MOST_LOCATED} may be given by location.")
            try:
                wheel = open_wheel(_wheel_at(one, own_folder, area), area)
            except libraries.CannotInstall as error:
                leave_out(error)
                continue
            wheels[wheel.name] = wheel
            pending += declared(wheel.requirements, f"{one.place} ({wheel.name})")
    by_name = [one for one in pending if not one.location]
    while True:
        try:
            libraries.install(by_name, root, area, present=wheels)
            break
        except libraries.CannotInstall as error:
            by_name.remove(leave_out(error))
    for wheel in wheels.values():
        wheel.copy_to(root)
    note = f"These do not install here, and were left out: {listed(left_out)}."
    return [note] if left_out else []


def _wheel_at(dependency: Dependency, own_folder: Path | None, area: WorkArea) -> Path:
    """A stranger chose the location, so nothing private to the organiser is opened."""
    location = dependency.location
    place = Path(os.path.normpath((own_folder or area.folder) / location.replace("\\", "/")))
    try:
        is_git = area.may_fetch_urls and location.startswith("git+")
        if is_git and (source := git.GitUrl.parse(location)).is_public:
            git.export(source, place := area.new_folder(), area, Unpacker(), anonymous=True)
            return build_wheel(place, area)
        if own_folder and place.is_relative_to(own_folder):
            if place.suffix == ".whl" and os.path.isfile(place):
                return place
            if any(os.path.isfile(place / name) for name in BUILD_FILES):
                return build_wheel(shutil.copytree(place, area.new_folder() / "project"), area)
    except ArenaError as error:
        if type(error) is not ArenaError:
            raise
        raise libraries.CannotInstall(
            f"{dependency.place}: {error}", error.detail, dependency
        ) from None
    raise libraries.given_by_location(dependency, area)


def _needs_of_the_arena() -> set[str]:
    """Without NumPy, whose version matters to the libraries that were built against it."""
    return {one.name for one in declared(metadata.requires(DISTRIBUTION) or [], "")} - {"numpy"}
