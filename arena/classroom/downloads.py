"""Splits a course site's download, or a folder of students' entries, into one hand-in each."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from arena.building.work_area import WorkArea
from arena.catalog.folders import MANIFEST
from arena.catalog.scripts import read_text
from arena.catalog.snapshots import copy_code, digest_of, is_private
from arena.errors import ArenaError, UsageError
from arena.sandbox.failures import SandboxFailure, shortage_behind
from arena.submissions import archives
from arena.submissions.course_sites import (
    SENT_AGAIN,
    EntryName,
    SiteName,
    read_entries,
    tidy,
)
from arena.submissions.sources import stem_of
from arena.text import listed

logger = logging.getLogger(__name__)

_DOCUMENTS = re.compile(r"(?i).*\.(csv|tsv|txt|md|pdf|docx?|odt|xlsx?|ods|html?|json|ya?ml|db|ini)")
_MARKS_OF_ONE_BOT = ("bot.py", "pyproject.toml", MANIFEST)
_SITES_OWN_FILES = ("index.html", "submission_metadata.yml")
_MOST_FILES_SEARCHED = 200


class Delivery(NamedTuple):
    """All that was handed in under one name, in its latest attempt."""

    who: SiteName
    entry: str
    """What the download calls it."""
    late: bool | None
    folder: Path
    digest: str = ""
    problem: str = ""
    """Why its files cannot be had, if they cannot."""
    reply: str = ""
    time: datetime | None = None
    serial: int = 0
    group: str = ""
    partners: tuple[SiteName, ...] = ()

    @property
    def utc_time(self) -> str:
        """Its time as the store writes one, or nothing if the site gives none."""
        return self.time.astimezone(UTC).isoformat(timespec="seconds") if self.time else ""


class Download:
    """A download, which is unpacked under the empty folder `work` if it is an archive."""

    def __init__(self, source: Path, work: Path, secrets: Sequence[Path]) -> None:
        self._source, self._work, self._secrets = source, work, secrets
        self._problems: dict[Path, str] = {}
        top = source if source.is_dir() else _unpacked(source, work / "download", self._problems)
        self._folder = _unwrapped(top, top != source, secrets)

    def names(self) -> list[str]:
        """Return the names of people and teams that it shows."""
        entries = _entries(self._folder, self._source, self._secrets, ()).values()
        names = (str(who) for one in entries for who in (one.who, *one.partners, one.group))
        return list(dict.fromkeys(filter(None, names)))

    def deliveries(self, known: Container[str] = ()) -> list[Delivery]:
        """Return the hand-ins in order of name. `known` is as for `read_entries`."""
        by_name: defaultdict[tuple[SiteName, ...], dict[Path, EntryName]] = defaultdict(dict)
        for path, entry in _entries(self._folder, self._source, self._secrets, known).items():
            if entry.file is not None:
                by_name[entry.who, *entry.partners][path] = entry
        documents = [
            names
            for names, own in by_name.items()
            if not names[0].site
            and all(_DOCUMENTS.fullmatch(one.file or "") for one in own.values())
        ]
        files = [str(one.file) for names in documents for one in by_name.pop(names).values()]
        if files := [name for name in files if name not in _SITES_OWN_FILES]:
            logger.warning("These are no bots, and were passed over: %s.", listed(files))
        if not by_name:
            raise UsageError(
                f"{self._source} holds no hand-ins. Name the site's download, or a folder with one "
                "folder, zip or file for each student."
            )
        deliveries = [
            _gathered(own, self._work / str(number) / "hand_in", self._secrets, self._problems)
            for number, own in enumerate(by_name.values())
        ]
        return sorted(
            deliveries,
            key=lambda one: (one.who.name.casefold(), one.who.name, one.who.id.zfill(20)),
        )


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
        if len(set(step)) > 1 or _is_a_hand_in(Path(step[0])):
            break
        depth += 1
    entries: defaultdict[PurePosixPath, set[str]] = defaultdict(set)
    for name, parts in paths.items():
        entries[PurePosixPath(*parts[: depth + 1])].add(name)
    return entries


def _is_a_hand_in(folder: Path) -> bool:
    """Tell whether a site has made this folder for one hand-in. Canvas makes none."""
    return any(entry.who.site != "canvas" for entry in read_entries([folder]).values())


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
        if not only or not only.is_dir() or only.is_symlink() or _is_a_hand_in(only):
            break
        folder = only
    from_a_site = read_entries(inside)
    return folder if from_a_site or (is_unpacked and not _is_one_bot(folder)) else top


def _is_one_bot(folder: Path) -> bool:
    return any((folder / name).exists() for name in _MARKS_OF_ONE_BOT)


def _entries(
    folder: Path, source: Path, secrets: Sequence[Path], known: Container[str]
) -> dict[Path, EntryName]:
    names = {path: unicodedata.normalize("NFC", path.name) for path in _contents(folder, secrets)}
    read, entries = read_entries(list(names), known), {}
    for path, name in names.items():
        if path in read:
            entries[path] = read[path]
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
    has_attempts = len({one.attempt for one in entries.values()}) > 1
    times = [one.time for one in entries.values() if one.time]
    if is_dated := len(times) == len(entries):
        # A report that is sent after the bot does not take its place.
        code = [
            one.time for path, one in entries.items() if one.time and not _is_only_documents(path)
        ]
        entries = {path: one for path, one in entries.items() if one.time == max(code or times)}
    path, first = next(iter(entries.items()))
    is_own_folder = len(entries) == 1 and first.who.site in ("", "github") and not first.file
    late = any(entry.late for entry in entries.values()) or first.late
    shown = path.name + f" and {len(entries) - 1} more" * (len(entries) > 1)
    # A student's own folder is used where it lies: its name and its git commit may matter.
    told = {key: getattr(first, key) for key in ("reply", "time", "serial", "group", "partners")}
    delivery = Delivery(first.who, shown, late, path if is_own_folder else target, **told)
    if has_attempts and not is_dated:
        return delivery._replace(
            problem="It has several attempts, and their dates cannot be read. Download it again "
            "in English, or unpack the download and keep only the latest."
        )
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


def _is_only_documents(path: Path) -> bool:
    files = [one for one in path.rglob("*") if one.is_file()] if path.is_dir() else [path]
    return all(_DOCUMENTS.fullmatch(one.name) for one in files)


def _restored_names(entries: dict[Path, EntryName], who: SiteName) -> list[str]:
    """Return the names that the student gave the files. Canvas's -1 stays if their code uses it."""
    names = ["" if entry.file in (".", "..") else entry.file or "" for entry in entries.values()]
    if who.site != "canvas":
        return names
    files = filter(Path.is_file, list(entries)[:_MOST_FILES_SEARCHED])
    text = "\n".join(map(read_text, files))
    again = (None if name in text else SENT_AGAIN.fullmatch(name) for name in names)
    plain = [one[1] + one[2] if one else name for one, name in zip(again, names, strict=True)]
    return [
        own if plain.count(own) == 1 and own.strip(".") else name
        for own, name in zip(plain, names, strict=True)
    ]
