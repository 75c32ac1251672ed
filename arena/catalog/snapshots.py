"""Copies of bots' code, so that a bot sees nothing else and later edits do not reach a run."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from arena.errors import UsageError
from arena.sandbox import system
from arena.text import decode, lower_ascii

MAX_FILES = 50_000
MAX_BYTES = 2 * 2**30

_NOT_CODE = {"results", "__pycache__", "__MACOSX"}
_FOLDER_MARKS = ("games.jsonl", "pyvenv.cfg")
_CONFIG_KEY = re.compile(r"""(^|[{,])\s*["']?bots["']?\s*:""", re.MULTILINE)


def keep_snapshot(draft: Path, folder: Path) -> Path:
    """Move a finished draft into `folder`, named by its hash. It must not change after this."""
    root = folder / digest_of(draft)
    freeze_access_times(draft)
    try:
        draft.rename(root)
    except OSError:
        if not root.exists():
            raise
        shutil.rmtree(draft)  # the same code is there already
    return root


def copy_code(
    source: Path, target: Path, secrets: Iterable[Path] = (), to_build: bool = False
) -> None:
    """Copy a bot's file or folder, without what may hold logs, configs or someone else's files."""
    top = source.resolve()
    size = 0
    for files, path in enumerate(code_files(top, secrets, to_build), 1):
        size += path.stat().st_size
        if files > MAX_FILES or size > MAX_BYTES:
            raise UsageError(
                f"{source} holds over {MAX_FILES:,} files or {MAX_BYTES >> 30} GB. "
                "Give the bot a folder of its own."
            )
        copy = target / path.relative_to(top)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
        copy.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def code_files(
    source: Path, secrets: Iterable[Path] = (), to_build: bool = False
) -> Iterable[Path]:
    top = source.resolve()
    return _code_files(top, top, frozenset(secrets), to_build) if top.is_dir() else [top]


def digest_of(root: Path) -> str:
    """Return a hash of the names and contents of the files under `root`, bytecode aside."""
    digest = hashlib.sha256()
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for name in sorted(names):
            path = Path(folder, name)
            with path.open("rb") as file:
                digest.update(os.fsencode(path.relative_to(root).as_posix()) + b"\0")
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def size_of(root: str | Path) -> int:
    """Return the bytes on disk under a folder, which may be changing."""
    size = 0
    for folder, subfolders, names in os.walk(root):
        for name in (*subfolders, *names):
            with suppress(OSError):
                size += system.disk_bytes(os.lstat(os.path.join(folder, name)))
    return size


def freeze_access_times(root: Path) -> None:
    """Stop reads from changing access times, in which a bot could leave itself a message.

    The kernel's default, `relatime`, does not touch an access time that lies in the future.
    """
    future = time.time_ns() + 3650 * 86400 * 10**9
    for path in (root, *root.rglob("*")):
        os.utime(path, ns=(future, path.stat().st_mtime_ns))


def _code_files(
    folder: Path, top: Path, secrets: frozenset[Path], to_build: bool
) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        real = Path(os.path.realpath(path))
        if to_build and real == path and path not in secrets and _is_for_cargo(path, top):
            yield from [path] if path.is_file() else _code_files(path, top, secrets, to_build)
            continue
        if not real.is_relative_to(top) or is_private(path, secrets):
            continue
        if path.is_symlink() and _leads_somewhere_private(real, top, secrets):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _code_files(path, top, secrets, to_build)


def _is_for_cargo(path: Path, top: Path) -> bool:
    """Return whether this is a hidden file that a build from vendored crates needs."""
    if not path.name.startswith(".") or not (path.is_file() or path.is_dir()):
        return False
    if path.name == ".cargo":
        return (path.parent / "Cargo.toml").is_file()
    around = [folder for folder in path.parents if folder.is_relative_to(top)]
    return any((folder / ".cargo-checksum.json").is_file() for folder in around)


def _leads_somewhere_private(real: Path, top: Path, secrets: frozenset[Path]) -> bool:
    steps = [step for step in (real, *real.parents) if step != top and step.is_relative_to(top)]
    return any(is_private(step, secrets) for step in steps)


def is_private(path: Path, secrets: frozenset[Path]) -> bool:
    """Return whether a copy leaves this out: a secret, a hidden file, a run or a config."""
    if path in secrets or path.name.startswith(".") or path.name in _FOLDER_MARKS:
        return True
    if path.is_dir():
        if (path / "__init__.py").exists():
            return False
        return path.name in _NOT_CODE or any((path / mark).exists() for mark in _FOLDER_MARKS)
    if path.name == "run.json":
        return (path.parent / "games.jsonl").exists()
    if path.suffix.lower() in (".yaml", ".yml") and path.is_file():
        with path.open("rb") as file:
            return bool(_CONFIG_KEY.search(lower_ascii(decode(file.read(2**21), "replace"))))
    return False
