"""From a submission's files to a folder that holds the bot and all that it needs."""

import shutil
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import msgspec

from arena.catalog.code import Code
from arena.catalog.folders import (
    BOTS_GROUP,
    BUILD_FILES,
    MANIFEST,
    choose_entry,
    entry_docstring,
    read_code,
    read_toml,
)
from arena.catalog.snapshots import copy_code
from arena.errors import ArenaError
from arena.submissions import archives, libraries
from arena.submissions.building import build_wheel
from arena.text import decode


def install(files: Path, root: Path, command: Sequence[str], wanted: str, strict: bool) -> Code:
    """Fill `root`, whose parent is a work folder. `wanted` chooses among a package's bots."""
    if not command and files.is_dir() and _declares_a_bot(files):
        files = build_wheel(files, root.parent, strict)
    if not command and files.suffix == ".whl" and files.is_file():
        return _install_wheel(files, root, wanted)
    code = read_code(files, command, wanted)
    if files.is_file():
        copy_code(files, root / files.name)
    else:
        libraries.install([] if code.command else _requirements(files), root)
        copy_code(files, root)
    program = root / (code.command[0] if code.command else "")
    if program.is_file() and program.resolve().is_relative_to(root):
        program.chmod(0o755)  # a zip often loses the permission
    return code


def _declares_a_bot(folder: Path) -> bool:
    if (folder / MANIFEST).exists():
        return False
    files = filter(Path.is_file, (folder / name for name in BUILD_FILES))
    return any(BOTS_GROUP.encode() in file.read_bytes() for file in files)


def _requirements(folder: Path) -> list[str]:
    """For a folder of scripts, which has no package to build."""
    if (file := folder / "requirements.txt").is_file():
        lines = decode(file.read_bytes(), "replace").splitlines()
        return list(filter(None, (line.partition("#")[0].strip() for line in lines)))
    if (file := folder / "pyproject.toml").is_file():
        try:
            return msgspec.convert(read_toml(file)["project"]["dependencies"], list[str])
        except (KeyError, TypeError, msgspec.ValidationError):
            pass
    return []


def _install_wheel(wheel: Path, root: Path, wanted: str) -> Code:
    unpacked = root.with_name("unpacked")
    archives.unpack(wheel, unpacked)
    try:
        (info,) = unpacked.glob("*.dist-info")
        package = metadata.PathDistribution(info)
        entries = {
            entry.name: entry.value for entry in package.entry_points.select(group=BOTS_GROUP)
        }
        requirements, fields = package.requires or [], package.metadata.json
    except (ValueError, TypeError, AssertionError):
        raise ArenaError(f"{wheel.name} has no readable metadata. Build it again.") from None
    if not entries:
        raise ArenaError(
            f'The package has no bot. Add [project.entry-points."{BOTS_GROUP}"] to its '
            "pyproject.toml."
        )
    name, entry = choose_entry(entries, wanted, wheel.name)
    libraries.install(requirements, root)
    for part in (unpacked, *unpacked.glob("*.data/purelib"), *unpacked.glob("*.data/platlib")):
        shutil.copytree(part, root, dirs_exist_ok=True)
    description = str(fields.get("summary") or entry_docstring(root, entry))
    version = str(fields.get("version", ""))
    return Code(name, entry, version=version, description=description, entry_name=name)
