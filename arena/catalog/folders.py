"""Tells which bot a file or folder holds, without running it."""

import ast
import os
import re
import shlex
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from arena.catalog.code import Code
from arena.catalog.scripts import MAX_TEXT_BYTES, main_script, parse
from arena.errors import UsageError
from arena.text import decode, listed, suggest

BOTS_GROUP = "padan_arena.bots"
MANIFEST = "padan-bot.toml"
BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
ARCHIVE_SUFFIXES = (".zip", ".whl", ".tar.gz", ".tgz", ".tar", ".tar.bz2", ".tar.xz")
_GIT_URL = re.compile(r"git\+|[a-z]+://|[\w.-]+@[\w.-]+:")
_EXAMPLE = 'It needs a line such as: command = ["node", "bot.js"]'
_NO_COMMAND = f"{MANIFEST} has no usable command. {_EXAMPLE}"


class NoBotFound(UsageError):
    """A file or folder holds nothing that the arena can start."""


class Manifest(msgspec.Struct, forbid_unknown_fields=True):
    """The contents of `padan-bot.toml`: how to build and start a bot in any language."""

    command: list[str] | str = ""
    build: list[str] | str = ""
    name: str = ""
    version: str = ""
    description: str = ""


def read_code(path: Path, command: Sequence[str] = (), wanted: str = "") -> Code:
    """Return the bot at `path`. `wanted` chooses among the bots of a package that has several."""
    code = _read_code(path, command, wanted)
    return msgspec.structs.replace(code, root=str(path), entry_name=code.name)


def _read_code(path: Path, command: Sequence[str], wanted: str) -> Code:
    if not path.exists():
        raise UsageError(f"{path} does not exist. Check the path.")
    if command:
        name = path.stem if path.is_file() else path.name
        return Code(name, command=tuple(command), build=_build_beside_a_command(path))
    if path.is_file():
        if path.suffix.lower() != ".py":
            raise NoBotFound(
                f"{path} is not a .py file. Give the command that starts it, or, if it is an "
                "archive, enter it with `arena submit`."
            )
        return Code(path.stem, path.name, description=docstring(path))
    if (path / MANIFEST).is_file():
        return _manifest_code(path)
    return _package_code(path, wanted) or _script_code(path)


def is_archive_or_wheel(path: Path) -> bool:
    return path.name.lower().endswith(ARCHIVE_SUFFIXES) and path.is_file()


def is_url(source: str) -> bool:
    return bool(_GIT_URL.match(source)) and not os.path.exists(source)


def split_command(command: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(command))
    except ValueError as error:
        raise UsageError(f"Cannot split the command `{command}`: {error}. Mend it.") from None


def choose_entry(entries: dict[str, str], wanted: str, where: object) -> tuple[str, str]:
    """Return the name and target of the wanted entry point, or of the only one."""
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
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise ValueError("it is over 1 MB")
        text = re.sub("\r\n?", "\n", decode(path.read_bytes()))
        # Text pasted from a web page has no-break spaces where TOML needs plain ones.
        return tomllib.loads(re.sub("\xa0+(?==)|(?<=[=,])\xa0+", " ", text))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path.name} is not valid TOML: {error}. Mend the file.") from None


def docstring(file: Path, class_name: str = "") -> str:
    """Return the first line of the docstring of the bot's class, or else of its module."""
    module = parse(file)
    classes = [
        node
        for node in module.body
        if isinstance(node, ast.ClassDef) and node.bases and class_name in ("", node.name)
    ]
    texts = [*map(ast.get_docstring, classes[-1:]), ast.get_docstring(module)]
    return next(filter(None, texts), "").partition("\n")[0]


def entry_docstring(folder: Path, entry: str) -> str:
    module, _, attribute = entry.partition(":")
    if "/" in module:  # a stranger's path, which may lead anywhere
        return ""
    base = folder.joinpath(*module.split("."))
    return docstring(base / "__init__.py" if base.is_dir() else Path(f"{base}.py"), attribute)


def _read_manifest(folder: Path) -> Manifest:
    try:
        return msgspec.convert(read_toml(folder / MANIFEST), Manifest)
    except msgspec.ValidationError as error:
        keys = listed(Manifest.__struct_fields__)
        raise UsageError(f"{MANIFEST}: {error}. Its keys are {keys}. {_EXAMPLE}") from None


def _words(given: list[str] | str) -> tuple[str, ...]:
    if "\0" in "".join(given):
        raise UsageError(_NO_COMMAND)
    return split_command(given) if isinstance(given, str) else tuple(given)


def _manifest_code(folder: Path) -> Code:
    manifest = _read_manifest(folder)
    command, build = _words(manifest.command), _words(manifest.build)
    if not command and not (build and main_script(folder)):
        raise UsageError(_NO_COMMAND)
    return msgspec.structs.replace(
        Code("", command=command) if command else _script_code(folder),
        name=manifest.name or folder.name,
        build=build,
        version=manifest.version,
        description=manifest.description,
    )


def _build_beside_a_command(path: Path) -> tuple[str, ...]:
    """Return the manifest's build, which a command that is given elsewhere needs no less."""
    with suppress(UsageError, OSError):
        return _words(_read_manifest(path).build)
    return ()


def _package_code(folder: Path, wanted: str) -> Code | None:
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
    return Code(name, entry, "src" if in_src else "", (), version, description)


def _script_code(folder: Path) -> Code:
    if (script := main_script(folder)) is None:
        raise NoBotFound(
            f"Cannot tell which bot {folder.name} holds. Add a bot.py, or a pyproject.toml with "
            f'[project.entry-points."{BOTS_GROUP}"], or a {MANIFEST} with a command.'
        )
    if script.suffix == ".py" and script.stem.isidentifier():
        return Code(folder.name, script.stem, description=docstring(script))
    return Code(folder.name, script.name, ".", description=docstring(script))
