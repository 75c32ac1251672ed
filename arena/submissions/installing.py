"""Turns a hand-in into a folder that holds the bot and all that it needs."""

import errno
import hashlib
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec.structs import replace

from arena.building import adapting
from arena.building.commands import compile_in_place
from arena.building.requirements import Dependency, RequirementsFile, declared, distribution_for
from arena.building.wheels import build_wheel
from arena.building.work_area import WorkArea, without_work_paths
from arena.catalog import scripts
from arena.catalog.code import Code, Provenance
from arena.catalog.folders import (
    BOTS_GROUP,
    NoBotFound,
    choose_entry,
    entry_docstring,
    read_code,
    read_toml,
)
from arena.catalog.snapshots import copy_code, digest_of
from arena.errors import ArenaError
from arena.files import copy_tree
from arena.locating import locate
from arena.sandbox.failures import SandboxFailure, shortage_behind
from arena.sandbox.imports import library_folders
from arena.submissions import dependencies, sources
from arena.submissions.archives import Unpacker
from arena.submissions.check import no_bot
from arena.submissions.finding import BotFinder, declares_a_package
from arena.submissions.hand_in import HandIn
from arena.submissions.reference_code import reference_import
from arena.text import listed

_REQUIREMENTS = "requirements.txt"
_PROJECT = "`dependencies` in pyproject.toml"
_DISK_FAULTS = (errno.EIO, errno.EROFS, errno.ESTALE)
_WITH_THE_ARENA = scripts.ALWAYS_THERE | {"numpy", "padan_bots", "trueskill", "pytest"}


