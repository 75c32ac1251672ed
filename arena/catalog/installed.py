"""Bots that are installed beside the arena, found from their packages' metadata."""

from importlib import metadata
from pathlib import Path

from arena.catalog.code import REFERENCE, Code
from arena.catalog.folders import BOTS_GROUP, choose_entry, entry_docstring, top_module
from arena.locating import locate
from arena.text import fold

DISTRIBUTION = "padan-arena"


def installed_bots() -> dict[Code, metadata.Distribution]:
    """Each with its package. The reference bots come first."""
    found = {
        _code(point, point.dist): point.dist
        for point in metadata.entry_points(group=BOTS_GROUP)
        if point.dist
    }
    return dict(sorted(found.items(), key=lambda item: (not item[0].is_reference, item[0].name)))


def installed_files(code: Code, package: metadata.Distribution) -> list[Path]:
    """The bot's module, and the package's other top-level files, which it may need.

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
    return Code(
        name,
        entry,
        version=fields["Version"],
        description=description,
        entry_name=name,
        origin=origin,
        root=str(module or ""),
    )
