"""Splits a course site's download, or a folder of students' entries, into one hand-in each."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from arena.building.work_area import WorkArea
from arena.catalog.folders import MANIFEST
from arena.catalog.scripts import read_text
from arena.catalog.snapshots import copy_code, digest_of, is_private
from arena.errors import ArenaError, UsageError
from arena.sandbox.failures import SandboxFailure, shortage_behind
from arena.submissions import archives
from arena.submissions.course_sites import SENT_AGAIN, EntryName, SiteName, read_entry_name, tidy
from arena.submissions.sources import stem_of
from arena.text import listed

logger = logging.getLogger(__name__)

_DOCUMENTS = re.compile(r"(?i).*\.(csv|tsv|txt|md|pdf|docx?|odt|xlsx?|ods|html?|json|ya?ml|db|ini)")
_MARKS_OF_ONE_BOT = ("bot.py", "pyproject.toml", MANIFEST)
_MOST_FILES_SEARCHED = 200


class Delivery(NamedTuple):
    """All that one student handed in."""

    who: SiteName
    entry: str
    """What the download calls it."""
    late: bool | None
    folder: Path
    digest: str = ""
    problem: str = ""
    """Why its files cannot be had, if they cannot."""


def read_download(source: Path, work: Path, secrets: Sequence[Path]) -> list[Delivery]:
    """Return the hand-ins in order of name. Their files are put under the empty folder `work`."""
    problems: dict[Path, str] = {}
    top = source if source.is_dir() else _unpacked(source, work / "download", problems)
    by_student: defaultdict[SiteName, dict[Path, EntryName]] = defaultdict(dict)
    for path, entry in _entries(_unwrapped(top, top != source, secrets), source, secrets).items():
        by_student[entry.who][path] = entry
    documents = [
        who
        for who, own in by_student.items()
        if not who.site and all(_DOCUMENTS.fullmatch(entry.file) for entry in own.values())
    ]
    if documents:
        names = (entry.file for who in documents for entry in by_student.pop(who).values())
        logger.warning("These are no bots, and were passed over: %s.", listed(names))
    if not by_student:
        raise UsageError(
            f"{source} holds no hand-ins. Name the site's download, or a folder with one folder, "
            "zip or file for each student."
        )
    order = sorted(by_student, key=lambda who: (who.name.casefold(), who.name, who.id.zfill(20)))
    return [
        _gathered(by_student[who], work / str(number) / "hand_in", secrets, problems)
        for number, who in enumerate(order)
    ]


def _unpacked(archive: Path, target: Path, problems: dict[Path, str]) -> Path:
    """Unpack a download. Each entry of a zip has its own limits, so none can stop the others."""
    if not archive.exists():
        raise UsageError(f"{archive} does not exist. Check the path.")
    if not archives.is_archive(archive):
        raise UsageError(f"{archive} is neither a zip nor a folder. Name the whole download.")
    names = archives.names_in_zip(archive)
    if not names:
        archives.Unpacker().unpack(archive, target)
    notes = []
    with closing(archives.step_runner()) as runner:
        area = WorkArea(target, strict=False, unpacking=runner)
        for entry, members in _by_entry(names or ()).items():
            unpacker = archives.Unpacker(area, only=members)
            try:
                unpacker.unpack(archive, target)
            except (ArenaError, OSError) as error:
                if entry.is_absolute() or ".." in entry.parts:
                    raise
                problems[target / entry] = _problem(error)
                (target / entry).parent.mkdir(parents=True, exist_ok=True)
                (target / entry).touch()
            notes += unpacker.notes
    for note in notes[:1]:
        logger.warning("%s", note)
    return target


def _by_entry(names: Iterable[str]) -> dict[PurePosixPath, set[str]]:
    """Group a zip's members by entry: the first step of a path that not all have in common."""
    paths = {name: PurePosixPath(name).parts for name in names if not name.endswith("/")}
    paths = {name: parts for name, parts in paths.items() if parts and not _is_clutter(parts)}
    steps = zip(*(parts[:-1] for parts in paths.values()), strict=False)
    depth = 0
    for step in steps:
        if len(set(step)) > 1 or _site_of(step[0]) == "moodle":
            break
        depth += 1
    entries: defaultdict[PurePosixPath, set[str]] = defaultdict(set)
    for name, parts in paths.items():
        entries[PurePosixPath(*parts[: depth + 1])].add(name)
    return entries


def _site_of(name: str) -> str:
    entry = read_entry_name(name)
    return entry.who.site if entry else ""