@dataclass
class Installer:
    """Installs one hand-in. `home` is the store's, and `secrets` are never copied."""

    area: WorkArea
    home: Path
    secrets: list[Path]
    command: Sequence[str] = ()
    wanted: str = ""
    """The name of the bot to take, if a package has several."""
    _notes: list[str] = field(default_factory=list)

    def install(self, source: str) -> HandIn:
        """Install the bot. Raises `ArenaError` to refuse it, or the machine's `SandboxFailure`."""
        try:
            return self._install(source)
        except SandboxFailure:
            raise
        except ArenaError as error:
            # Even a `UsageError` is the hand-in's fault here, and not the command line's.
            texts = (
                without_work_paths(one, self.area.folder) for one in (str(error), error.detail)
            )
            raise ArenaError(*texts) from None
        except OSError as error:
            if shortage_behind(error) or error.errno in _DISK_FAULTS:
                raise SandboxFailure(
                    f"{error.strerror}, while installing under {self.area.folder.parent}. That is "
                    "this machine's fault: mend it, and try again."
                ) from None
            cause = without_work_paths(str(error.strerror or error), self.area.folder)
            raise ArenaError(f"Its files cannot be copied: {cause}.") from None
        except ValueError:
            raise ArenaError("A name in it is not plain UTF-8 text. Rename it.") from None

    def _install(self, source: str) -> HandIn:
        unpacker, root = Unpacker(self.area), self.area.folder / "code"
        top, commit = sources.fetch(source, self.area, unpacker, self.secrets)
        search = BotFinder(top, self.command, self.area, unpacker)
        place = search.place()
        self._notes += unpacker.notes
        adapting.sources_to_utf8(place if place.is_dir() else place.parent)
        root.mkdir()
        is_wheel = place.suffix == ".whl" and place.is_file()
        if not self.command and (is_wheel or (place.is_dir() and declares_a_package(place))):
            hand_in = self._package(place, root)
        else:
            hand_in = self._loose_files(place, root, search.folders_around(place))
        if others := search.other_bots(place, adapting.imports_of(hand_in.code).own_files):
            self._notes.insert(0, f"It holds another bot that is not used: {listed(others)}.")
        msgspec.json.encode(replace(hand_in.code, root=""))  # raises on a name that is not UTF-8
        provenance = replace(hand_in.code.provenance, commit=commit)
        code = replace(hand_in.code, digest=digest_of(root), provenance=provenance)
        return hand_in._replace(code=code, notes=tuple(self._notes))

    def _package(self, place: Path, root: Path) -> HandIn:
        file = place if place.is_file() else build_wheel(place, self.area)
        wheel = dependencies.open_wheel(file, self.area)
        if not wheel.bots:
            raise ArenaError(
                f'The package has no bot. Add [project.entry-points."{BOTS_GROUP}"] to its '
                "pyproject.toml."
            )
        name, entry = choose_entry(wheel.bots, self.wanted, file.name)
        wheel.copy_to(own := self.area.new_folder())
        description = wheel.summary or entry_docstring(own, entry)
        code = Code(name, entry, "", (), wheel.version, description, name, root=str(own))
        hand_in = self._with_libraries(code, root, declared(wheel.requirements, _PROJECT), _PROJECT)
        return hand_in._replace(left_behind=place if place.is_dir() else None)

    def _loose_files(self, place: Path, root: Path, around: list[Path]) -> HandIn:
        try:
            code = read_code(place, self.command, self.wanted)
        except NoBotFound:
            raise ArenaError(no_bot.explain(place)) from None
        own = self.area.new_folder()
        if place.is_file():
            copy_code(place, own / place.name)
            where = f"a {_REQUIREMENTS}, and hand in a folder that holds both files"
            return self._with_libraries(replace(code, root=str(own)), root, [], where)
        package, code = adapting.as_package_if_need_be(code)
        if len(around) > 1 and _uses_files_beside_its_folder(code):
            copy_code(place.parent, own)
            code = replace(code, import_dir=place.name)
        else:
            copy_code(place, own / package, to_build=bool(code.build))
        is_python = not code.command or code.command[0] in ("python", "python3")
        needed, where, folder = self._requirements(around if is_python else [])
        code = replace(code, root=str(own))
        return self._with_libraries(code, root, needed, where, folder)

    def _requirements(self, folders: list[Path]) -> tuple[list[Dependency], str, Path | None]:
        """Return the dependencies in the nearest list, what that is called, and its folder."""
        for folder in folders:
            for file in sorted(folder.iterdir(), reverse=True):
                if re.fullmatch(r"(?i)requirements?\.txt(\.txt)?", file.name) and file.is_file():
                    read = RequirementsFile(file, folders[-1])
                    self._notes += read.notes
                    return read.dependencies, file.name, folder
            with suppress(OSError, KeyError, TypeError, msgspec.ValidationError):
                project = read_toml(folder / "pyproject.toml")["project"]
                needed = declared(msgspec.convert(project["dependencies"], list[str]), _PROJECT)
                return needed, _PROJECT, folder
        return [], _REQUIREMENTS, None

    def _with_libraries(
        self,
        code: Code,
        root: Path,
        needed: list[Dependency],
        where: str,
        folder: Path | None = None,
    ) -> HandIn:
        """Install the libraries into `root`, put the bot's own files on top, and build it there."""
        own = Path(code.root)
        imports = adapting.imports_of(code)
        adapting.make_readable(code, imports)
        written = digest_of(own), code.entry, code.import_dir, code.command, code.build
        fingerprint = hashlib.sha256(ascii([written, [one.text for one in needed]]).encode())
        code = replace(code, provenance=Provenance(fingerprint=fingerprint.hexdigest()))
        dependencies.install(needed, root, self.area, folder)
        files = frozenset(file.relative_to(own).as_posix() for file in own.rglob("*"))
        copy_tree(own, root)
        missing = {
            name
            for name in imports.outside
            if not any(root.glob(f"{name}[.]*")) and not (root / name).exists()
        }
        code, editable = adapting.add_editable_libraries(
            replace(code, root=str(root)), missing, self.secrets, with_bots=False
        )
        code = compile_in_place(code, self.area, self.home)
        if editable:
            self._notes.append(f"It was given a copy of the editable {listed(editable)}.")
        places = {name: locate(name) for name in sorted(missing - _WITH_THE_ARENA)}
        shared = [name for name, at in places.items() if at and str(at.parent) in library_folders()]
        if shared:
            self._notes.append(
                f"It imports {listed(map(distribution_for, shared))} from this machine. Unless "
                f"the organiser provides that, add it to {where}."
            )
        return HandIn(code, files, where, reference_import=reference_import(imports.own_files, own))


def _uses_files_beside_its_folder(code: Code) -> bool:
    """Say whether it names a neighbour of its folder, as `src/bot.py` may name `data`."""
    folder = Path(code.root)
    if code.command or code.build or code.import_dir or not code.entry.isidentifier():
        return False
    text = " ".join(map(scripts.read_text, adapting.imports_of(code).own_files))
    quoted = set(re.findall(r"""["'/]([\w. -]+)(?=["'/])""", text)) - {folder.name, ".", ".."}
    return any(
        os.path.exists(folder.parent / name) and not os.path.exists(folder / name)
        for name in quoted
    )
