"""Finds the one bot in a hand-in, among its wrapping folders, essays and older copies."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.building.work_area import WorkArea
from arena.catalog import scripts
from arena.catalog.folders import BOTS_GROUP, BUILD_FILES, MANIFEST
from arena.catalog.snapshots import is_private
from arena.errors import ArenaError
from arena.sandbox.failures import SandboxFailure
from arena.submissions import archives
from arena.submissions.course_sites import read_entry_name
from arena.submissions.sources import folder_for
from arena.text import listed

_ARCHIVE_DEPTH = 3
_NOT_SEARCHED = {"node_modules", "site-packages"}
_SIDE_WORK = re.compile(
    r"(^|[\W_])(old|older|backups?|bak|archive|previous|versions?|v\d+|drafts?|tests?|examples?"
    r"|notebooks?|opponents?|baselines?|experiments?|dist|build|starter|template)($|[\W_\d])",
    re.IGNORECASE,
)
_SOURCE = re.compile(r"(?!test_).*\.(py|ipynb|java|js|cpp|cc|c|rs|go|cs)", re.IGNORECASE)
_CHOOSES_A_CARD = re.compile(r'def play_card|class \w+\(Bot\)|playCard\(|Card play_card|"legal')
_JAVA_CLASS = re.compile(r"(\w+\.)+[A-Z]\w*")


def declares_a_package(folder: Path) -> bool:
    """Say whether the folder is to be built into a wheel."""
    files = filter(Path.is_file, (folder / name for name in BUILD_FILES))
    return not (folder / MANIFEST).exists() and any(
        BOTS_GROUP in scripts.read_text(file) for file in files
    )


class BotFinder:
    """The search for the bot in one hand-in, whose private copy is `top`."""

    def __init__(
        self, top: Path, command: Sequence[str], area: WorkArea, unpacker: archives.Unpacker
    ) -> None:
        self._top, self._area, self._unpacker = top, area, unpacker
        self._has_command, self._marks = bool(command), _files_named_by(command)
        self._archives: dict[Path, Path] = {}
        """The archive that each folder was unpacked from."""
        self._others: list[Path] = []
        self._damage: ArenaError | None = None

    def place(self) -> Path:
        """Return the folder or wheel that holds the bot; failing that, the likeliest place."""
        if self._top.is_file():
            return self._top
        if found := self._bot_in(self._top, 0):
            return found
        if self._damage:
            raise self._damage
        folder = self._top
        while not scripts.scripts_in(folder) and len(inside := self._contents(folder)) == 1:
            if not inside[0].is_dir() or _is_java_package(inside[0]):
                break
            folder = inside[0]
        return folder

    def other_bots(self, place: Path, used: Sequence[Path]) -> list[str]:
        """Name the bots that were passed over. `used` are the installed bot's own Python files."""
        texts = {(file.name, scripts.read_text(file)) for file in used}
        unused = [
            file
            for file in (_attempts_in(place) if place.is_dir() else ())
            if (file.name, scripts.read_text(file)) not in texts
            and not any(map(file.is_relative_to, self._others))
            and (file.suffix.lower() in (".py", ".ipynb") or scripts.is_a_copy(file))
        ]
        return list(map(self._name, [*unused, *self._others]))

    def folders_around(self, place: Path) -> list[Path]:
        """Return `place`, and the folders above it that came in the same folder or archive."""
        top = next((one for one in self._archives if place.is_relative_to(one)), self._top)
        return [folder for folder in (place, *place.parents) if folder.is_relative_to(top)]

    def _is_marked(self, folder: Path) -> bool:
        named = (os.path.exists(folder / mark) for mark in self._marks)
        return (folder / MANIFEST).exists() or any(named) or declares_a_package(folder)

    def _bot_in(self, folder: Path, depth: int) -> Path | None:
        if self._is_marked(folder):
            return folder
        self._require_one_author(folder)
        own = [] if self._has_command else scripts.scripts_in(folder)
        has_usual_name = any(file.name.lower() == "bot.py" for file in own)
        bots = scripts.bot_scripts(folder) if own else []
        imported = {name.partition(".")[0] for file in own for name in scripts.imported_names(file)}
        is_bot = has_usual_name or bool(bots)
        inner = self._inner_bots(folder, depth, imported if is_bot else set())
        if is_bot or (len(own) == 1 and not imported.isdisjoint(path.name for path in inner)):
            names = {file.stem for file in own} | imported
            rivals = [one for one in inner if one.stem not in names and not _is_side_work(one)]
            if len(rivals) > has_usual_name:
                raise self._several([*bots, *rivals])
            self._others += [one for one in inner if one.name not in imported]
            return folder
        if not inner:
            return None
        # Another person's work counts even if it could not be entered as it is.
        others = {one: one for one in folder.iterdir() if one.is_dir()}
        others |= {one: at for at, one in self._archives.items() if one.parent == folder}
        failed = [
            one for one in sorted(others.keys() - inner.keys()) if any(_attempts_in(others[one]))
        ]
        rivals = [path for path in inner if not _is_side_work(path)] or list(inner)
        rivals += [path for path in failed if not _is_side_work(path)]
        if (chosen := scripts.original_of(rivals)) is None or chosen not in inner:
            raise self._several(rivals)
        self._others += [path for path in [*inner, *failed] if path != chosen]
        if isinstance(found := inner[chosen], ArenaError):
            raise found
        return found

    def _inner_bots(
        self, folder: Path, depth: int, skipped: set[str]
    ) -> dict[Path, Path | ArenaError]:
        """Map each subfolder or archive with a bot to its place, or to why none was chosen."""
        found: dict[Path, Path | ArenaError] = {}
        for path in sorted(folder.iterdir()):
            if path.name in skipped | _NOT_SEARCHED or is_private(path, frozenset()):
                continue
            try:
                if place := self._bot_at(path, depth):
                    found[path] = place
            except SandboxFailure:
                raise
            except ArenaError as error:
                found[path] = error
        return found

    def _bot_at(self, path: Path, depth: int) -> Path | None:
        if path.is_dir():
            return self._bot_in(path, depth)
        if path.suffix == ".whl":
            is_a_kits = path.name.startswith("padan_arena-")  # its bots are the reference bots
            return path if not is_a_kits and archives.is_wheel_of(path, BOTS_GROUP) else None
        if not archives.is_archive(path) or depth >= _ARCHIVE_DEPTH:
            return None
        unpacked = folder_for(str(path), self._area)
        try:
            self._unpacker.unpack(path, unpacked)
        except SandboxFailure:
            raise
        except ArenaError as error:  # it may be only the bot's data
            self._damage = self._damage or error
            return None
        self._archives[unpacked] = path
        return self._bot_in(unpacked, depth + 1)

    def _contents(self, folder: Path) -> list[Path]:
        """List the folders and wheels in it, with each archive as it was unpacked."""
        unpacked = {archive: place for place, archive in self._archives.items()}
        paths = [unpacked.get(path, path) for path in folder.iterdir() if path.name[0] != "."]
        return [path for path in paths if path.is_dir() or path.suffix == ".whl"]

    def _require_one_author(self, folder: Path) -> None:
        named = [(read_entry_name(path.name), path) for path in sorted(folder.iterdir())]
        by_student = {entry.who.id: path for entry, path in named if entry and entry.who.name}
        # A bot's data files may have numbers in their names too.
        work = [path for path in by_student.values() if path.is_dir() or _is_work(path)]
        if len(work) > 1 and not (folder / "bot.py").exists():
            raise self._several(work)

    def _several(self, paths: Sequence[Path]) -> ArenaError:
        return ArenaError(
            f"It holds several bots: {listed(map(self._name, paths), 3)}. If they are several "
            "people's, submit it with --class, or unpack it and use --by-file. Otherwise hand in "
            "only the one to use."
        )

    def _name(self, path: Path) -> str:
        for place, archive in self._archives.items():
            if path.is_relative_to(place):
                return f"{self._name(archive)}/{path.relative_to(place)}"
        return str(path.relative_to(self._top))


