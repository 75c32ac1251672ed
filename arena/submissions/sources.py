"""Getting a submission's files, in whatever form they were handed over."""

import os
import re
import subprocess
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from arena.catalog.folders import BUILD_FILES, MANIFEST
from arena.catalog.snapshots import copy_code
from arena.errors import ArenaError, UsageError
from arena.submissions import archives

_CLONE_SECONDS = 300
_GIT_URL = re.compile(r"git\+|[a-z]+://|[\w.-]+@[\w.-]+:")
_PROJECT_FILES = (*BUILD_FILES, MANIFEST)


def stem_of(source: str) -> str:
    """A name for a bot that brings none: that of its file, folder or repository."""
    path = unquote(_split_url(source)[0]) if is_url(source) else os.path.abspath(source)
    name = Path(path).name
    suffixes = (*archives.SUFFIXES, ".py", ".git")
    return next((name[: -len(end)] for end in suffixes if name.lower().endswith(end)), name)


def without_password(source: str) -> str:
    return re.sub(r"://[^/@]*@", "://", source)


def fetch(source: str, work: Path, command: Sequence[str], home: Path) -> Path:
    """A private copy under `work`: a wheel, one .py file, or the folder that holds the bot.

    The store's `home` is left out of it.
    """
    copy = work / "source" / (stem_of(source).lstrip(".") or "bot")
    path = Path(source)
    if is_url(source):
        return _unwrap(_clone(source, copy), work, command)
    if path.is_dir():
        copy.mkdir(parents=True)
        copy_code(path, copy, [home])
    elif _is_archive(path):
        archives.unpack(path, copy)
    elif path.is_file():
        copy_code(path, copy.with_name(path.name))
        return copy.with_name(path.name)
    else:
        raise UsageError(f"{source} is neither a file nor a folder. Check the path.")
    return _unwrap(copy, work, command)


def is_url(source: str) -> bool:
    return bool(_GIT_URL.match(source)) and not os.path.exists(source)


def _is_archive(path: Path) -> bool:
    return (
        path.is_file() and path.suffix != ".whl" and path.name.lower().endswith(archives.SUFFIXES)
    )


def _unwrap(folder: Path, work: Path, command: Sequence[str]) -> Path:
    """Look through wrapping folders, and one archive or wheel inside another."""
    marks = [*_PROJECT_FILES, *(word for word in command if word and not os.path.isabs(word))]
    while True:
        inside = [path for path in folder.iterdir() if not path.name.startswith(".")]
        marked = any(os.path.exists(folder / mark) for mark in marks)
        if marked or any(path.suffix == ".py" for path in inside):
            return folder
        # A course site may add a receipt or the student's comments beside the work.
        leads = [
            path for path in inside if path.is_dir() or _is_archive(path) or path.suffix == ".whl"
        ]
        if len(leads) != 1:
            return folder
        if leads[0].is_dir():
            folder = leads[0]
        elif leads[0].suffix == ".whl":
            return leads[0]
        elif not (inner := work / "inner" / stem_of(leads[0].name)).parent.exists():
            archives.unpack(leads[0], folder := inner)
        else:
            return folder


def _split_url(source: str) -> tuple[str, str, str]:
    """As pip writes them: git+URL@BRANCH#subdirectory=FOLDER."""
    url, _, subfolder = source.removeprefix("git+").partition("#subdirectory=")
    with_branch = re.fullmatch(r"([a-z]+://[^/]*/[^@]*|[^@/]+@[^@]+)@(.+)", url)
    return (with_branch[1], with_branch[2], subfolder) if with_branch else (url, "", subfolder)


def _clone(source: str, target: Path) -> Path:
    """Nothing is checked out: the files come through the same bounds as an archive's."""
    url, branch, subfolder = _split_url(source)
    environment = os.environ | {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
    }
    target.parent.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as repository:
        git = ["git", f"--git-dir={repository}"]
        try:
            for command in (
                [*git, "init", "--quiet", "--bare"],
                [*git, "fetch", "--quiet", "--depth=1", "--", url, branch or "HEAD"],
            ):
                subprocess.run(
                    command,
                    env=environment,
                    capture_output=True,
                    check=True,
                    timeout=_CLONE_SECONDS,
                )
            export = [*git, "archive", f"FETCH_HEAD:{subfolder}"]
            with subprocess.Popen(export, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
                assert run.stdout
                archives.Unpacker(target).take_tar(run.stdout)
        except FileNotFoundError:
            raise ArenaError("A git URL needs git. Install it, or submit a folder.") from None
        except subprocess.SubprocessError as error:
            said = without_password((getattr(error, "stderr", b"") or b"").decode(errors="replace"))
            raise ArenaError(
                "git could not fetch it. Check the URL and your access.", said
            ) from None
        except (tarfile.TarError, ValueError):
            raise ArenaError(
                f"The repository has no files at '{subfolder}/'. Check the URL."
            ) from None
    return target
