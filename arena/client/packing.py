"""Packs a bot as the one file that a server takes."""

import io
import os
import zipfile
from pathlib import Path

from arena.building.work_area import WorkArea
from arena.catalog.folders import is_url
from arena.errors import UsageError
from arena.submissions import sources
from arena.submissions.archives import Unpacker
from arena.temporary import TemporaryFolder


def as_one_file(source: str, secrets: list[Path]) -> tuple[str, bytes]:
    """Return the file's name and content. A folder or git URL is zipped as `submit` copies it."""
    if os.path.isfile(source):
        return Path(source).name, Path(source).read_bytes()
    if not is_url(source) and not os.path.exists(source):
        raise UsageError(f"{source} does not exist. Check the path.")
    with TemporaryFolder("padan-code-") as work:
        folder, _ = sources.fetch(source, WorkArea(work.path, False), Unpacker(), secrets)
        return f"{folder.name}.zip", zipped(folder)


def zipped(folder: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in filter(Path.is_file, sorted(folder.rglob("*"))):
            archive.write(file, file.relative_to(folder.parent))
    return content.getvalue()
