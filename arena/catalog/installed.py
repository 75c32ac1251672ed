"""Bots that are installed beside the arena, found from their packages' metadata."""

import hashlib
from importlib import metadata
from pathlib import Path

from msgspec.structs import replace

from arena.catalog.code import REFERENCE, Code
from arena.catalog.folders import BOTS_GROUP, choose_entry, entry_docstring, read_toml, top_module
from arena.locating import locate
from arena.text import fold

DISTRIBUTION = "padan-arena"

_VERSIONS = "versions.toml"
_VERSION_1_DIGEST = "c81ae7099cc54a3312c25c48ddffedc1d3b66e54efc08d6a7a48d86656655c8e"
"""The hash of the reference bots' files in releases 1.0 and 1.1, which their runs have stored."""


def installed_bots() -> dict[Code, metadata.Distribution]:
    """Return each installed bot with its package. The reference bots come first."""
    found = {
        _code(point, point.dist): point.dist
        for point in metadata.entry_points(group=BOTS_GROUP)
        if point.dist
    }
    return dict(sorted(found.items(), key=lambda item: (not item[0].is_reference, item[0].name)))


def installed_files(code: Code, package: metadata.Distribution) -> list[Path]:
    """Return the bot's module, and the package's other top-level files, which it may need.

    A module that is missing gives none, and so a bot that fails to start.
    """
    if not code.root:
        return []
    module = Path(code.root)
    if code.is_reference:
        return [module]
    folder, recorded = module.parent, {file.parts[0] for file in package.files or ()}
    if any(name.partition(".")[0] == top_module(code.entry) for name in recorded):
        paths = [folder / name for name in recorded if not name.endswith(("-info", ".pth"))]
    elif folder.name.endswith("-packages"):
        paths = []
    else:  # An editable install lies in a working folder, so take only what can be imported.
        paths = [*folder.glob("*.py"), *(init.parent for init in folder.glob("*/__init__.py"))]
    unwanted = ("..", "__pycache__", "arena", "tests")
    return [module, *(path for path in paths if path.name not in unwanted and path.exists())]


def _code(point: metadata.EntryPoint, package: metadata.Distribution) -> Code:
    fields = package.metadata
    origin = REFERENCE if fold(fields["Name"]) == DISTRIBUTION else f"package {fields['Name']}"
    name, entry = choose_entry({point.name: point.value}, point.name, origin)
    module = locate(top_module(entry))
    description = next(iter(fields.get_all("Summary") or ()), "")
    if module and not (description and len(package.entry_points.select(group=BOTS_GROUP)) == 1):
        description = entry_docstring(module.parent, entry) or description
    code = Code(
        name,
        entry,
        version=fields["Version"],
        description=description,
        entry_name=name,
        origin=origin,
        root=str(module or ""),
    )
    return _with_declared_version(code) if code.is_reference else code


def _with_declared_version(code: Code) -> Code:
    """Have runs know a reference bot by its version, so that editing it keeps its games.

    A copy that comes earlier on the import path stays known by its files.
    """
    top, folder = Path(__file__).parents[2], Path(code.root).resolve()
    own = [(place / "padan_bots").resolve() for place in (top, top / "bots")]  # wheel, checkout
    if folder not in own or not (version := read_toml(folder / _VERSIONS).get(code.name)):
        return code
    later = hashlib.sha256(f"reference {code.name} {version}".encode()).hexdigest()
    digest = _VERSION_1_DIGEST if version == 1 else later
    return replace(code, version=str(version), source_digest=digest)
