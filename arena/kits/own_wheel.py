"""Packs the running arena as a wheel, however it was installed."""

import base64
import hashlib
from importlib import metadata
from pathlib import Path

from arena.catalog.installed import DISTRIBUTION
from arena.catalog.snapshots import code_files
from arena.files import zip_of
from arena.sandbox.imports import own_packages

_WHEEL = "Wheel-Version: 1.0\nGenerator: padan-arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def own_wheel() -> tuple[str, bytes]:
    """Return the wheel's file name and content."""
    package = metadata.distribution(DISTRIBUTION)
    stem = f"{DISTRIBUTION.replace('-', '_')}-{package.version}"
    files = {
        f"{name}/{file.relative_to(Path(folder).resolve()).as_posix()}": file.read_bytes()
        for name, folder in own_packages().items()
        for file in code_files(Path(folder))
    }
    info = f"{stem}.dist-info"
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        if (text := package.read_text(name)) is not None:
            files[f"{info}/{name}"] = text.encode()
    files[f"{info}/WHEEL"] = _WHEEL.encode()
    rows = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()
    return f"{stem}-py3-none-any.whl", zip_of(files)


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