def _is_clutter(parts: Sequence[str]) -> bool:
    return "__MACOSX" in parts or parts[-1] in (".DS_Store", "Thumbs.db", "desktop.ini")


def _problem(error: ArenaError | OSError) -> str:
    if isinstance(error, SandboxFailure) or shortage_behind(error):
        raise error
    if isinstance(error, ArenaError):
        return str(error)
    return f"Its files cannot be copied: {error.strerror}."


def _contents(folder: Path, secrets: Sequence[Path]) -> list[Path]:
    return [
        path
        for path in sorted(folder.iterdir())
        if not (path.name.startswith(".") or _is_clutter([path.name]) or path.resolve() in secrets)
    ]


def _unwrapped(top: Path, is_unpacked: bool, secrets: Sequence[Path]) -> Path:
    """Step past folders that only wrap the entries, but not into one student's folder."""
    folder = top
    while True:
        inside = [one for one in _contents(folder, secrets) if not _DOCUMENTS.fullmatch(one.name)]
        only = inside[0] if len(inside) == 1 else None
        if not only or not only.is_dir() or only.is_symlink() or _site_of(only.name) == "moodle":
            break
        folder = only
    from_a_site = any(_site_of(one.name) for one in inside)
    return folder if from_a_site or (is_unpacked and not _is_one_bot(folder)) else top


def _is_one_bot(folder: Path) -> bool:
    return any((folder / name).exists() for name in _MARKS_OF_ONE_BOT)


def _entries(folder: Path, source: Path, secrets: Sequence[Path]) -> dict[Path, EntryName]:
    names = {path: unicodedata.normalize("NFC", path.name) for path in _contents(folder, secrets)}
    read = {path: read_entry_name(name) for path, name in names.items()}
    canvas = [entry.who for entry in read.values() if entry and entry.who.site == "canvas"]
    # Names with a date in them have Canvas's form too, but one "id" for many people.
    is_canvas = 2 * len(canvas) >= len(names) and len(set(canvas)) == len(
        {one.id for one in canvas}
    )
    entries = {}
    for path, name in names.items():
        if (entry := read[path]) and (is_canvas or entry.who.site != "canvas"):
            entries[path] = entry
        elif not path.is_dir():
            stem = min(stem_of(name), Path(name).stem, key=len)
            entries[path] = EntryName(SiteName("", "", tidy(stem)), name)
        elif not is_private(path, frozenset()):
            entries[path] = EntryName(SiteName("", "", tidy(name)), "")
    if _is_one_bot(folder) and not any(entry.who.site for entry in entries.values()):
        raise UsageError(f"{source} seems to be one bot, and not a class. Leave out --class.")
    return entries


def _gathered(
    entries: dict[Path, EntryName], target: Path, secrets: Sequence[Path], problems: dict[Path, str]
) -> Delivery:
    path, first = next(iter(entries.items()))
    is_own_folder = len(entries) == 1 and not first.who.site and not first.file
    late = any(entry.late for entry in entries.values()) or first.late
    shown = path.name + f" and {len(entries) - 1} more" * (len(entries) > 1)
    # A student's own folder is used where it lies: its name and its git commit may matter.
    delivery = Delivery(first.who, shown, late, path if is_own_folder else target)
    for place, problem in problems.items():
        if any(map(place.is_relative_to, entries)):
            return delivery._replace(problem=problem)
    if any(map(Path.is_symlink, entries)):
        return delivery._replace(
            problem="It is a link, which could lead anywhere. Hand in the files."
        )
    try:
        target.mkdir(parents=True)
        for path, name in zip(entries, _restored_names(entries, first.who), strict=True):
            if path.is_dir() or path.is_file():
                copy_code(path, target / name, secrets, to_build=True)
        return delivery._replace(digest=digest_of(target))
    except (ArenaError, OSError) as error:
        return delivery._replace(problem=_problem(error))


def _restored_names(entries: dict[Path, EntryName], who: SiteName) -> list[str]:
    """Return the names that the student gave the files. Canvas's -1 stays if their code uses it."""
    names = ["" if entry.file in (".", "..") else entry.file for entry in entries.values()]
    if who.site != "canvas":
        return names
    files = filter(Path.is_file, list(entries)[:_MOST_FILES_SEARCHED])
    text = "\n".join(map(read_text, files))
    plain = [name if name in text else SENT_AGAIN.sub("", name) for name in names]
    return [
        own if plain.count(own) == 1 and own.strip(".") else name
        for own, name in zip(plain, names, strict=True)
    ]