def _files_named_by(command: Sequence[str]) -> list[str]:
    words = [part for word in command for part in word.split(":") if not os.path.isabs(part)]
    classes = [word.replace(".", "/") for word in words if _JAVA_CLASS.fullmatch(word)]
    classes += words[1:] if command and os.path.basename(command[0]) == "java" else []
    files = [*words, *(name + suffix for name in classes for suffix in (".class", ".java"))]
    return [file for file in files if os.path.normpath(file) != "." and ".." not in file]


def _attempts_in(folder: Path) -> Iterator[Path]:
    """Yield the source files and notebooks that seem to choose a card, whether or not they work."""
    if folder.name in {*_NOT_SEARCHED, "tests"} or is_private(folder, frozenset()):
        return
    for path in sorted(folder.iterdir()):
        if path.is_dir():
            yield from _attempts_in(path)
        elif _SOURCE.fullmatch(path.name) and _CHOOSES_A_CARD.search(scripts.read_text(path)):
            yield path


def _is_side_work(path: Path) -> bool:
    return bool(_SIDE_WORK.search(path.name))


def _is_work(file: Path) -> bool:
    return file.suffix.lower() in (".py", ".ipynb", ".java", ".7z") or archives.is_archive(file)


def _is_java_package(folder: Path) -> bool:
    """Say whether the folder's name is part of the names of the classes in it."""
    if source := next((file for file in folder.rglob("*.java") if file.is_file()), None):
        package = ".".join(source.relative_to(folder.parent).parent.parts)
        return bool(re.search(rf"package\s+{re.escape(package)}\s*;", scripts.read_text(source)))
    return False
