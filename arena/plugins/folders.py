"""Telling which bot a file or folder holds, without running it."""

import ast
import shlex
import tomllib
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from arena.errors import UsageError
from arena.plugins.program import Program
from arena.plugins.snapshots import Snapshots
from arena.text import decode, suggest

BOTS_GROUP = "padan_arena.bots"
MANIFEST = "padan-bot.toml"
BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_MAX_TEXT_BYTES = 2**20


class Manifest(msgspec.Struct, forbid_unknown_fields=True):
    """`padan-bot.toml`: how to start a bot in any language."""

    command: list[str] | str
    name: str = ""
    version: str = ""
    description: str = ""


class Layout(msgspec.Struct, frozen=True):
    """How to start the bot in a folder, and what the folder says about it."""

    name: str
    entry: str = ""
    import_dir: str = ""
    command: tuple[str, ...] = ()
    version: str = ""
    description: str = ""

    def program(self, root: Path, digest: str, reference: bool = False) -> Program:
        start = (self.entry, self.import_dir, self.command)
        return Program(str(root), digest, self.name, *start, reference)


def snapshot_program(path: Path, layout: Layout, snapshots: Snapshots) -> Program:
    root = snapshots.take({path.name if path.is_file() else "": path})
    return layout.program(root, root.name)


def read_layout(path: Path, command: Sequence[str] = (), wanted: str = "") -> Layout:
    """`wanted` chooses among the bots of a package that has several."""
    if not path.exists():
        raise UsageError(f"{path} does not exist. Check the path.")
    if command:
        return Layout(path.stem if path.is_file() else path.name, command=tuple(command))
    if path.is_file():
        if path.suffix.lower() != ".py":
            raise UsageError(
                f"{path} is not a .py file. Give the command that starts it, or, if it is an "
                "archive, enter it with `arena submit`."
            )
        return Layout(path.stem, path.name, description=docstring(path))
    if (path / MANIFEST).is_file():
        return _manifest_layout(path)
    return _package_layout(path, wanted) or _script_layout(path)


def split_command(command: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(command))
    except ValueError as error:
        raise UsageError(f"Cannot split the command `{command}`: {error}. Mend it.") from None


def choose_entry(entries: dict[str, str], wanted: str, where: object) -> tuple[str, str]:
    """The name and target of the wanted entry point, or of the only one."""
    if wanted not in entries and len(entries) > 1:
        raise UsageError(
            f"{where} has several bots. Give one's name as the bot's name. "
            + suggest(wanted, entries)
        )
    name = wanted if wanted in entries else next(iter(entries))
    return name, "".join(entries[name].partition("[")[0].split())


def top_module(entry: str) -> str:
    return entry.partition(":")[0].partition(".")[0]


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > _MAX_TEXT_BYTES:
            raise ValueError("it is over 1 MB")
        return tomllib.loads(decode(path.read_bytes()))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path.name} is not valid TOML: {error}. Mend the file.") from None


def docstring(file: Path, class_name: str = "") -> str:
    """The first line that the bot's class, or else its module, says about itself."""
    try:
        with file.open("rb") as source, warnings.catch_warnings(action="ignore"):
            module = ast.parse(source.read(_MAX_TEXT_BYTES))
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return ""
    classes = [
        node
        for node in module.body
        if isinstance(node, ast.ClassDef) and node.bases and class_name in ("", node.name)
    ]
    texts = [*map(ast.get_docstring, classes[-1:]), ast.get_docstring(module)]
    return next(filter(None, texts), "").partition("\n")[0]


def entry_docstring(folder: Path, entry: str) -> str:
    module, _, attribute = entry.partition(":")
    base = folder.joinpath(*module.split("."))
    return docstring(base / "__init__.py" if base.is_dir() else Path(f"{base}.py"), attribute)


def _manifest_layout(folder: Path) -> Layout:
    example = 'It needs a line such as: command = ["node", "bot.js"]'
    try:
        manifest = msgspec.convert(read_toml(folder / MANIFEST), Manifest)
    except msgspec.ValidationError as error:
        raise UsageError(f"{MANIFEST}: {error}. {example}") from None
    given = manifest.command
    command = split_command(given) if isinstance(given, str) else tuple(given)
    if not command or "\0" in "".join(command):
        raise UsageError(f"{MANIFEST} has no usable command. {example}")
    name = manifest.name or folder.name
    return Layout(name, command=command, version=manifest.version, description=manifest.description)


def _package_layout(folder: Path, wanted: str) -> Layout | None:
    if not (folder / "pyproject.toml").is_file():
        return None
    try:
        project = read_toml(folder / "pyproject.toml")["project"]
        entries = msgspec.convert(project["entry-points"][BOTS_GROUP], dict[str, str])
    except (KeyError, TypeError, msgspec.ValidationError):
        return None
    if not entries:
        return None
    name, entry = choose_entry(entries, wanted, folder)
    top = top_module(entry)
    in_src = (folder / "src" / top).is_dir() or (folder / "src" / f"{top}.py").is_file()
    version, description = (str(project.get(key, "")) for key in ("version", "description"))
    return Layout(name, entry, "src" if in_src else "", (), version, description)


def _script_layout(folder: Path) -> Layout:
    scripts = [
        file
        for file in folder.glob("*.py")
        if not file.name.startswith((".", "test_", "conftest", "setup."))
    ]
    if len(scripts) > 1:
        scripts = [file for file in scripts if file.name == "bot.py"]
    if not scripts or not scripts[0].stem.isidentifier():
        raise UsageError(
            f"Cannot tell which bot {folder.name} holds. Add a bot.py, or a pyproject.toml with "
            f'[project.entry-points."{BOTS_GROUP}"], or a {MANIFEST} with a command.'
        )
    return Layout(folder.name, scripts[0].stem, description=docstring(scripts[0]))
