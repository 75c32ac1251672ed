"""Unpacks a stranger's archive in a confined step: only plain files, and only so much."""

import json
import os
import zipfile
from collections.abc import Collection
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from time import monotonic

from arena.building.work_area import WorkArea
from arena.catalog.folders import is_archive_or_wheel
from arena.errors import ArenaError
from arena.files import copy_tree
from arena.sandbox.build_step import BuildStep, BuildStepFailed, StepLimits, StepRunner
from arena.sandbox.limits import MB
from arena.sandbox.working_folder import folder_usage
from arena.submissions import extracting
from arena.temporary import TemporaryFolder
from arena.text import megabytes

MAX_BYTES = 512 * MB
MAX_FILES = 20_000
MAX_ARCHIVES = 50

_MEMORY_BYTES = 96 * MB  # `xz -9` needs 65 MB
_MEMORY_PER_BYTE = 16  # for a zip's list of entries, which is read whole
_UNSUPPORTED = {b"7z\xbc\xaf": "7z", b"Rar!\x1a": "RAR"}


def is_archive(path: Path) -> bool:
    """Say whether it is a file to unpack. A wheel is not, since it is installed whole."""
    return path.suffix != ".whl" and is_archive_or_wheel(path)


def names_in_zip(archive: Path) -> list[str] | None:
    """Return the names that a zip unpacks to, or None if it is no zip that can be read."""
    with suppress(Exception), extracting.open_zip(archive) as opened:
        return [extracting.name_of(member, opened) for member in opened.infolist()]
    return None


def is_wheel_of(wheel: Path, group: str) -> bool:
    """Say whether a wheel has entry points in `group`, and so is no mere library."""
    with suppress(Exception), zipfile.ZipFile(wheel) as opened:
        for member in opened.infolist():
            # With any other method, zipfile expands all that it has read at once.
            is_bounded = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if is_bounded and member.filename.endswith(".dist-info/entry_points.txt"):
                with opened.open(member) as content:
                    return group.encode() in content.read(MB)
    return False


def unsupported_kind(file: Path) -> str | None:
    """Return "7z" or "RAR" if the file is such an archive."""
    with file.open("rb") as stream:
        start = stream.read(8)
    return next((kind for magic, kind in _UNSUPPORTED.items() if start.startswith(magic)), None)


def too_large() -> ArenaError:
    return ArenaError(
        f"The archive unpacks to over {MAX_BYTES // MB} MB or {MAX_FILES:,} files. "
        "Leave out what the bot does not need, such as a virtual environment."
    )


def step_runner() -> StepRunner:
    """Make the `unpacking` that several `WorkArea`s may share. Its maker closes it."""
    return StepRunner(extracting.__name__)


class Unpacker:
    """Unpacks archives under one set of limits, so that archives inside an archive gain nothing.

    `area` gives the sandbox's level and the quota; without it the level is `process`. Of a zip,
    `only` the members of those names are taken.
    """

    def __init__(self, area: WorkArea | None = None, only: Collection[str] | None = None) -> None:
        self._area = area or WorkArea(Path(), strict=False)
        self._only = None if only is None else sorted(only)
        room = self._area.room_bytes
        self._most_bytes = MAX_BYTES if room is None else min(room, MAX_BYTES)
        self._left = StepLimits(disk_bytes=self._most_bytes, files=MAX_FILES)
        self._archives = 0
        self.notes: list[str] = []

    def unpack(self, archive: Path, target: Path) -> None:
        """Add the archive's files to the folder `target`; or raise, and add none."""
        if kind := unsupported_kind(archive):
            raise ArenaError(f"{archive.name} is really a {kind} archive. Pack the bot as a zip.")
        self._archives += 1
        if self._archives > MAX_ARCHIVES:
            raise ArenaError(f"It holds over {MAX_ARCHIVES} archives. Hand in the bot's alone.")
        target.mkdir(parents=True, exist_ok=True)
        with TemporaryFolder("padan-unpacking-", target.parent) as work:
            (files := work.path / "files").mkdir()
            outcome = self._extract(archive.absolute(), files)
            if outcome.too_large is not None:
                raise self._too_large(self._most_bytes - self._left.disk_bytes + outcome.too_large)
            if outcome.refusal:
                raise ArenaError(outcome.refusal)
            if outcome.os_error:
                raise OSError(*outcome.os_error)
            copy_tree(files, target, os.replace)
        self.notes += filter(None, [outcome.note])

    def _extract(self, archive: Path, folder: Path) -> extracting.Outcome:
        """Run the step, and take what it has used off the limits."""
        area, left, started = self._area, self._left, monotonic()
        job = extracting.Job(str(archive), self._only, left.disk_bytes, left.files)
        memory = _MEMORY_BYTES + _MEMORY_PER_BYTE * archive.stat().st_size
        step = BuildStep(
            str(folder),
            readable=[str(archive)],
            writable=[str(folder)],
            argument=json.dumps(job).encode(),
            limits=left._replace(data_bytes=memory),
        )
        try:
            with (
                nullcontext(area.unpacking) if area.unpacking else closing(step_runner()) as runner
            ):
                output = runner.run(step, area.strict, area.waiting)
            outcome = extracting.Outcome(*json.loads(output.splitlines()[-1]))
        except BuildStepFailed as failure:
            outcome = extracting.damaged(archive, f"reading it {failure.reason}")
        size, files = folder_usage(str(folder), left.files)
        self._left = left._replace(
            seconds=left.seconds - (monotonic() - started),
            disk_bytes=int(max(0, left.disk_bytes - size)),
            files=int(max(0, left.files - files)),
        )
        is_over = size > left.disk_bytes or files > left.files
        return extracting.Outcome(too_large=0) if is_over else outcome

    def _too_large(self, size: int) -> ArenaError:
        if (room := self._area.room_bytes) is None or size <= room:
            return too_large()
        return ArenaError(
            f"It unpacks to {megabytes(size)} or more, and there is room for {megabytes(room)}. "
            "Delete earlier versions, or leave out what the bot does not need."
        )
