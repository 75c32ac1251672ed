"""A manifest's `build`: one confined command that compiles a bot where it lies."""

import glob
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from arena.building.work_area import WorkArea
from arena.catalog.code import Code
from arena.catalog.folders import MANIFEST
from arena.errors import ArenaError
from arena.sandbox import machine
from arena.sandbox.toolchains import resolve_command

_COMPILED_AT = 10**9


def compile_in_place(code: Code, area: WorkArea, home: Path) -> Code:
    """Run the `build` of a private copy. `home` is the store, whose programs are other people's."""
    root = Path(code.root)
    if code.build:
        if (command := resolve_command(code.build, code.root)) is None:
            raise ArenaError(
                f"{MANIFEST} builds with '{code.build[0]}', which is neither in the bot's folder "
                "nor on this machine's PATH. Check the name, or have the organiser install it."
            )
        _require_not_stored(code.build[0], home)
        machine.require_executable(code.root, has_program=bool(code.command))
        _make_executable(root, code.build[0])
        _prepare_files(root)
        area.run_confined([command[0], *_expanded(command[1:], root)], root, {})
        _reset_permissions(root)
    if code.command:
        _require_not_stored(code.command[0], home)
        _make_executable(root, code.command[0])
    return replace(code, build=())


def _expanded(words: Sequence[str], root: Path) -> Iterator[str]:
    """Expand `*.java` as a shell would, but only among the bot's own files."""
    for word in words:
        is_pattern = "*" in word and ".." not in word and not os.path.isabs(word)
        found = glob.glob(word, root_dir=root, recursive=True) if is_pattern else []
        yield from sorted(found) or [word]


def _require_not_stored(program: str, home: Path) -> None:
    if os.path.isabs(program) and Path(os.path.realpath(program)).is_relative_to(home.resolve()):
        raise ArenaError("Its command is another submission's program. Name one of its own.")


def _make_executable(root: Path, program: str) -> None:
    # A zip often loses the permission, and a build cannot set it.
    if os.path.isfile(root / program) and (root / program).resolve().is_relative_to(root):
        (root / program).chmod(0o755)


def _reset_permissions(root: Path) -> None:
    # A build chooses them as it makes a file, and could hide one or make it set-user-id.
    for folder, subfolders, names in os.walk(root):
        for name in (*subfolders, *names):
            path = Path(folder, name)
            if path.is_symlink():  # only an unconfined build can make one
                continue
            path.chmod(0o755 if path.is_dir() or path.stat().st_mode & 0o100 else 0o644)


def _prepare_files(root: Path) -> None:
    for file in filter(Path.is_file, root.rglob("*")):
        with file.open("rb") as content:
            start = content.read(1024)
        if start.startswith(b"#!"):
            file.chmod(0o755)
        elif b"\0" in start:  # or `make` would keep what was compiled for its author's machine
            os.utime(file, (_COMPILED_AT, _COMPILED_AT))
